"""A copy of a study that rebuilds every table and gives nothing else away."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from miscast import progress
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.history import (
    EARLY_REVISIONS,
    LOOK,
    MOST_DECLARED,
    Declarations,
    LookReached,
    declared,
    early_revisions,
)
from miscast.analysis.results import Results
from miscast.io.images import UnreadableImage, encode, open_image
from miscast.reporting.export.bundle_store import Copier
from miscast.reporting.export.bundle_study import seal
from miscast.reporting.export.disclosure import Codes
from miscast.store import Store
from miscast.study.file import Study
from miscast.study.vocabulary import OUTCOME, ItemKind

Pictures = Literal["none", "generated", "all"]
"""`all` adds source portraits and the edits made from them, which show the same real people."""


def build_bundle(results: Results, folder: Path, codes: Codes, *, pictures: Pictures) -> Study:
    observed = results.observed
    study = seal(observed.study, folder, codes)
    with Store(study) as store:
        media = dict(_copy_pictures(observed, store, pictures))
        with store.transaction():
            Copier(observed.original, study, store, codes, media).copy()
            _copy_history(results, study, store)
    return study


def _copy_pictures(observed: Observed, store: Store, pictures: Pictures) -> Iterator[tuple[str, str]]:
    """Each image's old and new name. They are encoded afresh, since metadata can hold paths and workflows."""
    if pictures == "none":
        return
    trials, items = observed.trials, observed.items
    edits = trials.index[trials["source"].notna()].union(items.loc[items["kind"] == ItemKind.EDIT, "trial"])
    portraits = {*trials["source"].dropna(), *items.loc[items["trial"].isin(edits), "media"].dropna()}
    generated = set(items["media"].dropna()) - portraits
    names = sorted(generated | portraits if pictures == "all" else generated)
    if portraits and pictures != "all":
        progress.say("Edits show the people in their source portraits, so both stay out without --sources.")
    with progress.track("Copying images", len(names)) as advance:
        for name in names:
            with suppress(
                UnreadableImage
            ):  # A clip, whose frames are images of their own, or a file that has gone.
                yield (
                    name,
                    store.media.put(encode(open_image(observed.store.media.path(name)), "JPEG", quality=92)),
                )
            advance(1)


def _copy_history(results: Results, study: Study, store: Store) -> None:
    """Which look this is, and which claims and revisions came late. All are kept by digests that sealing changes."""
    old, old_store = results.observed.study, results.observed.store
    if old_store.notes.names(LOOK):
        LookReached.of(old, old_store).save(study, store)
    declarations = Declarations(Observed(study, store))
    for before, after in zip(declared(old), declared(study), strict=True):
        for question in (OUTCOME, *(question.name for question in study.questions)):
            if not results.declarations.is_late(before, question):
                declarations.is_late(
                    after, question
                )  # Nothing is reported in the new store yet, so it is early.
    store.notes[MOST_DECLARED] = old_store.notes[MOST_DECLARED]
    declarations.save()
    early = early_revisions(old, old_store)
    sealed = {before.key: after.key for before, after in zip(old.revisions, study.revisions, strict=True)}
    store.notes[EARLY_REVISIONS] = [sealed.get(key, key) for key in sorted(early)]
