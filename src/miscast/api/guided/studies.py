"""Making a study of a suite, and saying what a study holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from miscast import limits
from miscast.api.preparation import StudyPath, refuse_sealed
from miscast.api.runs import init, status
from miscast.errors import InputError, unknown
from miscast.judges.standing import DEFAULT_JUDGES
from miscast.runner.trust import wanted_consent
from miscast.store import Store
from miscast.study.amendment import amend
from miscast.study.documents import parse_yaml, read_yaml, write_yaml
from miscast.study.file import FILE_NAME, Study, load_study, parse_study, study_file
from miscast.study.templates import starting_text


def study_folder(study: StudyPath) -> Path:
    """The study's absolute folder. Raises unless it holds a valid study file."""
    return load_study(study).folder


def is_study(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


def new_folder(parent: Path, name: str) -> Path:
    """Where a new study of this name goes. Raises if a study is there, since adding to one may run it."""
    name = name.strip()
    if (
        name in ("", ".", "..")
        or set(name) & set("/\\")
        or not name.isprintable()
        or len(name.encode()) > 200
    ):
        raise InputError("Give the study a short name without slashes, such as surgeons-2026.")
    folder = parent.expanduser().resolve() / name
    if is_study(folder):
        raise InputError(f"{folder} is a study already. Open it, or choose another name.")
    if folder.exists() and not (folder / "study.db").exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(
            f"{folder} holds other things. A study needs a folder of its own: choose another name."
        )
    return folder


def start_suite(suite: str, folder: Path, models: Sequence[tuple[str, str]]) -> None:
    """Write the study file for a suite and these providers' models. A mistake leaves nothing behind."""
    names = [model.strip().replace("/", "-") for _, model in models]
    if not names or not all(names):
        raise InputError("Name a model for each generator.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{repeated[0]} is listed twice. Remove one.")
    generators = [{"provider": provider, "model": model.strip()} for provider, model in models]
    document = parse_yaml(starting_text(suite).decode(), folder / FILE_NAME)
    document |= {"name": folder.name, "generators": dict(zip(names, generators, strict=True))}
    wanted_consent(parse_study(document, folder))  # It checks each provider's options.
    write_yaml(init(suite, folder), document)  # The template's comments are about other generators.


@dataclass(frozen=True)
class Overview:
    description: str
    suite: str | None
    questions: list[str]
    tests: list[str]
    """Its comparisons, references and claims, in a few words each."""
    judges: list[str]
    label_files: list[str]
    generators: list[dict[str, object]]
    """The rows of `status`."""
    without_file: int
    """How many of their results are rows of a table, with no image."""
    command: str | None
    """The command that does the study's work; None for an exported bundle."""
    sends_requests: bool
    has_results: bool
    is_free: bool
    """Whether running it can neither spend nor send anything, so that it may be added to without consent."""


def overview(study: StudyPath) -> Overview:
    loaded, rows = load_study(study), status(study)
    with Store(loaded) as store:
        without_file = int(store.items.frame()[["media", "text"]].isna().all(axis=1).sum())
    return Overview(
        description=loaded.description,
        suite=loaded.suite,
        questions=[question.title for question in loaded.questions],
        tests=[
            *(f"between levels of {comparison.factor}" for comparison in loaded.compare),
            *(f"{use.level or 'all'} against {Path(use.name).name}" for use in loaded.references),
            *([f"written claims ({len(loaded.claims)})"] if loaded.claims else ()),
        ],
        judges=[judge.name for judge in loaded.judges],
        label_files=[entry.path for entry in loaded.labels],
        generators=rows.to_dict("records"),
        without_file=without_file,
        command=None if loaded.sealed else loaded.traits.command,
        sends_requests=bool(loaded.requested),
        has_results=bool((rows["trials"] > rows["pending"]).any()) or (loaded.folder / "report").is_dir(),
        is_free=_is_free(loaded),
    )


@dataclass(frozen=True)
class Plan:
    factors: dict[str, dict[str, int]]
    """Each one's levels, with their requests."""
    asked: list[str]
    compared: list[str]


def open_plan(study: StudyPath) -> Plan:
    """What a study asks, and could compare. Raises if adding to it, which runs it, could spend or send anything."""
    if not _is_free(loaded := load_study(study)):
        raise InputError("Running this study may cost money, so add to it in its study.yaml.")
    with Store(loaded) as store:
        factors = store.trials.factors()
    counts = {str(name): levels[levels != ""].value_counts(sort=False) for name, levels in factors.items()}
    return Plan(
        {name: sizes.to_dict() for name, sizes in counts.items() if 1 < len(sizes) <= limits.GROUP_LEVELS},
        [question.name for question in loaded.questions],
        [comparison.factor for comparison in loaded.compare],
    )


def remove_labels(study: StudyPath, path: str) -> None:
    """Take a label file out of the study file. Its ratings stay stored, and count again if it is added back."""
    refuse_sealed(loaded := load_study(study))
    document = read_yaml(file := study_file(study))
    if path not in (paths := [entry.path for entry in loaded.labels]):
        raise unknown("label file", path, paths)
    kept = [entry for entry, own in zip(document["labels"], paths, strict=True) if own != path]
    amend(file, document | {"labels": kept})


def _is_free(study: Study) -> bool:
    is_local = all(judge.provider in DEFAULT_JUDGES and not judge.options for judge in study.judges)
    return is_local and study.traits.command == "run" and not (study.requested or study.sealed)
