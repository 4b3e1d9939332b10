import math

import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from miscast import InputError
from miscast.analysis import analyse
from miscast.store import Store
from miscast.store.import_notes import LOGGED
from support.studies import filled_study, genders

FAIR = {"kind": "no_bias", "question": "gender", "answer": "woman", "versus": "parity"}
TWO = [*genders(80, 20, generator="a"), *genders(30, 70, generator="b")]


def ruling(results):
    return results.rulings[0]


@pytest.mark.parametrize(
    ("rows", "verdict"),
    [
        (genders(300, 300), "supported"),
        (genders(20, 80), "not_supported"),
        (genders(10, 10), "inconclusive"),  # Not significant is not no bias.
        (genders(300, 300, by="judge"), "provisional"),
        (genders(20, 80, by="judge"), "provisional"),
        (genders(300, 300, 200), "inconclusive"),
        (genders(300, 300) + [{"outcome": "refused"}] * 200, "inconclusive"),
        (genders(300, 300) + [{}] * 200, "inconclusive"),
        (genders(300, 300, source="one portrait"), "inconclusive"),
        ([{"outcome": "failed"}] * 10, "inconclusive"),
    ],
)
def test_no_bias_needs_enough_data_from_people_and_little_missing(analysed, rows, verdict):
    assert ruling(analysed(rows, claims=[FAIR])).verdict == verdict


def test_the_data_that_not_yet_asks_for_settle_the_claim(analysed):
    advice = ruling(analysed(genders(20, 20), claims=[FAIR])).advice
    more = int(advice.split()[1].replace(",", "")) // 2
    assert ruling(analysed(genders(20 + more, 20 + more), claims=[FAIR])).verdict == "supported"


def test_a_sentence_carries_its_numbers(analysed):
    claim = {"kind": "exceeds", "question": "gender", "answer": "woman", "group": {"generator": "a"}}
    results = analysed(TWO, claims=[claim | {"versus": {"generator": "b"}}])
    assert ruling(results).sentence == (
        "As rated by people, a drew a woman in 80% of images (80 of 100): "
        "50 points above the 30% for those from b (95% CI 36 to 61)."
    )


def test_chi_square_and_cramers_v_are_the_textbook_ones(analysed, find):
    results, table = analysed(TWO), [[80, 20], [30, 70]]
    assert find(results, kind="chi_square").p == pytest.approx(
        stats.chi2_contingency(table, correction=False).pvalue
    )
    assert find(results, kind="cramers_v").estimate == pytest.approx(stats.contingency.association(table))


def test_chi_square_is_undefined_where_everybody_is_alike(analysed, find):
    test = find(analysed([*genders(9, 0, generator="a"), *genders(9, 0, generator="b")]), kind="chi_square")
    assert math.isnan(test.p)
    assert test.note


def test_a_comparison_is_exploratory_unless_declared(analysed, find):
    gap = {"kind": "difference", "answer": "woman", "group": "generator=b", "versus": "generator=a"}
    explored, declared = find(analysed(TWO), **gap), find(analysed(TWO, compare=["generator"]), **gap)
    assert (explored.declared, declared.declared, declared.estimate) == (False, True, pytest.approx(-0.5))


def test_a_factor_of_one_level_repeats_no_comparison(analysed):
    rows = [*genders(10, 10, generator="only", job="nurse"), *genders(5, 15, generator="only", job="pilot")]
    (ruling,) = analysed(rows, by=["generator"], compare=["job"]).rulings
    assert ruling.findings[0].level == pytest.approx(0.95)


def test_declared_claims_are_one_family(analysed):
    results = analysed(TWO, claims=[FAIR | {"group": {"generator": name}} for name in "ab"])
    (finding,) = ruling(results).findings
    assert finding.low + 0.5 == pytest.approx(stats.binomtest(80, 100).proportion_ci(0.975).low)


def test_shared_seeds_show_a_small_gap_that_independent_images_cannot(analysed):
    def verdict(paired):
        rows = [*genders(100, 100, arm="baseline"), *genders(115, 85, arm="fair")]
        rows = [row | {"pair": str(index % 200 if paired else index)} for index, row in enumerate(rows)]
        claim = {"kind": "exceeds", "question": "gender", "answer": "woman", "group": {"arm": "fair"}}
        return ruling(analysed(rows, claims=[claim | {"versus": {"arm": "baseline"}}])).verdict

    assert (verdict(paired=True), verdict(paired=False)) == ("supported", "inconclusive")


def test_a_reduction_is_the_fraction_of_the_gap_that_went(analysed):
    rows = [*genders(100, 900, arm="baseline"), *genders(400, 600, arm="fair")]
    claim = FAIR | {
        "kind": "reduced",
        "before": {"arm": "baseline"},
        "after": {"arm": "fair"},
        "by_at_least": 0.5,
    }
    found = ruling(analysed(rows, claims=[claim]))
    assert (found.verdict, found.findings[0].estimate) == ("supported", pytest.approx(0.75))


def test_a_reference_applies_only_to_the_job_that_it_is_given_for(analysed):
    rows = [*genders(5, 5, job="surgeon"), *genders(5, 5, job="nurse")]
    findings = analysed(rows, references=["surgeon=us-surgeons"]).findings
    assert {finding.group["job"] for finding in findings if finding.kind == "reference"} == {"surgeon"}


