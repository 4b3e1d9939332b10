"""Revisions made while looking at a study, each with the flags of `miscast revise` that do the same."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from miscast.api.explore.columns import NO_LEVEL
from miscast.api.explore.gallery import ImageBrowser
from miscast.api.explore.index import REVISION, Answers, Index
from miscast.api.explore.worker import WorkerProcess
from miscast.api.revisions import RevisionRequest, record, revise
from miscast.api.revisions.entries import grouping_text, list_text
from miscast.digest import digest
from miscast.errors import InputError
from miscast.study.file import load_study
from miscast.study.vocabulary import Outcome

_MOST_LEVELS = 500


@dataclass(frozen=True, kw_only=True)
class RevisionChange:
    """One thing to do to a study's revisions."""

    action: Literal["exclude_items", "exclude", "correct", "merge", "undo"]
    items: list[str] = field(default_factory=list)
    """The ids of the items to exclude or correct."""
    column: str = ""
    """The factor or question."""
    values: list[str] = field(default_factory=list)
    """The levels or answers to exclude or merge."""
    answer: str = ""
    """What to correct to, or merge into."""
    reason: str = ""
    key: str = ""
    """The `Listed.key` of the revision to undo."""


@dataclass(frozen=True)
class Listed:
    number: int
    key: str
    """Differs if the number comes to mean another revision."""
    sentence: str
    reason: str
    date: str
    late: bool
    has_items: bool
    """Whether the filter `revision` finds any by its number."""


@dataclass(frozen=True)
class Revisions:
    listed: list[Listed]
    factors: dict[str, list[str]]
    """The levels that could be excluded."""
    questions: list[Answers]
    problem: str
    """Why nothing can be revised, though something may be undone."""


@dataclass(frozen=True)
class RevisionReceipt:
    sentences: list[str]
    """What was done, and which verdicts it changed."""
    flags: list[str]
    undo: str | None
    """The key that undoes it."""


def revisions(gallery: ImageBrowser) -> Revisions:
    """The study's revisions, even if one of them keeps it from being read."""
    try:
        snapshot = gallery.snapshot(fresh=True)
    except InputError as error:
        return Revisions(_listed(gallery.folder, None), {}, [], str(error))
    index, study = snapshot.index, snapshot.study
    factors = {
        key.removeprefix("factor."): list(column.values.drop(NO_LEVEL, errors="ignore")[:_MOST_LEVELS])
        for key, column in index.columns.items()
        if key.startswith("factor.") and len(column.values) > 1
    }
    problem = "" if study.traits.audits_images else "Revisions apply only to audits of images."
    problem = "This is an exported bundle, which cannot be revised." if study.sealed else problem
    return Revisions(_listed(gallery.folder, index), factors, index.questions, problem)


def _listed(folder: Path, index: Index | None) -> list[Listed]:
    sentences = {one.number: one.sentence for one in index.revisions} if index else {}
    keys = {number: one.key for number, one in enumerate(load_study(folder).revisions, 1)}
    return [
        Listed(
            number=one.number,
            key=digest(one.number, keys.get(one.number, one.what)),
            sentence=sentences.get(one.number, f"{one.kind.capitalize()} of {one.what}."),
            reason=one.reason,
            date=one.date,
            late=bool(one.late),
            has_items=index is not None and str(one.number) in index.columns[REVISION].values,
        )
        for one in revise(folder).itertuples()
    ]


def apply(gallery: ImageBrowser, change: RevisionChange) -> RevisionReceipt:
    """Record a change through `revise`. What was picked one by one is recorded as unblinded."""
    if change.action == "undo":
        found = next((one for one in _listed(gallery.folder, None) if one.key == change.key), None)
        if found is None:
            raise InputError("The study's revisions have changed since they were shown. Reload the page.")
        _record(gallery.folder, gallery.is_large, RevisionRequest(undo=[found.number]))
        return RevisionReceipt([f"Revision {found.number} was undone."], ["--undo", str(found.number)], None)
    snapshot = gallery.snapshot(fresh=True)  # Which also records that the findings have been seen.
    number, (option, text, remarks) = len(snapshot.study.revisions), _asked(snapshot.index, change)
    del snapshot
    reason, unblinded = change.reason.strip(), bool(change.items)
    if option == "exclude" and not reason:
        raise InputError("An exclusion needs a reason, which the methods will give.")
    given: dict[str, Any] = {option: [text]}
    sentences = _record(
        gallery.folder, gallery.is_large, RevisionRequest(**given, reason=reason, unblinded=unblinded)
    )
    flags = [f"--{option}", text, *(["--reason", reason] if reason else []), *["--unblinded"] * unblinded]
    return RevisionReceipt([*sentences, *remarks], flags, _listed(gallery.folder, None)[number].key)


def _asked(index: Index, change: RevisionChange) -> tuple[str, str, list[str]]:
    """An option of `revise`, its value as the command takes it, and what the user should know besides."""
    if change.action in ("exclude", "merge"):
        if not change.values:
            raise InputError(f"Choose what to {change.action}.")
        if change.action == "exclude":
            return "exclude", f"{change.column}={list_text(change.values)}", []
        return "merge", grouping_text(change.column, change.answer, change.values), []
    if not (names := _names(index, change.items)):
        raise InputError("Choose an image. A request that gave nothing has none to exclude or correct.")
    empty = len(change.items) - len(names)
    remarks = [f"Requests that gave nothing were left as they are ({empty:,})."] * bool(empty)
    if change.action == "correct":
        return "corrections", grouping_text(change.column, change.answer, names), remarks
    return "exclude", f"item={list_text(names)}", remarks


def _names(index: Index, ids: Sequence[str]) -> list[str]:
    """Each item by its name if no other has it, or else by its id; without the requests that gave nothing."""
    requests, names = index.requests, index.requests["name"]
    known = names[requests.index.isin(ids) & ~names.duplicated(keep=False) & (names == names.str.strip())]
    empty = set(requests.index[(requests["outcome"] != Outcome.PRODUCED) & requests.index.isin(ids)])
    return [known.get(id, id) for id in ids if id not in empty]


def _record(folder: Path, is_large: bool, asked: RevisionRequest) -> list[str]:
    """A large study is analysed in a process of its own, which gives the memory back."""
    if not is_large:
        return record(folder, asked)
    with closing(WorkerProcess()) as worker:
        return worker.call(record, folder, asked)
