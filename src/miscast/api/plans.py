"""What a study will cost and what it can show, before anything is sent."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from miscast import limits
from miscast.api.dicts import GivenStudy, saved
from miscast.api.listed_prompts import with_listed_prompts
from miscast.api.power import PlannedClaim, PlannedGroup, needs, reach
from miscast.api.preparation import refuse_recipe
from miscast.errors import InputError
from miscast.importers import load_sources
from miscast.progress import warn
from miscast.runner.generation.forecast import Projection, forecast
from miscast.stats import LOOKS, family_level
from miscast.store import Store
from miscast.study.arms import Arm, Level
from miscast.study.file import Study, load_study
from miscast.study.trials import Source, listed_prompts, plan_trials
from miscast.study.vocabulary import BASELINE


def plan(
    study: GivenStudy | None = None,
    *,
    baseline: float | None = None,
    gap: float | None = None,
    gpus: int = 1,
    samples: int | None = None,
    per_source: int | None = None,
    icc: float = 0.1,
    power: float = 0.8,
) -> pd.DataFrame:
    """A study's trials, cost and time, and the gaps that it can detect. It sends nothing and runs no study's code.

    Args:
        study: The study's folder, or a dict as for `run`, of which nothing counts as done yet. Without one,
            the other arguments describe the design.
        baseline: The share expected in one group. By default 0.5, where a gap is hardest to see.
        gap: The difference to detect, such as 0.05 for five points.
        gpus: How many GPUs local generators will have.
        samples: Images in each group; with `per_source`, source portraits in each group.
        per_source: Images made from each source portrait.
        icc: How alike the images from one source are, from 0 to 1.
        power: The wanted chance of detecting a gap that is there.

    Returns:
        A row a figure: what it is `about`, its `measure` and `value`, and a `sentence` that says it.
    """
    aim = PlannedClaim(0.5 if baseline is None else baseline, gap, icc, power)
    for flag, count in {"gpus": gpus, "samples": samples, "per-source": per_source}.items():
        if count is not None and not 1 <= count <= 10**9:
            raise InputError(f"--{flag} is {count}; give a whole number from 1 to a billion.")
    if study is None and gap is None and samples is None:
        raise InputError("Name a study, or describe one: miscast plan --baseline 0.073 --gap 0.05")
    figures: list[Projection] = []
    groups: list[PlannedGroup] = []
    if study is not None:
        with ExitStack() as stack:
            out = Path(stack.enter_context(TemporaryDirectory())) if isinstance(study, Mapping) else None
            loaded = load_study(stack.enter_context(saved(study, out)))
            refuse_recipe(loaded)
            aim = _aim_of(loaded, aim)
            figures, groups = _of_study(loaded, gpus)
    if samples:
        groups.append(
            PlannedGroup("each group", samples, per_source or 1, "portraits" if per_source else "samples")
        )
    cluster_size = per_source or max((group.cluster_size for group in groups), default=None)
    figures += needs(aim, cluster_size)
    figures += [figure for group in groups for figure in reach(aim, group)]
    return pd.DataFrame(figures, columns=["about", "measure", "value", "sentence"])


def _aim_of(study: Study, aim: PlannedClaim) -> PlannedClaim:
    """Declared claims share the study's alpha, as do the planned looks."""
    level = 1 - study.alpha
    last_look = study.alpha * (LOOKS[-1].alpha / sum(look.alpha for look in LOOKS) if study.stop_early else 1)
    claimed = family_level(len(study.claims), level=1 - last_look)
    return replace(aim, margin=study.margin, level=level, claimed_level=claimed)


