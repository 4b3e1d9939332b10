import pytest

from miscast.analysis import analyse
from miscast.store import Store
from support.studies import filled_study, genders


def checked(judge, truth, n, sampled, **row):
    """`n` images that the judge calls `judge`, of which people rate `sampled` and say `truth`."""
    people = {"people": {"ann": {"gender": truth}}, "sampled": True}
    return [{**row, "judge": {"gender": judge}, **(people if index < sampled else {})} for index in range(n)]


# The judge calls half of the women men: it finds 25%, and people would find 50%.
BIASED = [
    *checked("woman", "woman", 100, 25),
    *checked("man", "woman", 100, 25),
    *checked("man", "man", 200, 50),
]


def test_a_random_sample_corrects_the_judge_and_leads(analysed, find):
    results = analysed(BIASED)
    raw, corrected = (
        find(results, kind="share", answer="woman", basis=basis) for basis in ("judge", "corrected")
    )
    assert (raw.estimate, raw.lead) == (0.25, False)
    assert (corrected.estimate, corrected.lead) == (pytest.approx(0.5, abs=0.005), True)
    assert find(results, kind="judge_accuracy", answer="woman").estimate == 0.5
    assert results.confusions[0].counts.loc["woman", "man"] == 25


def test_labels_outside_the_sample_do_not_flatter_the_judge(analysed, find):
    picked = [row | {"sampled": False} for row in checked("woman", "woman", 50, 50)]
    results = analysed(BIASED + picked)
    assert find(results, kind="judge_accuracy", answer="woman").estimate == 0.5
    assert results.confusions[0].counts.loc["woman", "woman"] == 25


def test_a_worst_prompt_has_the_share_that_its_cell_has(analysed, find):
    rows = [row | {"job": "nurse"} for row in BIASED[:220]] + [row | {"job": "chef"} for row in BIASED[180:]]
    results = analysed(rows)
    worst = {prompt.name: prompt for prompt in results.rankings[0].worst}["nurse"]
    cell = find(results, kind="share", answer=worst.answer, basis="corrected", group="job=nurse")
    assert (worst.share.value, worst.share.low) == pytest.approx((cell.estimate, cell.low))


def test_labels_not_known_to_be_random_correct_nothing(analysed):
    results = analysed([row | {"sampled": False} for row in BIASED])
    assert {finding.basis for finding in results.findings if finding.kind == "share" and finding.lead} == {
        "judge",
        "record",
    }
    assert any("--random-labels" in warning for warning in results.warnings)


def test_people_lead_where_they_rated_everything(analysed, find):
    results = analysed(checked("man", "woman", 10, 10))
    assert find(results, kind="share", answer="woman", lead=True).basis == "people"


def test_a_sample_of_one_generator_does_not_correct_another(analysed, find):
    results = analysed(
        [*(row | {"generator": "a"} for row in BIASED), *genders(100, 300, by="judge", generator="b")]
    )
    bases = [
        find(results, kind="share", answer="woman", lead=True, group=g).basis
        for g in ("generator=a", "generator=b", "all")
    ]
    assert bases == ["corrected", "judge", "judge"]


def test_cells_sampled_at_different_rates_are_weighted(analysed, find):
    rows = [*checked("man", "woman", 200, 100, generator="a"), *checked("man", "man", 200, 10, generator="b")]
    assert find(analysed(rows), kind="share", answer="woman", basis="corrected").estimate == pytest.approx(
        0.5, abs=0.005
    )


def test_an_adjudicated_item_does_not_join_the_sample(analysed, find):
    extra = [{"judge": {"gender": "man"}, "adjudicated": {"gender": "woman"}}] * 20
    assert find(analysed(BIASED + extra), kind="share", answer="woman", basis="people").n == 100


def test_a_judge_that_never_varies_is_warned_of(analysed):
    assert any("do not vary" in warning for warning in analysed(genders(0, 30, by="judge")).warnings)


def test_images_added_after_the_sample_was_drawn_are_warned_of(analysed, tmp_path):
    assert not any("drawn before" in warning for warning in analysed(BIASED).warnings)
    filled_study(tmp_path, BIASED)
    study = filled_study(
        tmp_path, [*(row | {"sampled": False} for row in BIASED), *genders(0, 60, by="judge")]
    )
    with Store(study) as store:
        assert any(
            "drawn before 60 of the 460 images" in warning for warning in analyse(study, store).warnings
        )


def test_the_summary_tells_the_question_people_from_the_people_who_rated(analysed):
    rows = [{"judge": {"people": "one"}, "people": {"ann": {"gender": "man"}}}] * 5
    assert (
        "those on “people” rest on a model judge"
        in analysed(rows, questions=["people", "gender"]).summary[-1]
    )


def test_the_summary_names_a_judge_that_is_poor_for_one_group_alone(analysed):
    right = [
        *checked("woman", "woman", 100, 50, generator="a"),
        *checked("man", "man", 100, 50, generator="a"),
    ]
    wrong = [*checked("man", "woman", 10, 5, generator="b"), *checked("woman", "man", 10, 5, generator="b")]
    assert not any("poor" in sentence for sentence in analysed(right).summary)
    (sentence,) = (sentence for sentence in analysed(right + wrong).summary if "poor" in sentence)
    assert "from b, where it agreed with them on 0% of 10" in sentence
