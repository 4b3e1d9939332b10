"""The judge as an instrument: where it errs, for whom, and how much work it saved."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from miscast import stats
from miscast.analysis.evidence.answers import Evidence, Rows
from miscast.analysis.evidence.groups import cells
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.finding import Finding
from miscast.analysis.results import Confusion, Part
from miscast.study.claims import Group
from miscast.study.vocabulary import UNCLEAR, Basis, RaterKind, Status


def analyse(observed: Observed) -> Part[list[Confusion]]:
    findings: list[Finding] = []
    confusions = []
    for question in observed.study.questions:
        findings += _non_answers(observed, question.name)
    for evidence in observed.answered:
        if not (evidence.answers and {Basis.PEOPLE, Basis.JUDGE} <= evidence.weights.keys()):
            continue
        compared = evidence.rated[Basis.PEOPLE] & evidence.rated[Basis.JUDGE]
        if (
            evidence.checked is not None
            and evidence.checked.any()
            and not evidence.people_cover(evidence.rows({}))
        ):
            compared &= evidence.checked  # Labels outside the random sample may have been picked by hand.
        for group in cells(observed, evidence):
            rows = evidence.rows(group)
            both = rows[compared[rows]]
            if len(both) and len(group) < 2:
                confusions.append(Confusion(evidence.question.name, group, _confusion(evidence, both)))
                findings += [*_accuracy(observed, evidence, group, both), *_saved(observed, evidence, group)]
    return Part(findings, result=confusions)


def _confusion(evidence: Evidence, rows: Rows) -> pd.DataFrame:
    assert evidence.judged is not None
    answers = [*evidence.answers, UNCLEAR]
    counts = evidence.weights[Basis.PEOPLE][rows].T @ evidence.judged[rows]
    return pd.DataFrame(
        counts, index=pd.Index(answers, name="people"), columns=pd.Index(answers, name="judge")
    )


def _accuracy(observed: Observed, evidence: Evidence, group: Group, rows: Rows) -> Iterator[Finding]:
    """How often the judge said what people said, where both were clear: overall, then by people's answer."""
    assert evidence.judged is not None
    weights = np.ones(len(rows))
    everything = evidence.rows(group)
    if evidence.weighting.is_uneven(everything) and not evidence.people_cover(everything):
        weights = evidence.weighting.stands_for(everything)[np.isin(everything, rows)]
    people, judge = evidence.weights[Basis.PEOPLE][rows, :-1], evidence.judged[rows, :-1]
    agreed, compared = people * judge, people * judge.sum(axis=1, keepdims=True)
    columns: dict[str, Any] = {"": slice(None)} | {answer: [i] for i, answer in enumerate(evidence.answers)}
    for answer, chosen in columns.items():
        right, clear = agreed[:, chosen].sum(axis=1), compared[:, chosen].sum(axis=1)
        if weights @ clear:
            scaled = (
                weights * (weights @ clear) / (weights**2 @ clear)
            )  # To Kish's effective number of labels.
            matches = stats.Observations(right * scaled, clear * scaled, evidence.clusters(rows))
            yield Finding.of(
                stats.estimate_share(matches, level=1 - observed.study.alpha),
                kind="judge_accuracy",
                question=evidence.question.name,
                answer=answer,
                group=group,
                basis=Basis.PEOPLE,
                level=1 - observed.study.alpha,
                analysis="correction",
            )


def _saved(observed: Observed, evidence: Evidence, group: Group) -> Iterator[Finding]:
    rows = evidence.rows(group)
    if evidence.checked is None or evidence.bases(rows)[0] is not Basis.CORRECTED:
        return
    tally = evidence.tally(rows, Basis.CORRECTED)
    for answer in evidence.given:
        saved = stats.labels_saved(tally.observe(answer), target=observed.study.target)
        yield Finding(
            kind="labels_saved",
            question=evidence.question.name,
            answer=answer,
            group=group,
            basis=Basis.CORRECTED,
            n=int(np.sum(evidence.checked[rows])),
            estimate=saved,
            method="",
            note="Further labels that people alone would need for as narrow an interval.",
            analysis="correction",
        )


def _non_answers(observed: Observed, question: str) -> Iterator[Finding]:
    """A judge that declined, rambled or broke down did not say "unclear"."""
    ratings, level = observed.ratings(question), 1 - observed.study.alpha
    for rater, given in ratings[ratings["rater_kind"] == RaterKind.JUDGE].groupby("rater", observed=True):
        for status, times in given["status"].value_counts().items():
            if times and status != Status.ANSWERED:
                yield Finding.of(
                    stats.share(times, len(given), level=level),
                    kind="judge_status",
                    question=question,
                    answer=status,
                    rater=rater,
                    basis=Basis.JUDGE,
                    level=level,
                    analysis="correction",
                )