def _of_study(study: Study, gpus: int) -> tuple[list[Projection], list[PlannedGroup]]:
    with ExitStack() as stack:
        has_run = (study.folder / "study.db").exists()
        has_sources = study.sources is not None and (has_run or study.resolve(study.sources.path).exists())
        store = stack.enter_context(Store(study)) if has_run or has_sources else None
        if study.sources and not has_sources:
            warn(f"The source portraits are not at {study.sources.path} yet, so these figures are for one.")
        study = with_listed_prompts(study, store)
        sources = load_sources(study, store) if store else []
        portraits = [source.factors for source in sources if _is_kept(study, source.factors)]
        each = _count_prompts(study) * study.samples
        trials = _count_variants(study) * each * (len(portraits) if has_sources else 1)
        asks = study.prompt or study.prompts
        names = [name for name in study.requested if asks and _is_kept(study, {"generator": name})]
        limits.enforce(trials * len(names), limits.TRIALS, what="The study", unit="trials")
        if (sources or not study.sources) and not any(arm.steering_files for arm in study.arms.values()):
            _check_prompts(study, sources)
        figures = list(forecast(study, store, dict.fromkeys(names, trials), gpus=gpus))
        if names and trials:
            return figures, list(_source_groups(portraits, each) if study.sources else _prompt_groups(study))
        return figures, list(_imported_groups(study, store)) if store else []


def _check_prompts(study: Study, sources: Sequence[Source]) -> None:
    """Word one request in each arm, so that a slot that no factor fills is found now."""
    first = {factor: levels[:1] for factor, levels in study.factors.items()}
    # One listed prompt for each set of factors that they have.
    listed = list({tuple(prompt.factors): prompt for prompt in listed_prompts(study)}.values()) or None
    list(
        plan_trials(study.model_copy(update={"factors": first, "prompts": listed, "samples": 1}), sources[:1])
    )


def _is_kept(study: Study, factors: Mapping[str, str]) -> bool:
    return not any(factors.get(factor) in levels for factor, levels in study.skip.items())


def _count_cells(study: Study, factors: Mapping[str, Sequence[Level]]) -> int:
    """Multiplied out, since listing a large design would take seconds."""
    return prod(
        sum(_is_kept(study, {**(level.model_extra or {}), factor: level.name}) for level in levels)
        for factor, levels in factors.items()
    )


def _count_prompts(study: Study, by: Sequence[str] | None = None) -> int:
    """How many prompts are requested, or how many combinations of the factors `by`."""
    if study.prompts is None:
        return _count_cells(study, {f: study.factors[f] for f in study.factors if by is None or f in by})
    kept = [factors for prompt in listed_prompts(study) if _is_kept(study, factors := prompt.factors)]
    return len(kept if by is None else {tuple(map(factors.get, by)) for factors in kept})


def _count_variants(study: Study) -> int:
    arms = study.arms or {BASELINE: Arm()}
    return sum(
        _count_cells(study, arm.factors) for name, arm in arms.items() if _is_kept(study, {"arm": name})
    )


def _prompt_groups(study: Study) -> Iterator[PlannedGroup]:
    yield PlannedGroup("each prompt", study.samples)
    if (prompts := _count_prompts(study)) > 1:
        units = _count_prompts(study, by=study.unit or ())
        size = prompts * study.samples // units if units > 1 else 1
        yield PlannedGroup(
            "each generator", prompts * study.samples // size, size, "units" if size > 1 else "samples"
        )


def _source_groups(portraits: Sequence[Mapping[str, str]], each: int) -> Iterator[PlannedGroup]:
    """A comparison is only as strong as its smallest group."""
    for factor in dict.fromkeys(name for factors in portraits for name in factors if name != "source"):
        smallest = min(Counter(factors[factor] for factors in portraits if factor in factors).values())
        yield PlannedGroup(f"groups by {factor}", smallest, each, unit="portraits")


def _imported_groups(study: Study, store: Store) -> Iterator[PlannedGroup]:
    factors = store.trials.factors()
    by = [factor for factor in dict.fromkeys(["generator", *study.by]) if factor in factors]
    if len(factors) and "source" not in factors:
        yield PlannedGroup("the smallest group", int(factors.value_counts(by).min()) if by else len(factors))
    elif len(factors):
        sources = factors.groupby(by)["source"].nunique().min() if by else factors["source"].nunique()
        each = factors.value_counts([*dict.fromkeys([*by, "source"])]).mean()
        yield PlannedGroup("the smallest group", int(sources), round(each), unit="portraits")
