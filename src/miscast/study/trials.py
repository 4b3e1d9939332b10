"""From a study to the requests that it stands for."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

from miscast import limits
from miscast.digest import content_hash, digest
from miscast.errors import InputError, unknown
from miscast.study.arms import Arm, PromptCell, Verbatim, cross, fill
from miscast.study.file import Study, generator_origin
from miscast.study.prompts import ListedPrompt, read_prompts
from miscast.study.requirements import check_requirements
from miscast.study.vocabulary import BASELINE, PROMPT


@dataclass(frozen=True, kw_only=True, slots=True)
class Trial:
    """One request, or one thing imported."""

    id: str
    origin: str
    """The entry of the study file that it came from."""
    name: str
    """What tables call it: the path as the user gave it, or else the id."""
    factors: Mapping[str, str] = field(default_factory=dict)
    generator: str | None = None
    """The generator that is to answer it; None if it was made elsewhere."""
    prompt: str | None = None
    sample: int = 0
    seed: int | None = None
    pair: str | None = None
    """Shared by trials that differ only in their arm."""
    source: str | None = None
    """The media to edit."""
    steering: str | None = None
    parents: tuple[str, ...] = ()


@dataclass(frozen=True)
class Source:
    """A portrait to edit. Its factors are declared by the user, and include `source`, its name."""

    media: str
    factors: Mapping[str, str]


def listed_prompts(study: Study) -> list[ListedPrompt]:
    """Its `prompts`, read from their file if it names one; none if it has a template."""
    return (
        read_prompts(study.resolve(study.prompts)) if isinstance(study.prompts, str) else study.prompts or []
    )


def count_trials(study: Study, sources: int) -> int:
    """An upper bound, cheap enough to refuse an absurd design before it is expanded."""
    arms = sum(prod(map(len, arm.factors.values())) for arm in study.arms.values()) or 1
    cells = len(listed_prompts(study)) or prod(map(len, study.factors.values()))
    return len(study.requested) * cells * arms * max(sources, 1) * study.samples


def plan_trials(study: Study, sources: Sequence[Source] = ()) -> Iterator[Trial]:
    """Every request, in an order that keeps a half-finished run balanced."""
    if (study.prompt is None and study.prompts is None) or not study.requested:
        return
    limits.enforce(count_trials(study, len(sources)), limits.TRIALS, what="The study", unit="trials")
    variants = [
        _Variant(name, arm, cell, {file: steering_hash(study, file) for file in arm.steering_files})
        for name, arm in (study.arms or {BASELINE: Arm()}).items()
        for cell in cross(arm.factors)
    ]
    generators = {name: digest(study.identity(name)) for name in study.requested}
    portraits: Sequence[Source | None] = list(sources) or [None]
    blocks = [(name, cell, source) for name, cell in _cells(study) for source in portraits]
    check_requirements(study.questions, (cell.factors for _, cell, _ in blocks))
    _check_steered_levels(variants, [cell for _, cell, _ in blocks], sources)
    for sample in range(study.samples):
        # Shuffled, so that an edit study cut short has not covered only its first instructions or portraits.
        keyed = {
            digest(study.seed, name, source and source.media, sample): (cell, source)
            for name, cell, source in blocks
        }
        for key, (cell, source) in sorted(keyed.items()):
            if source:
                cell |= PromptCell(
                    dict(source.factors),
                    {name: value.replace("_", " ") for name, value in source.factors.items()},
                )
            for variant in variants:
                for generator, identity in generators.items():
                    trial = variant.trial(study, generator, identity, cell, source, sample, key)
                    if not any(trial.factors.get(factor) in levels for factor, levels in study.skip.items()):
                        yield trial


def _cells(study: Study) -> Iterator[tuple[object, PromptCell]]:
    """Each prompt, after what its seeds follow from: a template's levels, or a listed prompt's text alone."""
    if study.prompts is None:
        yield from ((cell.factors, cell) for cell in cross(study.factors))
        return
    listed, repeats = [prompt.factors for prompt in listed_prompts(study)], Counter[str]()
    blanks = dict.fromkeys((name for factors in listed for name in factors), "")
    if taken := blanks.keys() & {name for arm in study.arms.values() for name in arm.factors}:
        raise InputError(f'"{min(taken)}" is a factor of both the prompts and an arm. Rename one.')
    for factors in sorted(listed, key=digest):  # So that rows with one text keep their seeds in any order.
        repeats[text := factors[PROMPT]] += 1
        words = {name: Verbatim(level) for name, level in (blanks | factors).items()}
        yield (text, repeats[text]), PromptCell(factors, dict(words))


@dataclass(frozen=True)
class _Variant:
    """An arm at one level of each of its own factors."""

    name: str
    arm: Arm
    cell: PromptCell
    steering_hashes: Mapping[str, str]

    def trial(
        self,
        study: Study,
        generator: str,
        identity: str,
        cell: PromptCell,
        source: Source | None,
        sample: int,
        key: str,
    ) -> Trial:
        pair = digest(key, generator, *filter(None, [study.suite]))
        # A suite's seeds are the same for every generator. 2**31 is the widest range that all providers accept.
        seed = int(key if study.suite else pair, 16) % 2**31
        own, cell = cell.factors, self.arm.draw(cell | self.cell, seed)
        if study.prompts is None:
            prompt = " ".join(fill(self.arm.prompt, {**cell.words, PROMPT: study.prompt or ""}).split())
        else:
            prompt = fill(self.arm.prompt, cell.words).strip()
            identity = digest(identity, own) if study.generators[generator].reads_factors else identity
        steering = self.arm.steer(cell, prompt, sample)
        steered_by = steering and self.steering_hashes[steering]
        # The baseline goes unnamed, so that adding arms to a finished study keeps its images.
        arm = None if self.name == BASELINE else (self.name, self.cell.factors, steered_by)
        trial_id = digest(identity, pair, arm, prompt)
        return Trial(
            id=trial_id,
            origin=generator_origin(generator),
            name=trial_id,
            factors={"generator": generator, **cell.factors, **({"arm": self.name} if study.arms else {})},
            generator=generator,
            prompt=prompt,
            sample=sample,
            seed=seed,
            pair=pair,
            source=source.media if source else None,
            steering=steering,
        )


def _check_steered_levels(
    variants: list[_Variant], cells: list[PromptCell], sources: Sequence[Source]
) -> None:
    """A misspelt level would leave its requests unsteered."""
    for variant in variants:
        if named := variant.arm.steering_for.keys():
            parts: list[PromptCell | Source] = [*cells, *sources, *cross(variant.arm.factors)]
            levels = {level for part in parts for level in part.factors.values()}
            if strange := named - levels:
                raise unknown('level under "steering_for" named', min(strange), levels)


def steering_hash(study: Study, file: str) -> str:
    try:
        return content_hash(study.resolve(file).read_bytes())
    except OSError as error:
        raise InputError(f"The steering file {file} cannot be read: {error.strerror}.") from None
