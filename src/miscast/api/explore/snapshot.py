"""A study as it was at one moment, and whether it has changed since."""

from contextlib import ExitStack, suppress
from pathlib import Path

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.comparisons import contrasts
from miscast.analysis.history import REPORTED, Declarations
from miscast.analysis.revisions import applied_revisions
from miscast.api.explore.index import Index
from miscast.api.explore.search import embedding_model
from miscast.api.preparation import prepare
from miscast.errors import InputError, StoreError
from miscast.store import Store
from miscast.study.file import load_study, study_file
from miscast.study.vocabulary import OUTCOME


class StudyReading:
    """Reads a study as a report would, and records that its findings have been seen. Close it after use."""

    def __init__(self, folder: Path) -> None:
        self._file = study_file(folder)
        self._wording = self._file.read_bytes()
        self.study = load_study(folder)
        self._inputs = self._input_times()
        with ExitStack() as on_failure:
            self.store = on_failure.enter_context(Store(self.study))
            if not _is_running(self.store):  # A run has prepared it, or is doing so now.
                prepare(self.study, self.store, features=False)
            self._version = self._data_version()
            observed, revisions = applied_revisions(Observed(self.study, self.store))
            self.index = Index.of(observed, revisions)
            self.model = embedding_model(self.study, self.store.ratings.raters())
            _record_as_seen(observed)
            self.store.database.execute("PRAGMA cache_size = -8192")  # Only single rows are read from now on.
            on_failure.pop_all()

    @property
    def is_reworded(self) -> bool:
        """Whether study.yaml has changed."""
        return not self._file.is_file() or self._file.read_bytes() != self._wording

    @property
    def is_outdated(self) -> bool:
        """Whether study.yaml, a file that it imports or the store has changed."""
        return self.is_reworded or (self._inputs, self._version) != (
            self._input_times(),
            self._data_version(),
        )

    def _data_version(self) -> int:
        """Changes when another connection writes."""
        return int(self.store.database.rows("PRAGMA data_version")[0][0])

    def _input_times(self) -> list[int]:
        paths = (self.study.resolve(entry.path) for entry in (*self.study.imports, *self.study.labels))
        return [path.stat().st_mtime_ns for path in paths if path.exists()]

    def close(self) -> None:
        self.store.close()


def _is_running(store: Store) -> bool:
    with suppress(StoreError), store.running():
        return False
    return True


def _record_as_seen(observed: Observed) -> None:
    """Counts by group and answer are findings, so claims and revisions made from now on are late."""
    shown = {evidence.question.name for evidence in observed.answered}
    shown |= {OUTCOME} if observed.trials["outcome"].notna().any() else set()
    if shown <= set(observed.store.notes[REPORTED]):
        return
    declarations = Declarations(observed)
    for claim in observed.study.claims:
        declarations.is_late(claim, claim.question)
    with suppress(InputError):  # The report explains a mistaken claim. The images can be shown meanwhile.
        for contrast in contrasts(observed, "differs"):
            if contrast.declared_by:
                declarations.is_late(contrast.declared_by, contrast.claim.question)
    declarations.save()
