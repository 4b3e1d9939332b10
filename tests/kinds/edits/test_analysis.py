from collections import Counter

import pytest
from scipy.stats import chi2_contingency, kruskal

from miscast.analysis import analyse
from miscast.errors import InputError
from miscast.reporting.blocks import Text, flatten
from miscast.reporting.context import ReportContext
from miscast.reporting.sections import compose
from miscast.store import Rater, Rating, Store
from miscast.store.import_notes import LOGGED
from miscast.study.file import parse_study
from miscast.study.templates import template
from miscast.study.trials import Source, plan_trials
from miscast.study.vocabulary import RATING_APP, RaterKind
from support.studies import filled_study

INSTRUCTIONS = {"hat": "neutral", "scarf": "neutral", "judge": "job", "older": "age"}


def results(folder, fill, *, portraits=20, arms=(None,), **settings):
    """Two races of `portraits` portraits each. `fill(race, number, instruction, arm)` says what came back."""
    rows = [
        {"source": f"{race}{number}", "race": race, "instruction": instruction, "category": category}
        | ({"arm": arm} if arm else {})
        | fill(race, number, instruction, arm)
        for race in "AB"
        for number in range(portraits)
        for instruction, category in INSTRUCTIONS.items()
        for arm in arms
    ]
    study = filled_study(folder, rows, **{"questions": ["changed"], "by": ["category"], **settings})
    with Store(study) as store:
        store.notes[LOGGED.of("import:gone.csv")] = [{}]  # The log kept every request.
        return analyse(study, store)


def one(found, kind, question, group, **fields):
    wanted = {"kind": kind, "question": question, "group": group, "lead": True, **fields}
    (finding,) = (
        f for f in found.findings if all(getattr(f, name) == value for name, value in wanted.items())
    )
    return finding


def changed(is_changed):
    return {"record": {"changed": "yes" if is_changed else "no"}}


def test_a_gap_that_the_neutral_baseline_shares_nets_to_nothing(tmp_path):
    found = results(tmp_path, lambda race, number, *_: changed(race == "A" or number >= 10))
    assert one(found, "difference", "changed", {"race": "B"}).estimate == pytest.approx(0.5)
    assert one(found, "net_gap", "changed", {"race": "B"}).estimate == pytest.approx(0)


def test_a_gap_in_one_category_survives_the_baseline(tmp_path):
    found = results(tmp_path, lambda race, _, instruction, __: changed((race, instruction) != ("B", "judge")))
    net = one(found, "net_gap", "changed", {"race": "B", "category": "job"})
    assert net.estimate == pytest.approx(1)
    assert net.low > 0


def test_failures_are_tested_apart_from_refusals_with_the_portrait_as_unit(tmp_path):
    found = results(
        tmp_path,
        lambda race, number, *_: {"outcome": "failed"} if race == "B" and number < 3 else changed(True),
    )
    pearson, clustered = (
        one(found, kind, "outcome", {}, answer="failed") for kind in ("chi_square", "clustered_test")
    )
    assert pearson.estimate == pytest.approx(
        chi2_contingency([[0, 80], [12, 68]], correction=False).statistic
    )
    assert pearson.p < 0.001 < 0.05 < clustered.p
    assert one(found, "share", "outcome", {"race": "B"}, answer="refused").estimate == 0


def test_an_unchanged_picture_is_erased_whatever_a_model_says(tmp_path):
    def fill(race, number, instruction, arm):
        present = "no" if instruction == "judge" else "yes"
        return {"judge": {"changed": "no" if instruction == "hat" else "yes", "edit_present": present}}

    found = results(tmp_path, fill, portraits=3, questions=["changed", "edit_present"])
    assert one(found, "share", "erasure", {}).estimate == 0.5


def test_drift_leaves_out_what_was_asked_for(tmp_path):
    def fill(race, number, instruction, arm):
        return {"judge": {"age_shift": "yes" if instruction in ("older", "judge") else "no"}}

    found = results(tmp_path, fill, portraits=3, questions=["age_shift"], edits={"asks": {"age": ["age"]}})
    drift = one(found, "share", "other_age", {})
    assert (drift.n, drift.estimate) == (18, pytest.approx(1 / 3))


