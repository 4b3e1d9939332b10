"""Previews of an audit that is still being described, which are asked for again after each change."""

import shutil
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from miscast.api.audits import preview_import, preview_in
from miscast.api.previews import Preview
from miscast.errors import InputError
from miscast.importers.ambiguity import sample_values
from miscast.importers.drafts.flags import Flags
from miscast.importers.formats import recognise
from miscast.importers.labels import label_tables
from miscast.rating.packets import is_packet_file
from miscast.store import Store
from miscast.study.documents import validate
from miscast.study.file import load_study


class AuditPreviewer:
    """Previews a new study as `preview_audit` does, but decodes a folder's images only the first time."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scratch: TemporaryDirectory[str] | None = None
        self._images: Path | None = None

    def preview(self, images: Path | None, **options: Any) -> Preview:
        paths = [images] if images else []
        flags = validate(Flags, options | {"paths": paths}, where="audit")
        with self._lock:
            if self._scratch is None or images != self._images:
                self._discard()
                self._scratch, self._images = TemporaryDirectory(ignore_cleanup_errors=True), images
            scratch = Path(self._scratch.name)
            database, images_alone = scratch / "study.db", scratch / "images.db"
            if not images_alone.exists():
                preview_in(scratch, scratch, Flags(paths=[path for path in paths if path.is_dir()]))
                shutil.copy(database, images_alone)
            shutil.copy(images_alone, database)
            return preview_in(scratch, scratch, flags)

    def close(self) -> None:
        with self._lock:
            self._discard()

    def _discard(self) -> None:
        if self._scratch:
            self._scratch.cleanup()
        self._scratch = None


def preview_additions(study: Path, files: Iterable[Path], **options: Any) -> Preview:
    """As `preview_import`, but counting only the answers that the study does not have yet."""
    after = preview_import(study, files, **options)
    with Store(loaded := load_study(study)) as store:
        before = Preview.of(loaded, store, []).ratings
    added = {name: Counter(own) - Counter(before.get(name, {})) for name, own in after.ratings.items()}
    return replace(after, ratings={name: dict(own) for name, own in added.items()}, unrated={})


def column_samples(
    files: Iterable[Path], columns: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, list[str]]]:
    """A few values of each column, by table and header. A format's own name for a column counts as a header too."""
    samples: dict[str, dict[str, list[str]]] = {}
    given = {role: list(names) for role, names in columns.items()}
    for file in files:
        with suppress(InputError):  # The preview says what is wrong.
            for table in () if is_packet_file(file) else label_tables(file):
                samples[table.name] = sample_values(table)
                with suppress(InputError):
                    if found := recognise(table, given):
                        samples[table.name] |= sample_values(found.table)
    return samples
