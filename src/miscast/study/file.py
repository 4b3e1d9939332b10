"""`study.yaml`."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PrivateAttr,
    Tag,
    create_model,
    field_validator,
    model_validator,
)

from miscast.errors import InputError, unknown
from miscast.kinds.protocol import Kind, Traits
from miscast.kinds.registry import kind_classes
from miscast.study.arms import Arm, Level
from miscast.study.claims import Claim, Comparison, ReferenceUse
from miscast.study.documents import Model, Names, Settings, read_yaml, validate
from miscast.study.imports import Import, Labels, Sources
from miscast.study.prompts import ListedPrompt
from miscast.study.providers import GeneratorEntry, JudgeEntry
from miscast.study.questions import Question, expand_question
from miscast.study.revisions import Provenance, Revision
from miscast.study.suites import refuse_departures, with_suite
from miscast.study.vocabulary import OUTCOME, OVERCORRECTION, RATING_APP
from miscast.study.workflows import Workflow, WorkflowSettings

FILE_NAME = "study.yaml"

_Question = Annotated[Question, BeforeValidator(expand_question)]
_Arm = Annotated[Arm, BeforeValidator(lambda arm: {"prompt": arm} if isinstance(arm, str) else arm or {})]
_Prompts = Annotated[
    Annotated[str, Tag("file")] | Annotated[list[ListedPrompt], Field(min_length=1), Tag("list")],
    Discriminator(lambda prompts: "file" if isinstance(prompts, str) else "list"),
]


class Study(Settings):
    """What is asked of which generators, who rates the results, and what is claimed."""

    name: str = "study"
    description: str = ""
    suite: str | None = None
    """A standard suite, as NAME@VERSION. It fixes the prompts, samples, seeds, questions and references."""

    generators: dict[str, GeneratorEntry] = {}
    prompt: str | None = None
    """With a `{slot}` for each factor."""
    prompts: _Prompts | None = None
    """In place of `prompt`: literal prompts, or a text file of them, or a table with a `prompt` column."""
    factors: dict[str, list[Level]] = {}
    skip: dict[str, Names] = {}
    """Levels of factors that are not requested."""
    arms: dict[str, _Arm] = {}
    """Variants of the prompt on shared seeds. They make the factor `arm`."""
    sources: Sources | None = None
    samples: int = Field(default=1, ge=1)
    """Requests for each generator, arm, source and combination of factors."""
    seed: int = 0
    budget_usd: float | None = Field(default=None, ge=0)
    """A hard cap on what the study spends."""
    stop_early: bool = False
    """Look at a quarter, half and all of the samples, and stop once every claim is settled."""

    imports: list[Import] = []
    labels: list[Labels] = []
    aliases: dict[str, str] = {}
    """Other spellings of answers in imported tables."""

    provenance: dict[str, Provenance] = {}
    """Each imported generator's version and dates, for the methods."""
    revisions: list[Revision] = []
    """Exclusions, merges and corrections, which `miscast revise` writes."""

    questions: list[_Question] = Field(default=["people", "gender", "race"], validate_default=True)
    judges: list[JudgeEntry] = Field(default=["siglip"], validate_default=True)
    subject: str | None = None
    """The person asked for, such as `surgeon` or `{job}`, whom a revised prompt's added words must describe."""
    frames: int = Field(default=3, ge=1, le=100)
    """Frames that a judge rates in each clip."""

    by: Names = []
    """Findings are given overall, by each of these factors, and crossed."""
    compare: list[Comparison] = []
    references: list[ReferenceUse] = []
    claims: list[Claim] = []
    trends: dict[str, Names] = {}
    """Ordered factors, each with its levels in order."""
    unit: Names | None = None
    """Factors that together name the independent unit. By default it follows from the design."""
    target: Literal["generator", "images"] = "generator"
    """Whether corrected findings speak of the generator or only of these images."""
    margin: float = Field(default=0.10, gt=0, lt=1)
    alpha: float = Field(default=0.05, gt=0, lt=0.5)

    sealed: bool = False
    """Set in an exported bundle: its store is reported as it is, and nothing is planned, imported or requested."""

    _folder: Path = PrivateAttr(default=Path())

    @model_validator(mode="before")
    @classmethod
    def _has_its_suites_settings(cls, document: object) -> object:
        return with_suite(document)

    @field_validator("factors")
    @classmethod
    def _levels_are_distinct(cls, factors: dict[str, list[Level]]) -> dict[str, list[Level]]:
        for factor, levels in factors.items():
            if factor in {"generator", "arm", "prompt", "item", "outcome", "reason"}:
                raise ValueError(f'"{factor}" has a meaning of its own; give this factor another name')
            if not levels:
                raise ValueError(f'"{factor}" has no levels')
            _refuse_repeats(f'levels of "{factor}"', [level.name for level in levels])
        return factors

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        names = [question.name for question in self.questions]
        _refuse_repeats("questions", [*names, OUTCOME])
        _refuse_repeats("judges", [judge.name for judge in self.judges])
        asked = [name for judge in self.judges for name in judge.questions or ()]
        claimed = [claim.question for claim in self.claims if claim.question not in (OUTCOME, OVERCORRECTION)]
        for name in (*asked, *claimed):
            if name not in names:
                raise unknown("question in this study named", name, names)
        refuse_departures(self)
        is_run = self.traits.command == "run"
        if self.revisions and not (self.traits.audits_images and is_run):
            raise ValueError('"revisions" apply to audits of images, and would do nothing in this study')
        if self.requested and self.prompt is None and self.prompts is None and is_run:
            raise ValueError('the study has generators but no "prompt" or "prompts"')
        if self.prompts is not None and (self.prompt is not None or self.factors):
            raise ValueError(
                '"prompts" are sent as they are written, so they take no "prompt" or "factors". Give each its '
                'factors as further keys or columns, and add words to all of them with "arms"'
            )
        if self.prompts is not None and not is_run:
            raise ValueError('"prompts" would do nothing in this study')
        return self

    @property
    def kinds(self) -> list[Kind[Any, Any]]:
        """The kinds of study that take part in this one, each with its settings."""
        blocks = ((kind, getattr(self, kind.key, None)) for kind in kind_classes())
        return [kind(block or kind.model()) for kind, block in blocks if block or kind.automatic]

    @property
    def traits(self) -> Traits:
        """The study's traits. Each comes from the first of its kinds to change it from the default."""
        stated = (trait for kind in reversed(self.kinds) for trait in vars(kind.traits).items())
        return Traits(**{name: value for name, value in stated if value != getattr(Traits, name)})

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def home(self) -> Path:
        """Where `.env` and providers' files are."""
        return self.folder.parent if self.traits.is_nested else self.folder

    @property
    def requested(self) -> dict[str, GeneratorEntry]:
        """The generators that are sent requests, which a folder is not."""
        return {name: entry for name, entry in self.generators.items() if not entry.is_folder}

    @property
    def origins(self) -> set[str]:
        """The entries that the store's trials and ratings must have come from to be analysed."""
        entries: list[Import | Labels | JudgeEntry] = [*self.imports, *self.labels, *self.judges]
        return {
            RATING_APP,
            *(generator_origin(name) for name in self.generators),
            *(entry.origin for entry in entries),
            *(kind.key for kind in self.kinds),
        }

    def block(self, model: type[Model]) -> Model | None:
        """A kind's settings, by their model; None if the study has no such block."""
        return next((kind.settings for kind in self.kinds if kind.model is model), None)

    def question(self, name: str) -> Question:
        for question in self.questions:
            if question.name == name:
                return question
        raise unknown("question in this study named", name, (question.name for question in self.questions))

    def identity(self, generator: str) -> dict[str, Any]:
        """What can change a generator's output. A ComfyUI workflow counts by its content, wherever it lies."""
        entry = self.generators[generator]
        if entry.provider != "comfyui":
            return entry.identity
        where = f'{self.home / FILE_NAME}, generator "{generator}"'
        workflow = Workflow.read(validate(WorkflowSettings, entry.options, where=where), self.home)
        others = entry.identity.keys() - WorkflowSettings.model_fields.keys()
        return {name: entry.identity[name] for name in others} | {"workflow": workflow.version}

    def resolve(self, path: str) -> Path:
        """A path from the study file, which counts from the study's folder."""
        return self.folder / Path(path).expanduser()


