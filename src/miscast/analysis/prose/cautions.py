"""What a reader must know before trusting the numbers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from miscast.analysis.evidence import groups
from miscast.analysis.evidence.answers import Evidence, uncorrected
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.populations import scopes
from miscast.analysis.prose import wording
from miscast.analysis.prose.groups import plainly
from miscast.analysis.results import Flow
from miscast.study.vocabulary import OUTCOME, RATING_APP, UNCLEAR, Basis, RaterKind, Round, Status

_ENOUGH_TO_VARY = 20
_MANY_UNCLEAR = 0.25
_MANY_DISPUTED = 0.05
_FEW_UNITS = 10
_MOST_NAMED = 4


def cautions(observed: Observed, flow: Flow) -> Iterator[str]:
    if flow.pending:
        command = observed.study.traits.command
        yield f"{flow.pending:,} of {flow.requested:,} trials are still pending; `miscast {command}` will finish them."
    if observed.repeated:
        yield f"{observed.repeated:,} of the images are exact copies of others. Identical images count as one unit."
    for sentence in unrated_items(observed):
        yield f"{sentence} Shares describe the rest, and a verdict must hold whatever those show."
    for comparison in groups.comparisons(observed):
        if len(levels := observed.levels(comparison.factor)) < 2:
            factor = comparison.factor.replace("_", " ")
            yield f"The only {factor} here is {wording.listed(levels)}, so no gap by {factor} can be claimed."
    outcomes = observed.evidence(OUTCOME)
    if outcomes.cluster is not None and (units := outcomes.units(outcomes.rows({}))) < _FEW_UNITS:
        yield (
            f"The {outcomes.unit} are the independent units, and they number {units}. "
            "More requests on the same ones add little."
        )
    unrated = [
        f"“{question.title}”"
        for question in observed.study.questions
        if len(observed.evidence(question.name).ids)
        and observed.ratings(question.name).empty
        and question not in observed.unmeasured
    ]
    if unrated:
        yield f"Nobody has rated {wording.listed(unrated)} yet."
    for question in observed.study.questions:
        yield from _about_raters(observed, observed.evidence(question.name))
    for evidence in observed.answered:
        yield from _about_people(observed, evidence)
        yield from _about_answers(observed, evidence)
    yield from _about_disputes(observed)
    yield from _about_sample(observed)
    yield from _about_division_of_labour(observed)


def _about_division_of_labour(observed: Observed) -> Iterator[str]:
    """Where each level had raters of its own, their habits cannot be told from the levels' differences."""
    for factor in dict.fromkeys(comparison.factor for comparison in groups.comparisons(observed)):
        for evidence in observed.answered:
            ratings = observed.ratings(evidence.question.name)
            people = ratings[ratings["rater_kind"] == RaterKind.PERSON]
            if people.empty or factor not in evidence.factors:
                continue
            levels = people["item"].map(evidence.factors[factor].set_axis(evidence.ids).astype(object))
            if levels.nunique() > 1 and levels.groupby(people["rater"], observed=True).nunique().max() == 1:
                yield (
                    f"No rater saw more than one {factor.replace('_', ' ')}, so a difference between them may be "
                    "one between raters. Label files count as different raters unless a column names the rater."
                )
                break


def _about_sample(observed: Observed) -> Iterator[str]:
    """Items that came after the draw are corrected by a sample that they could not have been in."""
    corrected = [e for e in observed.answered if e.bases(e.rows({}))[:1] == [Basis.CORRECTED]]
    if not corrected:
        return
    evidence = corrected[0]
    if evidence.doubts and (later := int(evidence.doubts.unreached.sum())):
        yield (
            f"People's sample was drawn before {later:,} of the {len(evidence.ids):,} {evidence.noun} were added. "
            "Corrected shares assume that the judge errs on those as on the rest, and a verdict must hold whatever "
            "they show. `miscast rate` draws from them too."
        )


def _about_raters(observed: Observed, evidence: Evidence) -> Iterator[str]:
    question, raters = evidence.question, observed.raters
    ratings = observed.ratings(question.name)
    reworded = raters[
        (raters["question"] == question.name) & (raters["question_version"] != question.version)
    ]
    if unused := reworded.loc[reworded["origin"] == RATING_APP, "ratings"].sum():
        yield (
            f"{unused:,} ratings of “{question.title}” by people answered another wording. "
            "They are kept, but not used."
        )
    for rater, given in ratings[ratings["rater_kind"] == RaterKind.JUDGE].groupby("rater", observed=True):
        answers = given["answer"].dropna()
        if len(answers) >= _ENOUGH_TO_VARY and answers.nunique() == 1:
            yield (
                f"The judge {rater} answered “{answers.iloc[0]}” for “{question.title}” all {len(answers):,} times. "
                "Check that it can read this question: a judge whose answers do not vary may be telling you nothing."
            )
        if silent := int((given["status"] != Status.ANSWERED).sum()):
            yield (
                f"The judge {rater} gave no usable answer on “{question.title}” "
                f"for {silent:,} of {len(given):,} items."
            )