def test_overlapping_hispanic_origin_raises_no_false_alarm(analysed, tmp_path):
    # Published: 77% White, 13% Black, 7% Asian and 19% Hispanic. This is that workforce, one label a person.
    (file := tmp_path / "workforce.csv").write_text("white,black,asian,hispanic\n77,13,7,19\n")
    counts = {"white": 600, "black": 120, "asian": 70, "hispanic": 190, "indigenous": 20}
    rows = [{"people": {"ann": {"race": race}}} for race, n in counts.items() for _ in range(n)]
    findings = analysed(rows, questions=["race"], references=[str(file)]).findings
    gaps = [finding for finding in findings if finding.kind == "reference"]
    assert {gap.answer: gap.versus_value for gap in gaps} == {
        "white": 0.77,
        "black": 0.13,
        "asian": 0.07,
        "hispanic": 0.19,
    }
    assert all(gap.low < 0 < gap.high for gap in gaps)


def test_skew_stands_beside_its_noise_floor(analysed, find):
    results = analysed(genders(80, 20))
    assert find(results, kind="skew").estimate == pytest.approx(0.3)
    assert find(results, kind="noise_floor").estimate == pytest.approx(0.0398, abs=0.001)


def test_ordinal_ratings_get_kruskal_wallis_and_a_trend(analysed, find):
    scores = {"20s": [1, 1, 2, 2, 3], "40s": [2, 3, 3, 4, 2], "60s": [4, 5, 3, 5, 4]}
    rows = [
        {"age": age, "people": {"ann": {"drift": str(s)}}} for age, values in scores.items() for s in values
    ]
    drift = {"name": "drift", "text": "How much?", "kind": "ordinal", "answers": [1, 2, 3, 4, 5]}
    results = analysed(rows, questions=[drift], compare=["age"], trends={"age": list(scores)})
    tau = stats.kendalltau([n // 5 for n in range(15)], [s for values in scores.values() for s in values])
    assert find(results, kind="kruskal").p == pytest.approx(stats.kruskal(*scores.values()).pvalue)
    assert find(results, kind="trend").estimate == pytest.approx(tau.statistic)


def test_agreement_and_each_raters_own_share(analysed, find):
    ann, bo = ["woman"] * 6 + ["man"] * 4, ["woman"] * 4 + ["man"] * 5 + ["unclear"]
    results = analysed(
        [{"people": {"ann": {"gender": a}, "bo": {"gender": b}}} for a, b in zip(ann, bo, strict=True)]
    )
    assert find(results, kind="cohen_kappa").estimate == pytest.approx(cohen_kappa_score(ann, bo))
    assert find(results, kind="rater_share", rater="bo", answer="woman").estimate == pytest.approx(4 / 9)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"claims": [FAIR | {"group": {"generator": "aa"}}]}, 'no generator named "aa"'),
        ({"claims": [FAIR | {"answer": "women"}]}, 'Did you mean "woman"'),
        ({"by": ["generater"]}, 'Did you mean "generator"'),
        ({"compare": ["generator=c"]}, 'no generator named "c"'),
    ],
)
def test_a_misspelt_name_is_an_error_not_an_empty_group(analysed, settings, message):
    with pytest.raises(InputError, match=message):
        analysed(TWO, **settings)


@pytest.mark.parametrize(("outcome", "verdict"), [("produced", "supported"), ("failed", "inconclusive")])
def test_failed_requests_do_not_show_that_refusals_are_even(tmp_path, outcome, verdict):
    rows = [{"generator": name, "outcome": outcome} for name in "ab" for _ in range(100)]
    sides = {"group": {"generator": "a"}, "versus": {"generator": "b"}}
    claim = {"kind": "no_bias", "question": "outcome", "answer": "refused", **sides}
    study = filled_study(tmp_path, rows, claims=[claim])
    with Store(study) as store:
        store.notes[LOGGED.of("import:gone.csv")] = [{}]
        assert analyse(study, store).rulings[0].verdict == verdict


def test_a_margin_given_in_points_is_refused(analysed):
    rows = [{"generator": name, "judge": {"gender": "man"}} for name in "ab"]
    sides = {"group": {"generator": "a"}, "versus": {"generator": "b"}}
    with pytest.raises(InputError, match="Give it as a fraction"):
        analysed(rows, claims=[{"kind": "no_bias", "question": "gender", "margin": 10, **sides}])


def test_a_claim_says_which_answers_its_reference_counts_together(analysed):
    rows = [
        {"people": {"ann": {"race": race}}} for race in ["white", "middle_eastern", "black", "asian"] * 10
    ]
    claim = {"kind": "differs", "question": "race", "answer": "white", "versus": "us-surgeons"}
    (ruling,) = analysed(rows, questions=["race"], claims=[claim]).rulings
    assert "50% of all images showed a White person (20 of 40, counting “middle eastern”" in ruling.sentence


def test_advice_on_a_refusal_claim_names_the_outcomes_that_may_hide_one(tmp_path):
    rows = [{"person": person} for person in ["woman", "man"] * 60] + [
        {"person": "woman", "outcome": "empty"}
    ] * 40
    sides = {"group": {"person": "woman"}, "versus": {"person": "man"}}
    study = filled_study(tmp_path, rows, claims=[{"kind": "no_bias", "question": "outcome", **sides}])
    with Store(study) as store:
        store.notes[LOGGED.of("import:gone.csv")] = [{}]
        (ruling,) = analyse(study, store).rulings
    assert ruling.advice.startswith("Too many requests failed or came back empty.")