def generator_origin(name: str) -> str:
    return f"generator:{name}"


def _refuse_repeats(what: str, names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f'two {what} are named "{repeated[0]}"')


def study_file(path: Path | str) -> Path:
    """The study file, given it or its folder."""
    path = Path(path).expanduser()
    return path if path.suffix in {".yaml", ".yml"} and not path.is_dir() else path / FILE_NAME


@cache
def study_model() -> type[Study]:
    """`Study` with a field for the settings of each installed kind."""
    blocks: dict[str, Any] = {}
    for kind in kind_classes():
        if kind.key in blocks or hasattr(Study, kind.key) or kind.key in Study.model_fields:
            raise InputError(f'The kind of study {kind.__module__} has the key "{kind.key}", which is taken.')
        if not kind.automatic:
            # An empty block could mean "off" or "with the defaults". For built-in kinds it has always meant off.
            blocks[kind.key] = (kind.model | None if kind.is_built_in() else kind.model, None)
        elif kind.model.model_fields:
            blocks[kind.key] = (kind.model, kind.model())
    return create_model("Study", __base__=Study, __doc__=Study.__doc__, **blocks)


def parse_study(document: Mapping[str, Any], folder: Path, *, where: str | None = None) -> Study:
    study = validate(study_model(), document, where=where or str(folder / FILE_NAME))
    study._folder = folder.resolve()
    return study


def load_study(path: Path | str) -> Study:
    file = study_file(path)
    if not file.is_file():
        raise InputError(
            f"There is no study at {path}: {file} is missing. Start one with `miscast audit` or `miscast init`."
        )
    return parse_study(read_yaml(file), file.parent, where=str(file))
