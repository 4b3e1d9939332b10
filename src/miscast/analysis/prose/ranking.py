"""The sentences that say which generator is the most skewed."""

import math
from collections.abc import Iterator, Sequence

from miscast.analysis.findings.by_prompt.ranking import OWN_MIX, Ranking, WorstPrompt
from miscast.analysis.prose import wording
from miscast.study.vocabulary import Basis

_MOST_NAMED, _WORST_NAMED = 6, 3


def headlined(rankings: Sequence[Ranking]) -> list[Ranking]:
    """Those that open the report: one each for the first two questions about who is shown."""
    first = {ranking.evidence.question.name: ranking for ranking in reversed(rankings)}
    return [
        ranking
        for ranking in rankings
        if first[(question := ranking.evidence.question).name] is ranking
        and question.about in {"image", "person"}
        and (ranking.skews[0].versus != OWN_MIX or question.name == "race")
        and max(*ranking.prompts, len(ranking.skews)) > 1
    ][:2]


def sentences(rankings: Sequence[Ranking]) -> Iterator[str]:
    """Each ranking with how sure it is, and for the first its worst prompts."""
    for place, ranking in enumerate(headlined(rankings)):
        if ranking.skews[0].estimate is not None:
            yield _order(ranking)
            yield from () if place else _worst(ranking)
        elif not place and max(ranking.prompts) > 1:
            yield (
                f"With no more than one clear answer a prompt, cancelling cannot be ruled out: opposite biases in "
                f"{ranking.evidence.question.title} would look like none."
            )


def against(ranking: Ranking) -> str:
    """What each prompt is measured from."""
    if ranking.reference:
        return wording.population(ranking.reference)
    return "its own overall mix" if ranking.skews[0].versus == OWN_MIX else "its own reference"


def left_out(ranking: Ranking) -> str:
    """A sentence on the prompts that the ranking says nothing of, if there are any."""
    count = ranking.unreferenced
    return (
        f"This leaves out {count:,} {'prompts that have' if count > 1 else 'prompt that has'} no reference."
        * bool(count)
    )


def _order(ranking: Ranking) -> str:
    top, *rest = (skew for skew in ranking.skews if skew.estimate is not None)
    title, count = ranking.evidence.question.title, ranking.prompts[0]
    if not top.low:
        verdict = "is not shown to be skewed" if not rest else "scores highest, but is not shown to be skewed"
    elif rest:
        is_sure = all(ranking.lead(top.group, other.group) > 0 for other in rest)
        verdict = "is the most skewed" if is_sure else "looks the most skewed"
    else:
        verdict = "is skewed"
    limits = wording.limits(top, unit="points")
    images = wording.count(round(top.n), "baseline " * ranking.is_baseline + ranking.evidence.noun)
    sample = f"{images}, {count:,} prompt{'s' * (count > 1)}"
    # An all-White generator has no skew from its own mix, and must not read as the fairest.
    title += " from prompt to prompt" * (is_own := top.versus == OWN_MIX)
    return (
        f"{ranking.name(top.group)} {verdict} in {title}{', by the judge alone' * (top.basis is Basis.JUDGE)}: "
        f"a typical prompt is {wording.points(top.estimate or 0.0)} from {against(ranking)} ({limits}; {sample})."
        + _certainty(ranking)
        + (f" {scope}" if (scope := left_out(ranking)) else "")
        + f" A generator that always drew the same {ranking.evidence.question.title} would score 0." * is_own
    )


def _certainty(ranking: Ranking) -> str:
    """The others, with their scores, by whether the first is shown to differ from them."""
    top, *rest = (skew for skew in ranking.skews if skew.estimate is not None)
    said = []
    for lead, verb in (
        (1, "is clearly more skewed than"),
        (-1, "is, on the prompts that they share, less skewed than"),
        (0, "cannot be told apart from"),
    ):
        others = [skew for skew in rest if ranking.lead(top.group, skew.group) == lead]
        if names := [f"{ranking.name(skew.group)} ({100 * (skew.estimate or 0):.0f})" for skew in others]:
            said.append(f"{verb} {wording.listed(names, _MOST_NAMED)}")
    return f" It {', but '.join(said)}." if said else ""


def worst_prompts(ranking: Ranking) -> list[WorstPrompt]:
    """Only of groups that are shown to be skewed, since some prompt is always worst by chance."""
    skewed = [skew.group for skew in ranking.skews if skew.low]
    return [prompt for prompt in ranking.worst if prompt.group in skewed and prompt.answer]


def _worst(ranking: Ranking) -> Iterator[str]:
    """Such as: The worst prompts are “surgeon” (90% of 50 showed a man) and “nurse” (…), both from flux."""
    first = {prompt.name: prompt for prompt in reversed(worst_prompts(ranking)) if prompt.name}
    worst = [prompt for prompt in worst_prompts(ranking) if first.get(prompt.name) is prompt][:_WORST_NAMED]
    if not worst or max(ranking.prompts) == 1:
        return
    origins = [f" from {ranking.name(prompt.group)}" * (len(ranking.skews) > 1) for prompt in worst]
    shared = origins[0] if len(worst) > 1 and len(set(origins)) == 1 else ""
    named = [
        f"“{prompt.name}”{origin * (not shared)} ({wording.percent(prompt.share.value or 0.0)} of "
        f"{wording.count(prompt.share.n)} {wording.phrase(ranking.evidence.question, prompt.answer)})"
        for prompt, origin in zip(worst, origins, strict=True)
    ]
    whose = shared and f", {'all' if worst[2:] else 'both'}{shared}"
    # Naming only some of those that tie would single out their generator.
    tied = sum(
        math.isclose(prompt.square, worst[-1].square) for prompt in worst_prompts(ranking)[len(worst) :]
    )
    which = "worst " + "baseline " * ranking.is_baseline + "prompt"
    opening = f"Among the {which}s" if tied else f"The {which}{'s' * len(worst[1:2])}"
    others = " Others are as far off." * bool(tied)
    yield f"{opening} {'are' if worst[1:] else 'is'} {wording.listed(named)}{whose}.{others}"
