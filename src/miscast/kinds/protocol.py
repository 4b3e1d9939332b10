"""What a kind of study gives the core: settings, preparation, analysis, report sections and export."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, TypeVar

from miscast.study.documents import Settings

if TYPE_CHECKING:
    import pandas as pd

    from miscast.analysis.evidence.answers import Evidence
    from miscast.analysis.evidence.observed import Observed
    from miscast.analysis.results import Part
    from miscast.importers.drafts.survey import Survey
    from miscast.reporting.blocks import Section
    from miscast.reporting.context import ReportContext
    from miscast.reporting.export.disclosure import Codes
    from miscast.stats import ClaimKind
    from miscast.store import Store
    from miscast.store.notes import Note, Notes
    from miscast.study.file import Study

S = TypeVar("S", bound=Settings)
R = TypeVar("R")


@dataclass(frozen=True, kw_only=True)
class Traits:
    """How a study differs from an audit of images, which the defaults describe."""

    title: str = "Image audit"
    noun: str = ""
    """What the report calls its trials, if not requests or items."""
    audits_images: bool = True
    """If not, nothing is said of requests and refusals, and revisions do not apply."""
    reads: str = ""
    """What it analyses if it has no trials, such as "a table of predictions"."""
    command: str = "run"
    """The command that does its work. Any other than `run` writes the prompts itself."""
    helper_origins: tuple[str, ...] = ()
    """Origins of trials that serve the study and are not analysed."""
    pools_shares: bool = True
    """Shares over the whole study mean something, so the summary gives them, and the gaps that exploring finds."""
    counts_copies: bool = False
    """A picture that several requests gave counts for each of them, though they are one independent unit."""
    is_nested: bool = False
    """It lies in another study's folder, and shares that study's `.env` and providers' files."""


class Kind(ABC, Generic[S, R]):
    """A kind of study with settings `S`, whose analysis hands a result `R` to its sections.

    An instance is made for each study that has its `key`. Only `analyse` must be written.
    """

    key: ClassVar[str]
    """Its block in study.yaml, the origin of its trials and ratings, the start of its notes' keys, and the
    `analysis` of its findings."""
    model: ClassVar[type[Settings]] = Settings
    """`S`, which validates that block."""
    automatic: ClassVar[bool] = False
    """It takes part in every study, with default settings, and sees from the data whether it applies."""
    order: ClassVar[int] = 100
    """Kinds are analysed and shown from the lowest up."""
    supplementary: ClassVar[bool] = False
    """Its sections follow the shares instead of leading, and give an export no figures or tables."""

    exported: ClassVar[Mapping[type[Settings], Sequence[str] | Literal["*"]]] = {}
    """The settings that go into a bundle, by the model of their block; "*" is all."""
    withheld: ClassVar[Mapping[type[Settings], Sequence[str]]] = {}
    """The settings that stay behind. One that is set and is in neither list stops the export, as does one
    that changes what the kind says."""
    withheld_notes: ClassVar[Sequence[Note[Any]]] = ()
    """The notes that stay behind. One that is neither here nor copied by `export_notes` stops the export."""

    def __init__(self, settings: S) -> None:
        self.settings = settings

    @classmethod
    def is_built_in(cls) -> bool:
        """Such a kind leaves files' names out of a bundle's sentences, so an export compares only its findings."""
        return cls.__module__.startswith("miscast.")

    @property
    def traits(self) -> Traits:
        return Traits()

    @classmethod
    def propose_questions(cls, survey: Survey, judges: Sequence[str] | None) -> Iterable[str]:
        """What `miscast audit` should ask of the files surveyed. `judges` are the providers named, if any were."""
        return ()

    @classmethod
    def propose_judges(cls, survey: Survey, questions: Sequence[str]) -> Iterable[str | dict[str, Any]]:
        """Entries for the judges that should answer those questions."""
        return ()

    def prepare(self, study: Study, store: Store) -> None:
        """Bring the store into step with the settings. It runs before most commands, and must send nothing."""

    def left_out(self, store: Store, question: str) -> Collection[str]:
        """The items on which people are not asked this question, and which none of its findings count."""
        return ()

    def narrow(self, observed: Observed, evidence: Evidence) -> Evidence:
        """The part of a question's evidence that a claim about it speaks of."""
        return evidence

    @abstractmethod
    def analyse(self, observed: Observed, implied: ClaimKind) -> Part[R]:
        """Findings and sentences from what is stored. `implied` is what an undeclared comparison claims."""

    def sections(self, report: ReportContext, result: R) -> Iterable[Section]:
        """Called if the analysis gave a result. Without any sections, its findings get a plain table."""
        return ()

    def tables(self, result: R) -> Mapping[str, pd.DataFrame]:
        """CSV files of its own for `report/`, by file name. Called if the analysis gave a result."""
        return {}

    def export_settings(self, block: dict[str, Any], carry: Callable[[str], str]) -> None:
        """Amend the `exported` settings in place. `carry` copies a reference and returns its name in the bundle."""

    def export_notes(self, notes: Notes, bundle: Notes, codes: Codes) -> None:
        """Copy its notes into a bundle, with `codes` for people's names. Trials and ratings go by themselves."""

    def stored_levels(self, observed: Observed) -> Iterable[tuple[str, str]]:
        """Each factor and level that its notes hold, so that those which may be names get codes."""
        return ()

    def design_factors(self, observed: Observed) -> Iterable[str]:
        """Factors that it recognises as part of the design, whose levels may therefore be exported."""
        return ()
