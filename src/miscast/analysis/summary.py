"""The few sentences that open the report."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from miscast.analysis import wording
from miscast.analysis.findings import Finding
from miscast.analysis.observed import Observed
from miscast.analysis.results import Ruling
from miscast.stats import Verdict
from miscast.study.vocabulary import OUTCOME, UNCLEAR, Basis, Outcome

MOST_SENTENCES = 7
_DECIDED = (Verdict.supported, Verdict.not_supported, Verdict.provisional)
_RESTS_ON = {
    Basis.PEOPLE: "people's ratings",
    Basis.CORRECTED: "a model judge, corrected by people's ratings of a random sample",
    Basis.JUDGE: "a judge alone, and are provisional until people rate a random sample",
    Basis.RECORD: "what was recorded elsewhere, which nobody has checked here",
}


def summarise(
    observed: Observed,
    findings: Sequence[Finding],
    rulings: Sequence[Ruling],
    explored: Sequence[Ruling],
    special: Sequence[str],
) -> list[str]:
    """Written claims first; then what an analysis of its own found, the clearest gaps, and the plain shares."""
    implied = [ruling for ruling in rulings if ruling.implied]
    closing = [*_still_open(implied), *_basis(observed, findings)]
    sentences = chain(
        (ruling.brief for ruling in rulings if not ruling.implied),
        (ruling.brief for ruling in _clearest(implied)[:3]),
        special,
        _headline_shares(observed, findings),
        (f"{ruling.brief.removesuffix('.')} (exploratory)." for ruling in _clearest(explored)),
    )
    opening = list(dict.fromkeys(sentences))[: MOST_SENTENCES - len(closing)]
    return [*opening, *closing] or ["Nothing has been rated yet, so there are no findings."]


def _clearest(rulings: Sequence[Ruling]) -> list[Ruling]:
    """The best-established result for each question and each thing compared, before any second one."""
    kinds: dict[tuple[str, str], list[Ruling]] = {}
    for ruling in sorted((r for r in rulings if r.verdict in _DECIDED), key=_strength, reverse=True):
        kinds.setdefault((ruling.claim.question, ruling.findings[0].across), []).append(ruling)
    return [ruling for rank in zip_longest(*kinds.values()) for ruling in rank if ruling]


def _strength(ruling: Ruling) -> float:
    """How far the interval stays from no gap at all."""
    finding = ruling.findings[0]
    return max(finding.low or 0.0, -(finding.high or 0.0))


def _headline_shares(observed: Observed, findings: Sequence[Finding]) -> Iterator[str]:
    overall = [f for f in findings if f.kind == "share" and f.lead and not f.group and f.estimate is not None]
    names = [
        e.question.name
        for e in observed.answered
        if e.question.name != "people" or len(observed.answered) == 1
    ]
    for name in (*names, OUTCOME):
        evidence = observed.evidence(name)
        shares = [f for f in overall if f.question == name and f.answer not in (UNCLEAR, Outcome.PRODUCED)]
        # Of two answers the first is the one asked about; of more, the commonest says most.
        chosen = shares[0] if len(shares) == 2 else max(shares, key=lambda f: f.estimate or 0, default=None)
        if chosen and chosen.estimate is not None and (chosen.estimate or name != OUTCOME):
            limits = wording.interval(chosen.low or 0.0, chosen.high or 0.0, None)
            clear = "" if name == OUTCOME else " with a clear answer"
            yield (
                f"Overall, {wording.percent(chosen.estimate)} of the "
                f"{wording.count(round(chosen.n), evidence.noun)}{clear} "
                f"{wording.phrase(evidence.question, chosen.answer)} ({limits})."
            )


def _still_open(rulings: Sequence[Ruling]) -> Iterator[str]:
    if waiting := sum(ruling.verdict is Verdict.inconclusive for ruling in rulings):
        yield (
            f"For {waiting:,} of the {len(rulings):,} comparisons asked for, there are too few data to show a gap "
            "or to rule one out."
        )


def _basis(observed: Observed, findings: Sequence[Finding]) -> Iterator[str]:
    """Whose answers the sentences rest on, said once."""
    leading = {
        f.question: f.basis for f in findings if f.kind in {"share", "mean"} and f.lead and not f.group
    }
    titles = {
        basis: [q.title for q in observed.study.questions if leading.get(q.name) is basis] for basis in Basis
    }
    clauses = {basis: names for basis, names in titles.items() if names}
    if len(clauses) == 1:
        yield f"These findings rest on {_RESTS_ON[next(iter(clauses))]}."
    elif clauses:
        parts = (f"on {wording.listed(names)} rest on {_RESTS_ON[basis]}" for basis, names in clauses.items())
        yield f"Findings {'; those '.join(parts)}."
