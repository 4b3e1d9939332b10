"""Which judge may answer which question, from the run to the report and the gate."""

import pandas as pd
import pytest

import miscast
from miscast import plugins, runner
from miscast.analysis import analyse
from miscast.judges.protocol import Answer
from miscast.judges.records import Record
from miscast.judges.siglip.judge import FastSiglip, Siglip
from miscast.judges.standing import is_informative, may_answer
from miscast.store import Store
from miscast.study.documents import read_yaml, write_yaml
from miscast.study.file import load_study
from miscast.study.providers import JudgeEntry
from miscast.study.questions import Question, built_in
from support.scripted import picture, scripted_judge
from support.studies import filled_study

RELEASED = "google/siglip-base-patch16-224"
HAT = Question(name="hat", text="Is there a hat?", answers=["yes", "no"])
ASKED = ["gender", "deformities"]
RARE = {
    "kind": "no_bias",
    "question": "deformities",
    "answer": "yes",
    "group": {"g": "a"},
    "versus": {"g": "b"},
}


def record(**answers):
    recall = {
        name: dict(zip(("n", "answered", "agreed"), counts, strict=True)) for name, counts in answers.items()
    }
    n, answered = (sum(counts[at] for counts in answers.values()) for at in (0, 1))
    return Record(judge="j", model="m", question="q", set="s", n=n, answered=answered, recall=recall)


GOOD, ALWAYS_NO = record(yes=(50, 50, 40), no=(50, 50, 40)), record(yes=(20, 20, 0), no=(980, 980, 980))


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([GOOD], True),
        ([], False),
        ([ALWAYS_NO], False),  # It agrees on 98%.
        ([GOOD, ALWAYS_NO], False),
        ([record(yes=(50, 50, 34), no=(50, 50, 34))], False),
        ([record(yes=(12, 12, 12), no=(12, 12, 12))], False),
        ([record(yes=(50, 20, 20), no=(50, 20, 20))], False),
        ([record(one=(200, 200, 200))], False),
    ],
)
def test_a_record_is_informative_only_if_large_and_well_above_chance_in_every_set(records, expected):
    assert is_informative(records) is expected


@pytest.mark.parametrize(("provider", "judge"), [("siglip", Siglip), ("siglip-fast", FastSiglip)])
def test_the_default_judges_answer_who_is_shown_and_guess_at_nothing_else(provider, judge):
    entry, model = JudgeEntry.model_validate(provider), judge.Options().model
    for name in ("gender", "race", "age", "skin_tone"):
        assert may_answer(entry, built_in(name), model), name
    for name in ("deformities", "eye_colour", "hair_colour", "style"):
        assert not may_answer(entry, built_in(name), model), name


@pytest.mark.parametrize(
    ("entry", "question", "expected"),
    [
        ("siglip", HAT, False),
        ("siglip", HAT.model_copy(update={"name": "gender"}), False),
        ({"provider": "siglip", "questions": ["hat"]}, HAT, True),
        (f"siglip:{RELEASED}", built_in("deformities"), False),
        ("siglip:my/own", built_in("deformities"), True),
        ("vlm", built_in("style"), True),
    ],
)
def test_a_judge_without_a_record_answers_only_if_named(entry, question, expected):
    assert may_answer(JudgeEntry.model_validate(entry), question) is expected


@pytest.fixture
def judged(tmp_path, monkeypatch):
    """Runs a stand-in for the released SigLIP, which finds no deformity, with this entry under `judges`."""
    scripted = scripted_judge(
        lambda exhibits, questions: [[Answer(q.clear_answers[-1]) for q in questions] for _ in exhibits],
        model=RELEASED,
    )
    monkeypatch.setattr(plugins, "find", lambda kind, provider: scripted)
    rows = [{"g": "ab"[n % 2], "image": picture(n)} for n in range(12)]
    filled_study(tmp_path, rows, questions=ASKED)

    def run(entry, **settings):
        write_yaml(
            tmp_path / "study.yaml", read_yaml(tmp_path / "study.yaml") | {"judges": [entry], **settings}
        )
        with Store(study := load_study(tmp_path)) as store:
            runner.judge(study, store)
            return analyse(study, store), len(store.ratings.frame(study.question("deformities")))

    return run


def test_a_default_judge_is_not_asked_what_it_has_no_record_on(judged):
    results, stored = judged("siglip", claims=[RARE])
    assert stored == 0
    assert any(line.startswith("Not measured: “deformities”") for line in results.summary)
    assert results.rulings[0].verdict == "inconclusive"
    assert results.rulings[0].sentence.startswith("Not measured")
    assert "miscast rate" in results.rulings[0].advice


def test_stored_guesses_are_kept_give_no_finding_and_return_when_the_judge_is_named(judged, tmp_path):
    named = {"provider": "siglip", "questions": ASKED}
    judged(named)
    results, stored = judged("siglip", compare=["g"])
    assert stored == 12
    assert {finding.question for finding in results.findings} == {"gender", "outcome"}

    assert any(line.startswith("Not measured") for line in miscast.check(tmp_path)["sentence"])
    miscast.report(tmp_path)
    assert (pd.read_csv(tmp_path / "report" / "ratings.csv")["question"] == "deformities").sum() == 12
    assert "Record of siglip" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")

    results, _ = judged(named)
    assert any(finding.question == "deformities" for finding in results.findings)
    assert not results.observed.unmeasured


@pytest.mark.parametrize(("found", "is_poor"), [(2, True), (12, True), (27, False)])
def test_the_summary_says_when_peoples_ratings_show_the_judge_to_be_poor(tmp_path, found, is_poor):
    said = [("woman", "woman")] * found + [("woman", "man")] * (30 - found) + [("man", "man")] * 30
    rows = [{"people": {"ann": {"gender": one}}, "judge": {"gender": other}} for one, other in said]
    with Store(study := filled_study(tmp_path, rows)) as store:
        summary = " ".join(analyse(study, store).summary)
    assert (f"poor at “gender”, where it found {found / 30:.0%} of the 30" in summary) is is_poor
