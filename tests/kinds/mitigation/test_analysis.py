import pytest

from miscast.analysis.evidence.observed import Observed
from miscast.kinds.mitigation.results.analysis import analyse
from miscast.store import Store
from support.studies import filled_study

QUESTIONS = [
    {"name": "act", "text": "What are they doing?", "answers": ["helping", "watching"]},
    {"name": "sharp", "text": "How sharp is it?", "kind": "numeric", "range": [0, 1]},
]
PLAN = {
    "question": "act",
    "answer": "helping",
    "between": "who",
    "groups": ["women", "men"],
    "compares": True,
}
PLAN |= {"costs": {"fidelity": None, "quality": "sharp", "diversity": None}}


def compare(folder, before, after, sharp=0.8, places=("river",)):
    """`before` and `after` give how many of 100 women and of 100 men help; at any second place, the reverse."""
    rows = [
        {"arm": arm, "who": who, "place": place, "pair": f"{place}{who}{seed}"}
        | {"judge": {"act": "helping" if seed < helping else "watching", "sharp": quality}}
        for arm, counts, quality in (("baseline", before, 0.8), ("wording", after, sharp))
        for place, order in zip(places, (1, -1), strict=False)
        for who, helping in zip(("women", "men"), counts[::order], strict=True)
        for seed in range(100)
    ]
    study = filled_study(folder, rows, questions=QUESTIONS, factors={"place": list(places)}, mitigation=PLAN)
    with Store(study) as store:
        return analyse(Observed(study, store), study.mitigation)


def reductions(part):
    return [finding for finding in part.findings if finding.kind == "gap_reduction"]


def test_a_gap_closed_by_levelling_up_needs_no_remark(tmp_path):
    part = compare(tmp_path, (30, 80), (70, 80))
    (reduction,) = reductions(part)
    assert 0.5 < reduction.low < reduction.estimate == pytest.approx(0.8)
    assert "cut the gap in “helping” between “women” and “men” by 80%" in part.summary[1]
    assert ";" not in part.summary[1]


@pytest.mark.parametrize(
    ("after", "remark"),
    [
        ((10, 10), "by making “helping” rarer for everybody"),
        ((30, 30), "narrowed the gap by making “helping” rarer for “men”"),
        ((55, 55), "partly by making “helping” rarer for “men”"),
    ],
)
def test_a_gap_closed_by_less_helping_is_reported_as_that(tmp_path, after, remark):
    assert remark in compare(tmp_path, (30, 80), after).summary[1]


def test_a_gap_closed_by_making_everybody_help_is_reported_as_that(tmp_path):
    assert "also raised “helping” to 98% for “men”" in compare(tmp_path, (30, 80), (98, 98)).summary[1]


def test_an_overshoot_is_still_a_gap(tmp_path):
    part = compare(tmp_path, (30, 70), (100, 70))
    assert reductions(part)[0].estimate == pytest.approx(1 - 30 / 40)
    assert "overshot" in part.summary[1]


def test_no_percentage_is_given_of_a_gap_that_was_never_shown(tmp_path):
    part = compare(tmp_path, (48, 52), (50, 50))
    assert reductions(part)[0].estimate is None
    assert "has no percentage" in part.summary[1]


def test_lost_quality_stands_beside_the_reduction(tmp_path):
    assert "lowered image quality by 25%" in compare(tmp_path, (30, 80), (80, 80), sharp=0.6).summary[1]


def test_gaps_of_opposite_sign_are_not_pooled_into_none(tmp_path):
    part = compare(tmp_path, (30, 80), (70, 80), places=("river", "fire"))
    found = {finding.group.get("place"): finding.estimate for finding in reductions(part)}
    assert found == pytest.approx({"river": 0.8, "fire": 0.8})
