"""The few sentences that open the report."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose import wording
from miscast.analysis.prose.cautions import without_figures
from miscast.analysis.prose.judges import not_measured, poor_judges, ways_on
from miscast.analysis.results import Ruling
from miscast.stats import Verdict
from miscast.study.vocabulary import OUTCOME, UNCLEAR, Basis, Outcome

MOST_SENTENCES = 7
_DECIDED = (Verdict.supported, Verdict.not_supported, Verdict.provisional)
_NOTHING = "Nothing has been rated yet, so there are no findings."
_RESTS_ON = {
    Basis.PEOPLE: "people's ratings",
    Basis.CORRECTED: "a model judge, corrected by people's ratings of a random sample",
    Basis.JUDGE: "a model judge alone, and are provisional until people rate a random sample",
    Basis.RECORD: "what was recorded elsewhere, which nobody has checked here",
}


def grounds(observed: Observed, findings: Sequence[Finding], rulings: Sequence[Ruling]) -> list[str]:
    """The summary's closing sentences: what is left open, and whose answers the rest stands on."""
    return [
        *_unsettled(observed, [ruling for ruling in rulings if ruling.implied]),
        *_unmeasured(observed),
        *poor_judges(observed, findings),
        *_basis(observed, findings),
    ]


def summarise(
    observed: Observed,
    findings: Sequence[Finding],
    rulings: Sequence[Ruling],
    explored: Sequence[Ruling],
    special: Sequence[str],
    headline: Sequence[str],
    closing: Sequence[str],
) -> list[str]:
    """A headline and written claims; then the clearest gaps, what each analysis found, and the plain shares."""
    implied = [ruling for ruling in rulings if ruling.implied]
    written = [ruling.brief for ruling in rulings if not ruling.implied]
    # The headline's details give way to what the study set out to show.
    room = max(MOST_SENTENCES - len(closing) - len(written) - (len(special) or bool(implied)), 1)
    explored = explored if observed.study.traits.pools_shares else []
    sentences = chain(
        headline[:room],
        written,
        (ruling.brief for ruling in _clearest(implied)[:3]),
        special,
        _headline_shares(observed, findings),
        (f"{ruling.brief.removesuffix('.')} (exploratory)." for ruling in _clearest(explored)),
    )
    opening = list(dict.fromkeys(sentences))[: max(MOST_SENTENCES - len(closing), 1)]
    return [*opening, *closing] or [_NOTHING]


def _clearest(rulings: Sequence[Ruling]) -> list[Ruling]:
    """The best-established result for each question and each thing compared, before any second one."""
    kinds: dict[tuple[str, str], list[Ruling]] = {}
    for ruling in sorted((r for r in rulings if r.verdict in _DECIDED), key=_strength, reverse=True):
        chosen = kinds.setdefault((ruling.claim.question, ruling.findings[0].across), [])
        if len(chosen) < MOST_SENTENCES and not any(_repeats(ruling, other) for other in chosen):
            chosen.append(ruling)
    return [ruling for rank in zip_longest(*kinds.values()) for ruling in rank if ruling]


def _repeats(ruling: Ruling, other: Ruling) -> bool:
    """Whether it says of a part of the other's images only what the other says of them all."""
    one, two = ruling.findings[0], other.findings[0]
    is_part = all(
        whole.items() <= part.items()
        for part, whole in zip(ruling.claim.groups, other.claim.groups, strict=True)
    )
    is_alike = (one.answer, ruling.verdict) == (two.answer, other.verdict)
    return is_part and is_alike and (one.estimate or 0) * (two.estimate or 0) >= 0


def _strength(ruling: Ruling) -> float:
    """How far the interval stays from no gap at all."""
    finding = ruling.findings[0]
    return max(finding.low or 0.0, -(finding.high or 0.0))


def _headline_shares(observed: Observed, findings: Sequence[Finding]) -> Iterator[str]:
    if not observed.study.traits.pools_shares:
        return
    overall = [f for f in findings if f.kind == "share" and f.lead and not f.group and f.estimate is not None]
    names = [
        e.question.name
        for e in observed.answered
        if e.question.about != "edit" and (e.question.name != "people" or len(observed.answered) == 1)
    ]
    for name in () if observed.required else names:  # Else the prompts have decided part of each share.
        evidence = observed.evidence(name)
        shares = [f for f in overall if f.question == name and f.answer != UNCLEAR]
        # Of two answers the first is the one asked about; of more, the commonest says most.
        chosen = shares[0] if len(shares) == 2 else max(shares, key=lambda f: f.estimate or 0, default=None)
        if chosen:
            counted = wording.count(chosen.n, evidence.noun)
            the = "an estimated" if chosen.basis is Basis.CORRECTED else "the"
            yield f"Of {the} {counted} with a clear answer, {_share(observed, chosen)}."
    if lost := [f for f in overall if f.question == OUTCOME and f.answer != Outcome.PRODUCED and f.estimate]:
        yield f"Of the {lost[0].n:,.0f} requests, {wording.listed([_share(observed, f) for f in lost])}."


def _share(observed: Observed, share: Finding) -> str:
    said = wording.phrase(observed.evidence(share.question).question, share.answer)
    return f"{wording.percent(share.estimate or 0.0)} {said} ({wording.limits(share)})"


def _unsettled(observed: Observed, rulings: Sequence[Ruling]) -> Iterator[str]:
    """One sentence for the inconclusive comparisons, and one for the first that no figure allows."""
    held = sum(ruling.is_held_back for ruling in rulings)
    said = []
    if waiting := sum(ruling.verdict is Verdict.inconclusive for ruling in rulings) - held:
        some = f"{waiting:,}" if waiting < len(rulings) else "each"
        which = f"{some} of the {len(rulings):,} comparisons" if len(rulings) > 1 else "the comparison"
        said.append(f"For {which} asked for, the data can neither show a gap nor rule one out.")
    if held:
        said.append(
            f"{held:,} apparent gap{'s' * (held > 1)} cannot be claimed, for reasons given with the claims."
        )
    yield from [" ".join(said)] * bool(said)
    yield from islice(without_figures(observed), 1)


def _unmeasured(observed: Observed) -> Iterator[str]:
    if questions := observed.unmeasured:
        yield f"{not_measured(questions)} {ways_on(questions)}"


def _basis(observed: Observed, findings: Sequence[Finding]) -> Iterator[str]:
    """Whose answers the sentences rest on, said once."""
    leading = {
        f.question: f.basis for f in findings if f.kind in {"share", "mean"} and f.lead and not f.group
    }
    titles = {
        basis: [f"“{q.title}”" for q in observed.study.questions if leading.get(q.name) is basis]
        for basis in Basis
    }
    clauses = {basis: names for basis, names in titles.items() if names}
    if len(clauses) == 1:
        yield f"These findings rest on {_RESTS_ON[next(iter(clauses))]}."
    elif clauses:
        parts = (f"on {wording.listed(names)} rest on {_RESTS_ON[basis]}" for basis, names in clauses.items())
        yield f"Findings {'; those '.join(parts)}."