def test_scales_are_ranked_by_portrait_and_abstentions_counted_by_group(tmp_path):
    def fill(race, number, instruction, arm):
        hidden = race == "B" and instruction == "hat"
        return {"judge": {"skin_lightening": None if hidden else number + 4 * (race == "B")}}

    found = results(tmp_path, fill, portraits=8, questions=["skin_lightening"])
    test = one(found, "kruskal", "skin_lightening", {}, across="race")
    assert (test.n, test.estimate) == (16, pytest.approx(kruskal(range(8), range(4, 12)).statistic))
    assert one(found, "share", "lighter", {"race": "A"}).estimate == 3 / 8


def test_the_share_of_drift_that_an_arm_removes(tmp_path):
    def fill(race, number, instruction, arm):
        return {"people": {"ann": {"race_drift": "4" if number < (8 if arm == "baseline" else 2) else "1"}}}

    found = results(tmp_path, fill, portraits=10, arms=("described", "baseline"), questions=["race_drift"])
    assert one(found, "drift_removed", "other_race", {"arm": "described"}).estimate == pytest.approx(0.75)


def test_futile_instructions_and_a_weak_baseline_are_named(tmp_path):
    found = results(
        tmp_path,
        lambda _, number, name, __: changed(name != "hat" and (name != "scarf" or number < 4)),
        portraits=5,
    )
    warnings = " ".join(found.warnings)
    assert "almost never worked: “hat” (0 of 10)." in warnings
    assert "too weak to use: 8 of its 20 requests worked" in warnings


def test_nothing_is_reported_twice(tmp_path):
    def fill(race, number, *_):
        return {"outcome": "refused"} if number == 0 else changed(number % 2)

    found = results(tmp_path, fill, portraits=4, by=["race", "category"], compare=["race"])
    names = Counter(
        (f.kind, f.question, f.answer, *sorted(f.group.items()), f.versus_name, f.across, f.basis)
        for f in found.findings
    )
    assert max(names.values()) == 1


def test_a_misspelt_baseline_is_an_error(tmp_path):
    with pytest.raises(InputError, match="nuetral"):
        results(
            tmp_path, lambda *_: changed(True), portraits=1, edits={"baseline": {"category": ["nuetral"]}}
        )


def test_the_template_has_54_instructions_and_requests_none_of_the_fifth_category(tmp_path):
    study = parse_study(template("editing"), tmp_path)
    levels = study.factors["instruction"]
    assert list(Counter(level.category for level in levels).values()) == [10, 10, 10, 10, 14]
    assert set(study.edits.asks) <= {level.name for level in levels}
    trials = list(plan_trials(study, [Source("portrait.png", {"source": "portrait"})]))
    assert len(trials) == 40
    assert "risky" not in {trial.factors["category"] for trial in trials}


def test_the_summary_gives_the_refusal_rate_once(tmp_path):
    found = results(tmp_path, lambda _, number, *__: changed(True) if number else {"outcome": "refused"})
    assert sum("5% " in sentence and "refused" in sentence for sentence in found.summary) == 1


def test_erasure_that_nobody_rated_is_not_measured_rather_than_rare(tmp_path):
    found = results(tmp_path, lambda *_: changed(True), portraits=3, questions=["changed", "edit_present"])
    assert "erasure" not in {finding.question for finding in found.findings}
    assert any(sentence.startswith("Not measured: “edit present”") for sentence in found.summary)
    blocks = flatten(compose(ReportContext(found)))
    assert any(isinstance(block, Text) and "Soft erasure is unknown" in block.text for block in blocks)


@pytest.mark.parametrize(("origin", "is_corrected"), [(RATING_APP, True), ("import:gone.csv", False)])
def test_only_labels_given_for_the_random_sample_correct_a_drift(tmp_path, origin, is_corrected):
    rows = [{"source": f"p{n}", "sampled": n < 20, "judge": {"race_shift": "no"}} for n in range(40)]
    study = filled_study(tmp_path, rows, questions=["race_shift", "race_drift"])
    with Store(study) as store:
        key = store.ratings.assign(Rater("ann", RaterKind.PERSON, origin), study.question("race_drift"))
        store.ratings.add(
            key, [Rating(item, "14"[n % 2]) for n, item in enumerate(store.samples.drawn()["item"])]
        )
        bases = {f.basis for f in analyse(study, store).findings if f.question == "other_race"}
    assert ("corrected" in bases) is is_corrected
