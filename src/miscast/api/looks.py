"""Looking at a study's claims while it runs, to stop early or to keep within a number of images."""

import numpy as np

from miscast.analysis import analyse
from miscast.analysis.baseline import Baseline
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.prompts import Prompts
from miscast.analysis.findings.by_prompt.skew_claims import SkewClaim
from miscast.analysis.history import LookReached
from miscast.api.gate import read_gate
from miscast.api.preparation import forget_plan, prepare
from miscast.errors import InputError
from miscast.progress import say, warn
from miscast.stats import LOOKS, Verdict
from miscast.store import Store
from miscast.study.claims import Claim
from miscast.study.file import Study
from miscast.study.vocabulary import OVERCORRECTION

_LAST = len(LOOKS) - 1
_FEWEST = 2
"""Samples. One image a prompt can clear nothing."""


def set_budget(study: Study, store: Store, max_images: int | None, baseline: Baseline | None) -> None:
    """Plan the looks that `max_images` allows. Without it, a study that had a budget goes on to all its samples."""
    stage = LookReached.of(study, store)
    if max_images is None:
        if stage.samples:
            LookReached(_LAST, study.samples).save(study, store)
            forget_plan(store)
        return
    if baseline is None and any(claim.needs_baseline for claim in study.claims):
        raise InputError(
            "A claim is against a baseline, so --max-images needs --baseline to know when to stop."
        )
    if not (baseline or study.claims or study.compare or study.references):
        raise InputError(
            "--max-images stops once every claim is settled. Declare a claim, or pass --baseline."
        )
    prepare(study, store)
    trials = store.trials.frame().dropna(subset="generator")
    if not (each := int((trials["sample"] == 0).sum())):
        raise InputError("--max-images limits requests to generators, and this study makes none.")
    if max_images < (fewest := min(_FEWEST, study.samples) * each):
        raise InputError(f"--max-images is {max_images:,}, and this study needs at least {fewest:,}.")
    # Samples that every generator has finished are never given up, and were open to view.
    reached = (trials["sample"] + 1).where(trials["outcome"].notna(), 0).groupby(trials["generator"]).max()
    done = int(reached.min())
    samples = max(min(study.samples, max_images // each), done)
    if samples == stage.samples:
        return
    first = LookReached(0, samples)
    if stage.samples and stage.look == _LAST:
        warn(
            "The last look was taken already. Error rates hold only for a budget that was chosen beforehand."
        )
    is_fresh = not stage.samples and done <= first.planned(study)
    (first if is_fresh else LookReached(_LAST, samples)).save(study, store)


def go_to_next_look(study: Study, store: Store, baseline: Baseline | None) -> bool:
    """Go on only while a claim is open. Nothing else about the results is consulted."""
    stage = LookReached.of(study, store)
    if stage.look == _LAST or store.trials.frame()["outcome"].isna().any():
        return False
    if stage.samples or baseline:
        gate = read_gate(study, store, baseline)
        rulings, is_whole = gate.rulings, not gate.gaps
    else:
        rulings, is_whole = list(analyse(study, store).rulings), True
        rulings = [ruling for ruling in rulings if not ruling.implied] or rulings
    open_ = [ruling.claim for ruling in rulings if ruling.verdict is Verdict.inconclusive]
    settled = bool(rulings) and is_whole and not open_
    with store.transaction():
        LookReached(stage.look + (not settled), stage.samples).save(study, store)
        if stage.samples and open_ and is_whole:
            prepare(study, store, imports=False)
            _leave_out_settled(Observed(study, store), open_)
    outcome = "every claim is settled, so the study stops here" if settled else "a claim is still open"
    say(f"Look {stage.look + 1} of {len(LOOKS)}: {outcome}.")
    return not settled


def _leave_out_settled(observed: Observed, open_: list[Claim]) -> None:
    """Take out of the plan the new requests that no open claim rests on. The next look plans them afresh."""
    prompts, needed = Prompts(observed), np.zeros(len(observed.trials), bool)
    for claim in open_:
        for group in claim.groups:
            if not len(trials := observed.requested(group)):  # The baseline's side.
                continue
            if claim.is_skew:
                alone = claim.model_copy(update={"group": dict(group), "versus": None})
                (trials,) = SkewClaim(prompts, alone).trials
            needed[trials[observed.fixes_person[trials]] if claim.question == OVERCORRECTION else trials] = (
                True
            )
    observed.store.trials.retire(observed.trials.index[observed.trials["outcome"].isna() & ~needed])
