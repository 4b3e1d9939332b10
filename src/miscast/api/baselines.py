"""Finding the stored results that `--baseline` names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from miscast.analysis.baseline import Baseline
from miscast.api.preparation import opened
from miscast.errors import InputError
from miscast.reporting.snapshots import Snapshot
from miscast.store import Store
from miscast.store.selections import TAGGED_ROWS, Selection
from miscast.study.file import study_file


@contextmanager
def opened_baseline(name: str | Path | None, store: Store) -> Iterator[Baseline | None]:
    """Another study by its folder, or one of this store's tags. Nothing is generated."""
    if name is None:
        yield None
        return
    tags, is_study = Snapshot.tags(store), study_file(name).is_file()
    if isinstance(name, str) and name in tags:
        if is_study:
            raise InputError(f'"{name}" is both a tag and a study here. For the study, write ./{name}.')
        if (rows := store.notes[TAGGED_ROWS.of(name)]) is None:
            raise InputError(
                f'The tag "{name}" is from an earlier miscast, which did not record its images. Put study.yaml back '
                "as it was then, and run `miscast export --tag` with a new tag."
            )
        yield Baseline(name, store, rows)
    elif is_study:
        with opened(name) as (other, other_store):
            yield Baseline(other.folder.name, other_store, Selection.of(other, other_store))
    else:
        known = f"Its tags are: {', '.join(tags)}." if tags else "`miscast export --tag NAME` makes a tag."
        raise InputError(
            f'The baseline "{name}" is neither a study\'s folder nor a tag of this study. {known}'
        )
