"""Which rows of a label file the user declared to be a random sample."""

from collections.abc import Collection, Sequence

from miscast.importers.batch import ImportBatch
from miscast.store import Store
from miscast.study.imports import Labels


def record_declaration(
    store: Store, entry: Labels, batch: ImportBatch, pictures: Sequence[str], *, renewed: bool
) -> None:
    """Record the file's pictures as a draw from `pictures`, when `entry` is first declared random.

    The declaration covers the rows and pictures that there were then. Only a `renewed` one takes in later rows.
    """
    if not entry.random:
        store.samples.clear(entry.origin)
        return
    listed = batch.rated | batch.unanswered
    # A blank row was drawn and not rated, unless the file lists everything and only the sample was filled in.
    drawn = sorted((batch.rated if listed >= set(pictures) else listed) & set(pictures))
    earlier = _earlier(store, entry, drawn)
    if earlier is not None and (not renewed or store.samples.declared()[earlier] == drawn):
        store.samples.move(earlier, entry.origin)
    else:
        store.samples.clear(entry.origin)
        store.samples.record(entry.origin, dict.fromkeys(pictures, ""), drawn)


def _earlier(store: Store, entry: Labels, rated: Collection[str]) -> str | None:
    """The origin under which this file was declared before: its own, or the one it had before it was moved."""
    declared = store.samples.declared()
    if entry.origin in declared:
        return entry.origin
    named = set(store.samples.drawn()["origin"])
    moved = {origin: set(drawn) for origin, drawn in declared.items() if origin not in named}
    return next((origin for origin, drawn in moved.items() if len(drawn & set(rated)) > len(drawn) / 2), None)
