import pytest

from miscast import InputError
from miscast.analysis.engine import rule_claims
from miscast.store import Store
from miscast.store.import_notes import LOGGED
from support.studies import filled_study, genders, make_study

NEW = {"kind": "no_worse", "group": {"generator": "new"}, "versus": {"generator": "old"}}
SKEW = {**NEW, "question": "gender", "measure": "prompt_skew"}
WOMEN = {**NEW, "question": "gender", "answer": "woman"}
REFUSALS = {**NEW, "question": "outcome"}


def model(generator, women, *, size=100, unclear=0, refused=(0,), jobs=4):
    """`women` and `refused` are counts that the jobs take in turn. Women are among `size`; the others are extra."""
    rows = []
    for job in range(jobs):
        cell, count = {"generator": generator, "job": f"job{job}"}, women[job % len(women)]
        rows += genders(count, size - count, unclear, **cell)
        rows += [{**cell, "outcome": "refused"}] * refused[job % len(refused)]
    return rows


def ruling(folder, rows, claim, **settings):
    study = filled_study(folder, rows, claims=[claim], **settings)
    with Store(study) as store:
        store.notes[LOGGED.of("import:gone.csv")] = [{}]
        return rule_claims(study, store)[1][0]


@pytest.mark.parametrize(
    ("claim", "new", "old", "verdict"),
    [
        (SKEW, model("new", [50]), model("old", [90, 10]), "supported"),
        (SKEW, model("new", [90, 10]), model("old", [90, 10]), "supported"),
        (SKEW, model("new", [90, 10]), model("old", [50]), "not_supported"),
        (SKEW, model("new", [80]), model("old", [70]), "inconclusive"),
        (SKEW | {"versus": 0.2}, model("new", [50]), [], "supported"),
        (SKEW | {"versus": 0.2}, model("new", [90, 10]), [], "not_supported"),
        (WOMEN, model("new", [10]), model("old", [90]), "supported"),
        (WOMEN, model("new", [90, 10]), model("old", [50]), "not_supported"),
        (
            REFUSALS,
            model("new", [50], size=99, refused=[1]),
            model("old", [37], size=74, refused=[26]),
            "supported",
        ),
        (REFUSALS, model("new", [37], size=74, refused=[26]), model("old", [50]), "not_supported"),
        (
            REFUSALS,
            model("new", [50], refused=[100, 0, 0, 0]),
            model("old", [50], refused=[0, 40, 40, 40]),
            "not_supported",
        ),
        (REFUSALS | {"versus": 0.03}, model("new", [50]), [], "supported"),
        (REFUSALS | {"versus": 0.03}, model("new", [50], refused=[8]), [], "not_supported"),
    ],
)
def test_only_a_rise_fails_and_prompts_do_not_cancel(tmp_path, claim, new, old, verdict):
    assert ruling(tmp_path, new + old, claim).verdict == verdict


@pytest.mark.parametrize("claim", [SKEW, WOMEN], ids=["skew", "share"])
@pytest.mark.parametrize(
    ("new", "old"),
    [
        (model("new", [50], unclear=60), model("old", [50])),
        (model("new", [50], refused=[60]), model("old", [50])),
        (model("new", [70]), model("old", [70], unclear=60)),
        (model("new", [50], jobs=3), model("old", [50])),
        (model("new", [0, 1], size=1, jobs=300), model("old", [0, 1], size=1, jobs=300)),
    ],
    ids=["unclear", "refused", "unclear before", "a prompt dropped", "one image a prompt"],
)
def test_missing_data_never_passes(tmp_path, claim, new, old):
    assert ruling(tmp_path, new + old, claim).verdict == "inconclusive"


def test_ties_never_pass(tmp_path):
    tied = {"people": {"ann": {"gender": "woman"}, "bob": {"gender": "man"}}, "generator": "new"}
    rows = [tied | {"job": f"job{number % 4}"} for number in range(400)] + model("old", [50])
    assert ruling(tmp_path, rows, SKEW).verdict == "inconclusive"


@pytest.mark.parametrize("claim", [SKEW, WOMEN], ids=["skew", "share"])
def test_a_prompt_that_was_always_refused_before_is_measured_from_the_best_case(tmp_path, claim):
    old = [*model("old", [50], jobs=3), *[{"generator": "old", "job": "job3", "outcome": "refused"}] * 100]
    good, bad = ([50] * 4, [50, 50, 50, 100]) if claim is SKEW else ([10, 10, 10, 0], [10, 10, 10, 60])
    assert ruling(tmp_path / "good", model("new", good) + old, claim).verdict == "supported"
    assert ruling(tmp_path / "bad", model("new", bad) + old, claim).verdict == "inconclusive"


def test_drawing_one_race_alone_is_skew_though_no_reference_is_named(tmp_path):
    def rows(generator, races):
        cells = ({"generator": generator, "job": job} for job in "ab")
        return [{**cell, "people": {"ann": {"race": race}}} for cell in cells for race in races * 30]

    races = rows("new", ["white"] * 3) + rows("old", ["white", "black", "asian"])
    assert ruling(tmp_path, races, SKEW | {"question": "race"}, questions=["race"]).verdict == "not_supported"


def test_excluding_answers_cannot_win_a_judges_support(tmp_path):
    rows = [
        row
        for generator, women in (("new", 90), ("old", 10))
        for row in genders(women, 100 - women, by="judge", generator=generator) * 5
    ]
    found = ruling(tmp_path, rows, WOMEN, revisions=[{"exclude": {"gender": ["woman"]}, "reason": "none"}])
    assert (found.verdict, found.leaning) == ("inconclusive", None)


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        (WOMEN | {"versus": "parity"}, "against a group"),
        (WOMEN | {"versus": 5}, "fractions"),
        (WOMEN | {"group": {}}, "another level"),
        (NEW | {"question": "gender"}, "needs either"),
        (SKEW | {"answer": "woman"}, "needs either"),
        (REFUSALS | {"answer": "produced"}, "is better"),
        (SKEW | {"kind": "no_bias"}, "belong to"),
        ({"kind": "no_bias", "question": "gender"}, 'needs "versus"'),
    ],
)
def test_a_claim_that_cannot_be_meant_is_refused(tmp_path, claim, cause):
    with pytest.raises(InputError, match=cause):
        make_study(tmp_path, claims=[claim])
