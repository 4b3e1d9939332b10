"""A study that the user is still describing, and how its files would be read."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, field_validator

from miscast import progress
from miscast.api.guided.folders import FolderSurvey, survey_folder
from miscast.api.guided.readings import AuditPreviewer, column_samples, preview_additions
from miscast.api.previews import Preview
from miscast.errors import AmbiguousTable, InputError, MiscastError, Reading
from miscast.keys import redact


class LabelsDraft(BaseModel):
    """The arguments that `audit` and `import` share."""

    labels: list[Path] = []
    model_labels: list[Path] = []
    random_labels: bool = False
    columns: dict[str, list[str]] = {}
    aliases: dict[str, str] = {}

    @field_validator("labels", "model_labels")
    @classmethod
    def _absolute(cls, paths: list[Path]) -> list[Path]:
        return [path.expanduser().absolute() for path in paths]  # So that none can pass for a flag.

    @field_validator("columns")
    @classmethod
    def _without_commas(cls, columns: dict[str, list[str]]) -> dict[str, list[str]]:
        """In a command, commas part the names. A header is found without its own."""
        return {role: [name.replace(",", " ") for name in names] for role, names in columns.items() if names}

    def reading_words(self) -> list[object]:
        return [
            *_repeated("--model-labels", self.model_labels),
            *["--random-labels"] * self.random_labels,
            *_repeated("--column", [f"{role}={','.join(names)}" for role, names in self.columns.items()]),
            *_repeated("--alias", [f"{word}={meaning}" for word, meaning in self.aliases.items()]),
        ]

    def import_words(self, study: Path) -> list[object]:
        return ["import", study, *self.labels, *self.reading_words()]


class PlanDraft(BaseModel):
    """What `audit` can add to a study that exists."""

    ask: list[str] = []
    compare: list[str] = []
    reference: list[str] = []

    def audit_words(self, out: Path) -> list[object]:
        lists = _joined({"--ask": self.ask, "--compare": self.compare})
        return ["audit", *lists, *_repeated("--reference", self.reference), "--out", out]


class AuditDraft(LabelsDraft, PlanDraft):
    images: Path | None = None
    """A folder, or a table that lists edits or requests."""
    layout: str | None = None
    judge: list[str] = []
    by: list[str] = []

    def audit_words(self, out: Path) -> list[object]:
        command, *plan = super().audit_words(out)
        return [
            command,
            *([self.images.expanduser().absolute()] if self.images else []),
            *(["--layout", self.layout] if self.layout else []),
            *_repeated("--labels", self.labels),
            *self.reading_words(),
            *_joined({"--judge": self.judge, "--by": self.by}),
            *plan,
        ]


def _joined(lists: dict[str, list[str]]) -> list[object]:
    return [word for flag, names in lists.items() if names for word in (flag, ",".join(names))]


def _repeated(flag: str, values: list[str] | list[Path]) -> list[object]:
    return [word for value in values for word in (flag, value)]


@dataclass(frozen=True)
class DraftReading:
    """A preview, or why there is none and the readings that would settle that."""

    samples: dict[str, dict[str, list[str]]]
    preview: Preview | None = None
    problem: str | None = None
    readings: list[Reading] | None = None


class DraftReader:
    """Keeps the folders that the user chose, and previews drafts with progress that can be watched and stopped."""

    def __init__(self) -> None:
        self.progress: dict[str, object] | None = None
        self._chosen: dict[Path, FolderSurvey] = {}
        self._previewer = AuditPreviewer()
        self._stop = threading.Event()

    def choose(self, folder: Path) -> FolderSurvey:
        survey = survey_folder(folder)
        self._chosen[survey.path] = survey
        self._previewer.close()  # Its files may have changed.
        return survey

    def thumbnail(self, folder: Path, sample: str) -> bytes:
        if folder not in self._chosen:
            raise InputError("That folder has not been chosen.")
        return self._chosen[folder].thumbnail(sample)

    def read_audit(self, draft: AuditDraft) -> DraftReading:
        if not (draft.images or draft.labels or draft.model_labels):
            raise InputError("Choose a folder of images or a label file.")
        tables = [draft.images] if draft.images and draft.images.is_file() else []
        return self._read(draft, lambda: self._previewer.preview(**draft.model_dump()), tables)

    def read_import(self, study: Path, draft: LabelsDraft) -> DraftReading:
        options = draft.model_dump(exclude={"labels"})
        return self._read(draft, lambda: preview_additions(study, draft.labels, **options))

    def stop(self) -> None:
        self._stop.set()

    def close(self) -> None:
        self.stop()
        self._previewer.close()

    def _read(
        self, draft: LabelsDraft, preview: Callable[[], Preview], tables: Sequence[Path] = ()
    ) -> DraftReading:
        self._stop.clear()
        samples = column_samples([*tables, *draft.labels, *draft.model_labels], draft.columns)
        try:
            with progress.watched(self._watch, muted=True):
                return DraftReading(samples, preview())
        except AmbiguousTable as error:
            return DraftReading(samples, problem=error.cause, readings=list(error.readings))
        except MiscastError as error:
            return DraftReading(samples, problem=redact(str(error)))
        finally:
            self.progress = None

    def _watch(self, label: str, done: int, total: int) -> None:
        if self._stop.is_set():
            raise MiscastError("You stopped the reading.")
        self.progress = {"label": label, "done": done, "total": total}
