"""Excluding, merging and correcting on the record."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from miscast import progress
from miscast.analysis import analyse
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.revised import MistakenRevision, Revised
from miscast.analysis.history import early_revisions
from miscast.analysis.revisions import applied_revisions, describe
from miscast.api.preparation import StudyPath, prepare, refuse_sealed
from miscast.api.revisions.entries import Corrections, Exclusion, Merging, entries, several
from miscast.api.revisions.rematches import rematch_labels, undo_rematches
from miscast.errors import InputError
from miscast.importers.pictures.bindings import REMATCHES
from miscast.store import Store
from miscast.study.amendment import amend
from miscast.study.documents import read_yaml
from miscast.study.file import Study, load_study, parse_study, study_file


@dataclass(frozen=True, kw_only=True)
class RevisionRequest:
    """The arguments of `revise`, each in one form."""

    exclude: list[Exclusion] = field(default_factory=list)
    merge: list[Merging] = field(default_factory=list)
    corrections: list[Corrections] = field(default_factory=list)
    reason: str = ""
    unblinded: bool = False
    undo: list[int] = field(default_factory=list)
    versions: Mapping[str, str] = field(default_factory=dict)
    dates: Mapping[str, str] = field(default_factory=dict)
    rematch: list[Path] = field(default_factory=list)


def revise(
    study: StudyPath,
    *,
    exclude: Exclusion | Sequence[Exclusion] = (),
    merge: Merging | Sequence[Merging] = (),
    corrections: Corrections | Sequence[Corrections] = (),
    reason: str = "",
    unblinded: bool = False,
    undo: int | Sequence[int] = (),
    versions: Mapping[str, str] | None = None,
    dates: Mapping[str, str] | None = None,
    rematch: str | Path | Sequence[str | Path] = (),
) -> pd.DataFrame:
    """Record revisions in `study.yaml`, and return all that it holds. With no arguments, it only lists them.

    If any of them is mistaken or would do nothing, none is recorded.

    Args:
        study: The study's folder.
        exclude: `"COLUMN=VALUE"`, a file of items' names, or a mapping such as `{"people": "none"}`. A column is
            a factor, a question, or `item` for items by name or id. A mapping's columns must all match.
        merge: `"QUESTION:NEW=A,B"`, or `{QUESTION: {NEW: [A, B]}}`.
        corrections: A table of items and their right answers, `"QUESTION:ANSWER=ITEM,ITEM"`, or
            `{ITEM: {QUESTION: ANSWER}}`.
        reason: Why, for the methods. An exclusion needs one.
        unblinded: The exclusions and corrections were picked with the groups and answers in view. They then
            count as late, and leave a random sample's answers alone.
        undo: The numbers of revisions to remove.
        versions: Each imported generator's version, for the methods. An empty one is removed.
        dates: When each imported generator's images were made.
        rematch: Label files whose rows describe the pictures that now have those names.

    Returns:
        A row a revision: `number`, `kind`, `what`, `reason`, `date`, and `late` if findings had been reported.
    """
    asked = RevisionRequest(
        exclude=several(exclude),
        merge=several(merge),
        corrections=several(corrections),
        reason=reason,
        unblinded=unblinded,
        undo=several(undo),
        versions=versions or {},
        dates=dates or {},
        rematch=[Path(path).expanduser().resolve() for path in several(rematch)],
    )
    for sentence in record(study, asked) if asked != RevisionRequest() else ():
        progress.say(sentence)
    with Store(loaded := load_study(study)) as store:
        return _listing(loaded, store)


def record(study: StudyPath, asked: RevisionRequest) -> list[str]:
    """Do all that is asked or none of it, and return sentences on what that did to the counts and verdicts."""
    file, loaded, told = study_file(study), load_study(study), list[str]()
    adds, reason = bool(asked.exclude or asked.merge or asked.corrections), asked.reason.strip()
    if asked.reason and not adds:
        raise InputError("A reason goes with --exclude, --merge or --corrections.")
    if asked.unblinded and not (asked.exclude or asked.corrections):
        raise InputError("--unblinded goes with --exclude or --corrections.")
    if asked.exclude and not reason:
        raise InputError('An exclusion needs a reason, which the methods will give. Add --reason "TEXT".')
    refuse_sealed(loaded)
    with Store(loaded) as store, store.running():
        today = datetime.now(UTC).date().isoformat()
        undo_rematches(loaded, store, asked.undo)
        rematch_labels(loaded, store, asked.rematch, today)
        prepare(loaded, store)
        is_tried = bool(adds or asked.versions or asked.dates) or _is_sound(loaded, store)
        kept = {number: one for number, one in enumerate(loaded.revisions, 1) if number not in asked.undo}
        if asked.undo and is_tried:
            # Raises if one of the rest needs it, under the number that the user knows.
            Revised(Observed(loaded, store), kept)
        document, stamp = read_yaml(file), ({"reason": reason} if reason else {}) | {"date": today}
        wanted = asked.exclude, asked.merge, asked.corrections
        made = entries(Observed(loaded, store), *wanted, unblinded=asked.unblinded, say=told.append)
        new = [entry | stamp for entry in made]
        _put(document, "revisions", [*(document["revisions"][number - 1] for number in kept), *new])
        _put(document, "provenance", _provenance(loaded, asked.versions, asked.dates))
        revised = parse_study(document, loaded.folder)
        effects = _try_out(revised, store, added=len(new)) if is_tried else []
        amend(file, document)
    return [*effects, *told]


def _put(document: dict[str, Any], key: str, value: object) -> None:
    if value:
        document[key] = value
    else:
        document.pop(key, None)


def _listing(study: Study, store: Store) -> pd.DataFrame:
    early = early_revisions(study, store)
    rows: list[tuple[object, ...]]
    rows = [(one.kind, describe(one), one.reason, one.date, one.key not in early) for one in study.revisions]
    for one in store.notes[REMATCHES]:
        rows.append(("rematch", ", ".join(Path(path).name for path in one.paths), "", one.date, one.late))
    numbered = [(number, *row) for number, row in enumerate(rows, 1)]
    return pd.DataFrame(numbered, columns=["number", "kind", "what", "reason", "date", "late"])


def _provenance(study: Study, versions: Mapping[str, str], dates: Mapping[str, str]) -> dict[str, Any]:
    known = {name: given.model_dump() for name, given in study.provenance.items()}
    for key, given in (("version", versions), ("dates", dates)):
        for name, text in given.items():
            known.setdefault(name, {})[key] = text
    return {name: said for name, given in known.items() if (said := {k: v for k, v in given.items() if v})}


def _is_sound(study: Study, store: Store) -> bool:
    """A study that cannot be analysed may be mended one undo at a time."""
    with suppress(InputError):
        analyse(study, store)
        return True
    return False


def _try_out(study: Study, store: Store, *, added: int) -> list[str]:
    """What the last `added` revisions did. Raises if one does nothing, or if the study cannot be analysed."""
    earlier = len(study.revisions) - added
    try:
        new = applied_revisions(Observed(study, store))[1][earlier:]
    except MistakenRevision as error:
        if error.number <= earlier:
            raise
        raise InputError(f"Nothing was recorded. {error.cause}") from None
    for one in new:
        if not one.effect.count and (one.late or one.effect.is_settled):
            raise InputError(
                f"Nothing was recorded, as this {one.revision.kind} would change nothing: {describe(one.revision)}."
            )
    account = analyse(study, store).revisions
    told = [one.sentence for one in new]
    # Before the findings have been seen, this would give them away.
    if account and any(one.late for one in new):
        told.append(" ".join([account.conclusion, *account.changes]))
    return told