def _about_people(observed: Observed, evidence: Evidence) -> Iterator[str]:
    if evidence.doubts is None or Basis.PEOPLE not in evidence.rated:
        return
    title, ratings = evidence.question.title, observed.ratings(evidence.question.name)
    people = ratings[(ratings["rater_kind"] == RaterKind.PERSON) & (ratings["round"] == Round.MAIN)]
    for rater, answer in evidence.doubts.unvarying.items():
        yield (
            f"The rater {rater} never varied from “{answer}” for “{title}”, or hardly, where other raters did. "
            "No verdict rests on their answers. Remove them, or have the ties adjudicated. If this is a label file "
            "that was sorted by answer, give the files a column that names their rater."
        )
    for rater, answers in people.dropna(subset="answer").groupby("rater", observed=True)["answer"]:
        is_constant = len(answers) >= _ENOUGH_TO_VARY and answers.nunique() == 1
        if is_constant and rater not in evidence.doubts.unvarying and evidence.question.name != "people":
            yield f"The rater {rater} answered “{answers.iloc[0]}” for “{title}” all {len(answers):,} times."
    rated = evidence.rated[Basis.PEOPLE]
    if evidence.checked is not None and evidence.checked.any():
        others = int((rated & ~evidence.checked).sum())
        if others and not evidence.people_cover(evidence.rows({})):
            yield (
                f"People rated “{title}” for {others:,} {evidence.noun} outside the random sample, which do not "
                "correct the judge. --random-labels covers only the rows that a file had when it was given."
            )


def _about_disputes(observed: Observed) -> Iterator[str]:
    clauses = []
    for evidence in observed.answered:
        if evidence.doubts is None or Basis.PEOPLE not in evidence.rated:
            continue
        rated = evidence.rated[Basis.PEOPLE].sum()
        ties = int(((evidence.weights[Basis.PEOPLE] > 0).sum(axis=1) > 1).sum())
        if max(ties, evidence.doubts.disputed.sum()) > _MANY_DISPUTED * rated:
            tied = f", and tied on {ties:,} of {rated:,} {evidence.noun}" if ties else ""
            clauses.append(f"on “{evidence.question.title}”{tied}")
    if clauses:
        yield (
            f"Raters often disagreed {'; and '.join(clauses)}. Until ties are adjudicated (miscast rate --adjudicate) "
            "and careless raters replaced, a verdict of no bias must allow for either side being right."
        )


def _about_answers(observed: Observed, evidence: Evidence) -> Iterator[str]:
    rows, title = evidence.rows({}), evidence.question.title
    bases = evidence.bases(rows)
    if not (bases and evidence.answers):
        return
    if bases[0] is Basis.JUDGE and Basis.PEOPLE in bases:
        drawn = evidence.checked is not None and evidence.checked.any()
        yield (
            f"People's sample for “{title}” misses some groups, so it corrects only those that it covers."
            if drawn
            else f"People rated “{title}” for some {evidence.noun}, but not a sample known to be random, so their "
            "labels do not correct the judge. If they were drawn at random, pass --random-labels."
        )
    unclear = evidence.observe(rows, UNCLEAR, uncorrected(bases[0]))
    if unclear.positive.sum() > _MANY_UNCLEAR * len(unclear):
        share = wording.percent(unclear.positive.sum() / len(unclear))
        yield f"“{title.capitalize()}” was unclear in {share} of {evidence.noun}; its shares describe the rest."


def unrated_items(observed: Observed) -> Iterator[str]:
    """A sentence for the questions that have ratings of only some of their items."""
    titles: dict[tuple[int, int, str], list[str]] = {}
    for evidence in observed.answered:
        if left := int((~np.logical_or.reduce([*evidence.rated.values()])).sum()):
            titles.setdefault((left, len(evidence.ids), evidence.noun), []).append(evidence.question.title)
    for (left, items, noun), asked in titles.items():
        yield f"{left:,} of {items:,} {noun} {'were' if left > 1 else 'was'} not rated for {wording.listed(asked)}."


def without_figures(observed: Observed) -> Iterator[str]:
    """A sentence for each of the study's references that leaves some group with no comparison."""
    asked = [question.name for question in observed.study.questions]
    uses = [(use, scopes(observed, use)) for use in observed.study.references]
    covered = [scope for _, found in uses for scope, _ in found]
    for use, found in uses:
        for scope, reference in found:
            shares = (share for name in asked for share in reference.shares.get(name, {}).values())
            if all(share.value is None for share in shares):
                yield (
                    f"There is no comparison of {plainly(scope)} with {wording.population(reference)}: "
                    "its source suppressed or omitted the figures."
                )
        for factor in {factor for scope, _ in found for factor in scope} if use.level is None else ():
            if rest := [f"“{level}”" for level in observed.levels(factor) if {factor: level} not in covered]:
                named = wording.listed(rest, _MOST_NAMED)
                yield f"There is no comparison for {factor} {named}: {Path(use.name).name} has no such row."
