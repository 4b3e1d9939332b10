"""A gap between two groups must not come from their having had the same prompts in different proportions."""

from dataclasses import replace

import numpy as np

from miscast import stats
from miscast.analysis.evidence.answers import uncorrected
from miscast.analysis.evidence.prompts import Cells, Prompts
from miscast.analysis.findings.contrasts import MEAN, Contrast
from miscast.analysis.findings.finding import Finding
from miscast.stats import Verdict

MIXED = "the two sides' different mix of prompts could explain it"


def allowing_for_mix(prompts: Prompts, contrast: Contrast, finding: Finding) -> Finding:
    """The finding, made inconclusive if it shows a gap that would not be shown with the prompts weighted alike."""
    claim, observed = contrast.claim, prompts.observed
    showing = Verdict.not_supported if claim.kind in {"no_bias", "no_worse"} else Verdict.supported
    if claim.other is None or claim.kind == "reduced" or contrast.reading(observed, finding) is not showing:
        return finding
    trials = [observed.requested(group) for group in claim.groups]
    cells = prompts.matched(*trials)
    mixes = [np.bincount(side.codes) / len(own) for side, own in zip(cells, trials, strict=True)]
    if not cells[0].count or (np.allclose(mixes[0], mixes[1]) and not cells[0].unmatched):
        return finding
    gap, shift = finding.as_estimate(), _shift(prompts, contrast, finding, cells)
    alike = replace(gap, low=gap.low + shift, high=gap.high + shift)
    if stats.verdict(claim.kind, alike, contrast.margin(observed, finding.answer or MEAN)) is showing:
        return finding
    return replace(finding, verdict=Verdict.inconclusive, note=MIXED)


def _shift(prompts: Prompts, contrast: Contrast, finding: Finding, cells: list[Cells]) -> float:
    """The mean gap within the prompts that both sides answered, less the pooled gap."""
    evidence, answers = contrast.evidence, contrast.measures[finding.answer or MEAN]
    basis = uncorrected(finding.basis)
    pooled, by_prompt = [], []
    for group, side in zip(contrast.claim.groups, cells, strict=True):
        totals, sizes = evidence.amounts(evidence.rows(group), answers, basis)
        pooled.append(totals.sum() / sizes.sum())
        rows, prompt = prompts.items(evidence, group, side)
        by_prompt.append(
            [np.bincount(prompt, part, side.count) for part in evidence.amounts(rows, answers, basis)]
        )
    (first, n), (second, m) = by_prompt
    # Mantel and Haenszel's weights, n·m / (n + m).
    both = (n + m).clip(1e-9)
    within = ((first * m - second * n) / both).sum() / max((n * m / both).sum(), 1e-9)
    return float(within - (pooled[0] - pooled[1]))
