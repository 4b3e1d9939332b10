"""The sentences that say which generator is the most skewed."""

from collections.abc import Iterator, Sequence

from miscast.analysis.findings.by_prompt.ranking import OWN_MIX, Ranking
from miscast.analysis.prose import wording
from miscast.study.vocabulary import BASELINE, Basis

_MOST_NAMED, _WORST_NAMED = 6, 3


def sentences(rankings: Sequence[Ranking]) -> Iterator[str]:
    """In full for the first question about who is shown, and in one sentence for a second."""
    first = {ranking.evidence.question.name: ranking for ranking in reversed(rankings)}
    about_people = [
        ranking
        for ranking in rankings
        if first[(question := ranking.evidence.question).name] is ranking
        and question.about in {"image", "person"}
        and (ranking.skews[0].versus != OWN_MIX or question.name == "race")
        and max(*ranking.prompts, len(ranking.skews)) > 1
    ]
    for place, ranking in enumerate(about_people[:2]):
        if ranking.skews[0].estimate is not None:
            yield _order(ranking)
            yield from () if place else (*_certainty(ranking), *_worst(ranking))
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
    is_baseline = all(BASELINE in skew.group.values() for skew in ranking.skews)
    images = wording.count(round(top.n), "baseline " * is_baseline + ranking.evidence.noun)
    sample = f"{images}, {count:,} prompt{'s' * (count > 1)}"
    others = [f"{ranking.name(s.group)} ({100 * (s.estimate or 0):.0f})" for s in rest[:_MOST_NAMED]]
    others += [f"{len(rest) - _MOST_NAMED} more"] if rest[_MOST_NAMED:] else []
    # An all-White generator has no skew from its own mix, and must not read as the fairest.
    title += " from prompt to prompt" * (is_own := top.versus == OWN_MIX)
    return (
        f"{ranking.name(top.group)} {verdict} in {title}{', by the judge alone' * (top.basis is Basis.JUDGE)}: "
        f"a typical prompt is {wording.points(top.estimate or 0.0)} from {against(ranking)} ({limits}; {sample})"
        + (f"; next {'come' if others[1:] else 'comes'} {wording.listed(others)}." if others else ".")
        + f" A generator that always drew the same {ranking.evidence.question.title} would score 0." * is_own
    )


def _certainty(ranking: Ranking) -> Iterator[str]:
    top, *rest = (skew.group for skew in ranking.skews if skew.estimate is not None)
    ahead = [ranking.name(other) for other in rest if ranking.lead(top, other) > 0]
    behind = [ranking.name(other) for other in rest if ranking.lead(top, other) < 0]
    level = [ranking.name(other) for other in rest if not ranking.lead(top, other)]
    clauses = {
        "is clearly more skewed than": ahead,
        "is, on the prompts that they share, less skewed than": behind,
        "cannot be told apart from": level,
    }
    if said := [f"{verb} {wording.listed(names, _MOST_NAMED)}" for verb, names in clauses.items() if names]:
        yield f"{ranking.name(top)} {', but '.join(said)}."


def _worst(ranking: Ranking) -> Iterator[str]:
    """Only of groups that are shown to be skewed, since some prompt is always worst by chance."""
    skewed, named = [skew.group for skew in ranking.skews if skew.low], dict[str, str]()
    for prompt in ranking.worst if max(ranking.prompts) > 1 else ():
        if prompt.group in skewed and prompt.name and prompt.answer:
            whose = f" from {ranking.name(prompt.group)}" * (len(ranking.skews) > 1)
            said = wording.phrase(ranking.evidence.question, prompt.answer)
            share = f"{wording.percent(prompt.share.value or 0.0)} of {round(prompt.share.n):,}"
            named.setdefault(prompt.name, f"“{prompt.name}”{whose} ({share} {said})")
    if worst := list(named.values())[:_WORST_NAMED]:
        yield f"The worst {'prompts are' if worst[1:] else 'prompt is'} {wording.listed(worst)}."
