"""Bringing the store into step with the study file, which every operation does first."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from miscast.analysis.history import LookReached
from miscast.api.listed_prompts import with_listed_prompts
from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers import import_all, load_sources
from miscast.runner import update_features
from miscast.store import Note, Store
from miscast.study.file import Study, generator_origin, load_study
from miscast.study.trials import plan_trials, steering_hash

StudyPath = str | Path
"""A study's folder, or its `study.yaml`."""


@dataclass(frozen=True)
class _StoredPlan:
    """Digests of the design that the stored trials follow, and of each arm's steering file and each workflow."""

    design: str
    steering: dict[str, str | None]


_PLANNED = Note("plan", _StoredPlan, _StoredPlan("", {}))


@contextmanager
def opened(path: StudyPath, *, imports: bool = True) -> Iterator[tuple[Study, Store]]:
    """A study and its store, up to date. Nothing is sent and none of the study's code is run."""
    study = load_study(path)
    with Store(study) as store:
        prepare(study, store, imports=imports)
        yield study, store


def refuse_sealed(study: Study) -> None:
    if study.sealed:
        raise InputError(
            f"{study.folder} is an exported bundle, with nothing to run or add to. Use `miscast report` on it."
        )


def refuse_recipe(study: Study) -> None:
    if (command := study.traits.command) != "run":
        raise InputError(f'This study has a recipe of its own. Use: miscast {command} "{study.folder}"')


def prepare(study: Study, store: Store, *, imports: bool = True, features: bool = True) -> None:
    """`features` are costly in a large study, and only corrected shares need them."""
    if study.sealed:
        return
    samples = LookReached.of(study, store).planned(study)
    _plan(with_listed_prompts(study, store).model_copy(update={"samples": samples}), store)
    if imports:
        import_all(study, store)  # Second, because labels may name planned trials.
        for kind in study.kinds:
            with store.confined(kind.key):
                kind.prepare(study, store)
        store.pictures.complete()
    if imports and features:
        update_features(study, store)


def forget_plan(store: Store) -> None:
    """Have the next `prepare` plan every trial again, though the design is as it was."""
    del store.notes[_PLANNED]


def _plan(study: Study, store: Store) -> None:
    """Store the planned trials, unless the design is as it was."""
    sources = load_sources(study, store)
    design = digest(
        study.model_dump(
            include={"suite", "prompt", "prompts", "factors", "skip", "arms", "samples", "seed"},
            exclude_defaults=True,
        ),
        {name: entry.identity for name, entry in study.requested.items()},
        [(source.media, dict(source.factors)) for source in sources],
    )
    # A steering file that did not travel with the study is taken to be unchanged, so that it still reports.
    steering: dict[str, str | None] = {
        name if file == arm.steering else file: steering_hash(study, file)
        for name, arm in study.arms.items()
        for file in arm.steering_files
        if study.resolve(file).exists()
    }
    steering |= {  # And so is a workflow.
        generator_origin(name): digest(study.identity(name))
        for name, entry in study.requested.items()
        if (study.home / Path(str(entry.options.get("workflow", ""))).expanduser()).is_file()
    }
    known = store.notes[_PLANNED]
    if known.design == design and steering.items() <= known.steering.items():
        return
    with store.transaction():
        store.trials.replace(map(generator_origin, study.requested), plan_trials(study, sources))
        store.notes[_PLANNED] = _StoredPlan(design, steering)
