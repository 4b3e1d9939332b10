"""The figures that papers quote, for setting a study beside them. They decide no claim."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.evidence.prompts import SYSTEM, Prompts
from miscast.analysis.findings.by_prompt.prompt_skew import Yardstick, yardsticks
from miscast.analysis.findings.finding import Finding
from miscast.analysis.results import Part
from miscast.stats import Estimate
from miscast.stats.results import Codes
from miscast.stats.skew import quoted
from miscast.study.claims import Group
from miscast.study.vocabulary import Basis

_UNREFERENCED = {
    "mean_absolute_deviation": quoted.mean_absolute_deviation,
    "normalised_entropy": quoted.normalised_entropy,
    "mixed_prompts": quoted.mixed_prompts,
}


def analyse(prompts: Prompts) -> Part:
    """For each generator and arm, on each question about a person's appearance."""
    observed = prompts.observed
    system = [factor for factor in SYSTEM if factor in observed.factors]
    findings: list[Finding] = []
    for evidence in observed.answered:
        if evidence.question.needs_person and evidence.question.about == "image" and evidence.answers:
            referenced = [stick for stick in yardsticks(prompts, evidence) if stick.benchmarks]
            for group in evidence.groups(system):
                findings += _findings(prompts, evidence, group, referenced)
    return Part(findings)


def _findings(
    prompts: Prompts, evidence: Evidence, group: Group, referenced: list[Yardstick]
) -> Iterator[Finding]:
    """Each figure needs every image's own answer and independent images, so a corrected basis has none."""
    observed, rows = prompts.observed, evidence.rows(group)
    if (units := prompts.units(evidence, rows)) is not None and len(np.unique(units)) < len(rows):
        return
    name, level = evidence.question.name, 1 - observed.study.alpha
    trials = observed.requested(group)
    trials = trials[~observed.fixes_person[trials]]
    for rank, basis in enumerate(b for b in evidence.bases(rows) if b is not Basis.CORRECTED):
        count = partial(_counts, prompts, evidence, group, basis)
        finding = partial(
            Finding.of,
            question=name,
            group=group,
            basis=basis,
            lead=rank == 0,
            level=level,
            analysis="quoted",
        )
        counts, _ = count(trials, np.zeros(len(trials), np.intp))
        for kind, figure in _UNREFERENCED.items() if len(counts) else ():
            yield finding(figure(counts, level=level), kind=kind, note=_size(counts))
        for stick in referenced:
            covered = trials[stick.chosen[trials] >= 0]
            counts, marks = count(covered, stick.chosen[covered])
            for kind, estimate, used in _against(stick, counts, marks, name, level) if len(counts) else ():
                yield finding(estimate, kind=kind, versus=stick.name, note=_size(used))


def _counts(
    prompts: Prompts, evidence: Evidence, group: Group, basis: Basis, trials: Codes, marks: Codes
) -> tuple[Codes, Codes]:
    """Each answer's count in each prompt with two clear answers or more, and its mark. A tie is not clear."""
    cells, width = prompts.cells(trials, marks), len(evidence.answers)
    answers = prompts.answers(evidence, group, basis, cells, np.arange(width), width)
    counts, mark = np.zeros((cells.count, width), np.intp), np.zeros(cells.count, np.intp)
    np.add.at(counts, answers.prompt, np.isclose(answers.weights, 1))
    mark[cells.codes] = marks
    enough = counts.sum(axis=1) > 1
    return counts[enough], mark[enough]


def _against(
    yardstick: Yardstick, counts: Codes, marks: Codes, question: str, level: float
) -> Iterator[tuple[str, Estimate, Codes]]:
    """The figures that need a reference, each with the counts that it rests on."""
    width = max(len(mark.shares) for mark in yardstick.benchmarks) + 1
    reference = np.array([np.pad(m.shares, (0, width - len(m.shares))) for m in yardstick.benchmarks])[marks]
    columns = np.array([mark.categories.columns for mark in yardstick.benchmarks])[marks]
    folded = np.zeros(reference.shape, np.intp)
    np.add.at(folded, (np.arange(len(counts))[:, None], columns), counts)
    yield "kl_divergence", quoted.kl_divergence(folded, reference, level=level), folded
    leaning = ~np.isclose(reference[:, 0], 0.5)
    if question == "gender" and leaning.any() and not folded[:, 2:].any():
        amplified = quoted.amplification(folded[leaning, :2], reference[leaning, :2], level=level)
        yield "amplification", amplified, folded[leaning]


def _size(counts: Codes) -> str:
    """What another study must share for its figure to compare."""
    return f"{len(counts):,} prompt{'s' * (len(counts) > 1)}, {counts.sum(axis=1).mean():,.0f} clear answers on average"
