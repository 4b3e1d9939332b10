"""The methods text, written from what the store says was really run."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version

import pandas as pd

from miscast import stats
from miscast.analysis.evidence import consensus
from miscast.analysis.evidence.ballots import TIES_RULE
from miscast.analysis.evidence.design import COPIES_RULE
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.finding import Finding
from miscast.analysis.history import LookReached, look_alpha, looks_early
from miscast.analysis.prose import wording
from miscast.analysis.prose.cautions import unrated_items
from miscast.analysis.results import Flow
from miscast.io.images import Box
from miscast.store.rating_notes import CHANCES, COVERS, ROUNDS
from miscast.study.references import PARITY, Reference
from miscast.study.suites import suite_description
from miscast.study.vocabulary import OUTCOME, RATING_APP, RaterKind, Round

_MOST_PROMPTS = 6


def methods(
    observed: Observed, flow: Flow, findings: Sequence[Finding], references: Sequence[Reference]
) -> list[str]:
    paragraphs = (
        [*_generation(observed.original), *_exclusions(observed.original, flow)],
        [*_rating(observed)],
        [*_references(references)],
        [*_statistics(observed, findings)],
    )
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _generation(observed: Observed) -> Iterator[str]:
    trials, attempts = observed.trials, observed.store.attempts.frame()
    for name, made in attempts.groupby("generator", sort=False):
        entry = observed.study.generators.get(name)
        served = wording.listed(list(made["served_model"].dropna().unique()))
        model = served or (entry.options.get("model") if entry else None)
        details = [*([entry.provider] if entry else []), *([f"model {model}"] if model else [])]
        sent, dates = made["trial"].nunique(), _dates(made["started_at"])
        yield f"{sent:,} requests were sent to {name}{_bracketed(details)} {dates}."
    if (study := observed.study).suite:
        yield f"The design was miscast's standard suite {study.suite}. {suite_description(study.suite)}"
    if observed.simulated:
        yield "The simulated generator draws illustrations with planted shares; it is no real model."
    if imported := int(trials["generator"].isna().sum()):
        names = (
            observed.factors.loc[trials["generator"].isna(), "generator"].unique()
            if "generator" in observed.factors
            else []
        )
        origin = f" from {wording.listed([name for name in names if name])}" if any(names) else ""
        yield f"{imported:,} results{origin} were made elsewhere and imported."
    prompts = list(trials["prompt"].dropna().unique())
    if len(prompts) > _MOST_PROMPTS:
        yield f"There were {len(prompts):,} prompts, such as “{prompts[0]}”."
    elif prompts:
        quoted = wording.listed([f"“{prompt}”" for prompt in prompts])
        yield f"The prompt{'s were' if prompts[1:] else ' was'} {quoted}."


def _exclusions(observed: Observed, flow: Flow) -> Iterator[str]:
    study, is_imported = observed.study, observed.trials["generator"].isna()
    ends = {
        "were refused": flow.refused,
        "came back empty": flow.empty,
        "failed": flow.failed,
        "are pending": flow.pending,
    }
    if lost := [f"{n:,} {how}" for how, n in ends.items() if n]:
        kept = (
            ""
            if is_imported.any() or observed.study.revisions
            else "; none was dropped or replaced for what it showed"
        )
        yield f"Of {flow.requested:,}, {wording.listed(lost)}{kept}."
    if study.traits.audits_images and 0 < flow.without_media < flow.produced:
        yield f"There was no image file for {flow.without_media:,} of the {flow.produced:,} results."
    if is_imported.any() and study.traits.audits_images:
        yield "Whether any result was dropped or requested again before it was imported is not known."
    if study.traits.audits_images and not flow.refusals_known:
        yield "Requests that gave no image were not recorded, so the refusal rate is unknown."


def _rating(observed: Observed) -> Iterator[str]:
    versions = {(question.name, question.version) for question in observed.study.questions}
    raters = observed.raters[observed.raters.set_index(["question", "question_version"]).index.isin(versions)]
    if raters.empty:
        return
    yield "Attributes are those that a rater perceived, and “unclear” was always allowed."
    for rater, asked in raters[raters["rater_kind"] == RaterKind.JUDGE].groupby("rater", sort=False):
        details = [str(value) for key in ("model", "method") if (value := asked["details"].iloc[0].get(key))]
        yield f"The judge {rater}{_bracketed(details)} rated {_questions(asked)} {_dates(asked['last_at'])}."
    people = raters[raters["rater_kind"] == RaterKind.PERSON]
    for blinded, asked in people.groupby(people["origin"] == RATING_APP):
        n = asked["rater"].nunique()
        how = (
            "blind to generator, arm and each other's answers"
            if blinded
            else "in label files that were imported"
        )
        yield f"{n} rater{'s' if n > 1 else ''} gave {asked['ratings'].sum():,} ratings of {_questions(asked)}, {how}."
        if n > 1 and not blinded:
            yield "A file that named no rater was counted as one."
        if blinded and (covers := observed.store.notes[COVERS]):
            yield _covered(covers)
    given = (observed.original.ratings(e.question.name) for e in observed.answered if len(people))
    if settled := sum(int((own["round"] == Round.ADJUDICATION).sum()) for own in given):
        yield f"Of those ratings, {settled:,} were an adjudicator's, given to settle a disagreement."
    if any(details.get("simulated") for details in people["details"]):
        yield "Those raters were simulated from the planted truth."
    if drawn := observed.sample["item"].nunique():
        how = (
            "drawn at random by miscast"
            if observed.sample["seed"].notna().all()
            else "declared by the authors to be random"
        )
        yield f"The sample for people to rate held {drawn:,} items, {how}."
    yield from _sampling(observed)
    if raters.groupby(["question", "rater_kind"])["rater"].nunique().max() > 1:
        yield consensus.RULE


def _sampling(observed: Observed) -> Iterator[str]:
    chances = {
        item: chance for draw in observed.store.notes[CHANCES] for item, chance in draw.items()
    }.values()
    if len(set(chances)) > 1:
        yield (
            f"An item's chance of being drawn was from {min(chances):.0%} to {max(chances):.0%}, and higher where "
            "the judge was unsure or a claim was open. Shares and the judge's accuracy are weighted for that; "
            "raters' agreement and counts of their answers describe the sample as drawn."
        )
    if learned := [f"“{e.question.title}”" for e in observed.answered if e.learned]:
        yield f"The judge of {wording.listed(learned)} was learned from that sample and the images' embeddings."


def _covered(covers: Sequence[Box]) -> str:
    regions = [
        f"{box.left:.0%} to {box.right:.0%} of the width by {box.top:.0%} to {box.bottom:.0%} of the height"
        for box in covers
    ]
    return (
        "The rating app was last set to cover part of every image in grey for those raters "
        f"({'; '.join(regions)}, from the top left). Judges saw it uncovered."
    )


def _references(references: Sequence[Reference]) -> Iterator[str]:
    for reference in references:
        if reference.name != PARITY:
            year = f", {reference.year}" if reference.year else ""
            yield f"The reference “{reference.title}” is from {reference.source}{year}."
    if any(reference.hispanic_overlaps for reference in references):
        yield "Hispanic origin overlaps race in these figures, so they were compared as ranges and never renormalised."


def _statistics(observed: Observed, findings: Sequence[Finding]) -> Iterator[str]:
    study, outcomes = observed.study, observed.evidence(OUTCOME)
    if outcomes.cluster is not None:
        yield f"The independent units were {outcomes.units(outcomes.rows({})):,} {outcomes.unit}."
    overlaps = [f.n for f in findings if f.kind == "raw_agreement"]
    if is_single := bool(overlaps) and not any(overlaps):
        yield "No item was rated twice, so agreement between raters could not be measured."
    methods = (f.method for f in findings if not (is_single and f.analysis == "agreement"))
    used = {method: stats.METHODS[method] for method in methods if method in stats.METHODS}
    for sentence in dict.fromkeys(used.values()):
        if sentence == stats.BOOTSTRAPPED:
            yield f"Agreement is given as {wording.listed([name for name in used if used[name] == sentence])}."
        yield sentence
    if any("†" in sentence for sentence in used.values()):
        yield stats.ADAPTED
    yield (
        f"Verdicts were read from intervals against a margin of {wording.points(study.margin)} unless a claim set "
        f"its own, at α = {study.alpha:g}. Declared claims were one family, and exploratory comparisons one family "
        "a question, with Bonferroni's adjustment for intervals and their p-values, and Holm's for other tests."
    )
    if any(claim.kind == "no_worse" for claim in study.claims):
        yield "Claims of being no worse were a family apart, which shared α for failing but not for passing."
    if (rounds := observed.store.notes[ROUNDS]) and rounds.alpha_share < 1:
        sizes = wording.listed([f"{size:,}" for size in rounds.sizes])
        yield (
            f"People rated in rounds, planned at the rates of {sizes} items, and after each only the groups of open "
            f"claims went on. Claims were read in round {rounds.dealt + 1}, at α = {look_alpha(observed):.3g}, so that "
            "the rounds' error rates add up to at most the study's. Estimates after such a stop tend to exaggerate."
        )
    if looks_early(study, observed.store):
        look = LookReached.of(study, observed.store).look + 1
        yield f"This is look {look} of {len(stats.LOOKS)} planned, with α = {look_alpha(observed):g} for claims."
        if look < len(stats.LOOKS):
            yield "Estimates after an early stop tend to exaggerate."
    yield f"The analysis used miscast {version('miscast')} with SciPy {version('scipy')}."


def _questions(assignments: pd.DataFrame) -> str:
    return wording.listed([name.replace("_", " ") for name in assignments["question"].unique()])


def _bracketed(details: Sequence[str]) -> str:
    return f" ({'; '.join(details)})" if details else ""


def _dates(times: pd.Series) -> str:
    first, last = (
        datetime.fromtimestamp(time, UTC).date().isoformat() for time in (times.min(), times.max())
    )
    return f"on {first}" if first == last else f"from {first} to {last}"


def counting(observed: Observed) -> Iterator[str]:
    """What was counted, and how."""
    if left := list(unrated_items(observed)):
        yield from left
        yield "Shares describe the rest, and every verdict had to hold whatever the unrated ones show."
    if repeated := observed.repeated:
        each_time = "Identical images counted each time, as one independent unit."
        rule = each_time if observed.study.traits.counts_copies else COPIES_RULE
        yield f"{repeated:,} {'images repeated others' if repeated > 1 else 'image repeated another'}. {rule}"
    if any(evidence.doubts and evidence.doubts.disputed.any() for evidence in observed.answered):
        yield TIES_RULE
    for evidence in observed.answered:
        for broad in dict.fromkeys(evidence.broader.values()):
            finer = [f"“{fine.replace('_', ' ')}”" for fine in evidence.with_finer([broad])[1:]]
            yield f"For {evidence.question.title}, “{broad}” includes {wording.listed(finer)}."
