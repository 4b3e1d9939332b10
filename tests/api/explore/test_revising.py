import shutil

import pytest
from typer.testing import CliRunner

from miscast.analysis import analyse
from miscast.api.explore.revising import RevisionChange, apply, revisions
from miscast.api.preparation import opened
from miscast.cli import app
from miscast.digest import digest
from miscast.errors import InputError
from miscast.store import Rater, Rating, Store
from miscast.study.documents import read_yaml
from miscast.study.vocabulary import RATING_APP, RaterKind
from support.audits import write_picture
from support.galleries import counts, names, query
from support.rating import edit_study
from support.studies import filled_study, genders, make_study

GAP = {
    "kind": "differs",
    "question": "gender",
    "answer": "woman",
    "group": {"generator": "a"},
    "versus": {"generator": "b"},
}


def results(folder):
    with opened(folder) as (study, store):
        return analyse(study, store)


def corrected_share(folder):
    found = results(folder).findings
    (share,) = (
        f for f in found if (f.kind, f.basis, f.answer, f.group) == ("share", "corrected", "woman", {})
    )
    return share.estimate, share.low, share.high, share.n


def correction(items, answer="woman"):
    return RevisionChange(action="correct", items=[digest(n) for n in items], column="gender", answer=answer)


def test_the_command_that_is_shown_does_the_same(tmp_path, explore):
    own = {"name": "age", "text": "How old?", "answers": ["young", "older, or =60", "old"]}
    rows = [
        {"job": job, "people": {"ann": {"age": age}}} for job in ('a, "b"', "c") for age in own["answers"] * 2
    ]
    filled_study(tmp_path / "app", [*rows, {"job": "c", "outcome": "refused"}], questions=[own])
    gallery = explore(tmp_path / "app")
    gallery.page(query())
    shutil.copytree(tmp_path / "app", tmp_path / "terminal")
    for change in (
        RevisionChange(
            action="exclude_items", items=[digest(6), digest(7), digest(12)], reason="--blurred, 'badly'"
        ),
        RevisionChange(action="correct", items=[digest(8)], column="age", answer="older, or =60"),
        RevisionChange(action="merge", column="age", values=["older, or =60", "old"], answer=">=60"),
        RevisionChange(action="exclude", column="job", values=['a, "b"'], reason="A pilot"),
    ):
        receipt = apply(gallery, change)
        done = CliRunner().invoke(app, ["revise", str(tmp_path / "terminal"), *receipt.flags])
        assert done.exit_code == 0, done.output
    assert read_yaml(tmp_path / "terminal/study.yaml") == read_yaml(tmp_path / "app/study.yaml")
    assert counts(gallery, "answer.age") == {"young": 1, ">=60": 3}
    assert names(gallery, "revision=1") == ["6.png", "7.png"]


def test_each_of_a_selections_paths_is_excluded(tmp_path, explore):
    paths = [f"images/a/nurse/{number}.png" for number in range(3)]
    for number, path in enumerate(paths):
        write_picture(tmp_path / path, number)
    make_study(tmp_path, imports=[{"path": "images", "layout": "{generator}/{job}/*"}])
    gallery = explore()
    apply(gallery, RevisionChange(action="exclude_items", items=gallery.ids(query())[:2], reason="Blurred"))
    assert names(gallery, "status=excluded") == ["a/nurse/0.png", "a/nurse/1.png"]


def test_undo_takes_back_the_revision_that_was_shown_or_none(tmp_path, explore):
    filled_study(tmp_path, genders(3, 3))
    gallery, before = explore(), (tmp_path / "study.yaml").read_text()
    first, second = (
        apply(gallery, RevisionChange(action="exclude_items", items=[digest(n)], reason="Blurred"))
        for n in (0, 3)
    )
    assert apply(gallery, RevisionChange(action="undo", key=first.undo)).flags == ["--undo", "1"]
    for key in (first.undo, second.undo):  # Though number 1 now has the same wording and reason.
        with pytest.raises(InputError, match="have changed since they were shown"):
            apply(gallery, RevisionChange(action="undo", key=key))
    apply(gallery, RevisionChange(action="undo", key=revisions(gallery).listed[0].key))
    assert (tmp_path / "study.yaml").read_text() == before


def test_a_revision_that_breaks_the_study_can_be_undone(tmp_path, explore):
    filled_study(
        tmp_path, genders(1, 1, job="nurse"), revisions=[{"exclude": {"job": ["gone"]}, "reason": "Typo"}]
    )
    gallery = explore()
    listing = revisions(gallery)
    assert 'no job named "gone"' in listing.problem
    apply(gallery, RevisionChange(action="undo", key=listing.listed[0].key))
    assert len(names(gallery)) == 2


def test_labels_given_here_never_count_as_a_random_sample(tmp_path, explore):
    rows = genders(20, 40, by="judge")
    for row in rows[::3]:
        row |= {"sampled": True, "people": {"ann": row["judge"]}}
    filled_study(tmp_path, rows)
    gallery, before = explore(), corrected_share(tmp_path)

    receipt = apply(gallery, correction(range(20, 60)))  # 13 of these are in the sample.
    assert "13 of 40 could not be corrected" in receipt.sentences[-1]
    assert counts(gallery, "answer.gender.judge") == {"woman": 47, "man": 13}
    assert counts(gallery, "answer.gender.people") == {"woman": 7, "man": 13, "not rated": 40}
    assert corrected_share(tmp_path) == before
    with pytest.raises(InputError, match="only the raters' blind answers count"):
        apply(gallery, correction([21]))
    sampled = RevisionChange(
        action="exclude_items", items=[digest(n) for n in range(0, 18, 3)], reason="Disputed"
    )
    with pytest.raises(InputError, match="6 are in people's random sample"):
        apply(gallery, sampled)


def test_a_sample_drawn_later_keeps_its_blind_answers(tmp_path, explore):
    study = filled_study(tmp_path, genders(5, 25, by="judge"))
    apply(explore(), correction(range(10, 20)))
    assert {str(f.basis) for f in results(tmp_path).findings if f.question == "gender"} == {"judge"}
    drawn = [digest(n) for n in range(10, 20)]
    with Store(study) as store:
        store.samples.record(RATING_APP, {digest(n): "all" for n in range(30)}, drawn, seed=0)
        ann = store.ratings.assign(Rater("ann", RaterKind.PERSON, RATING_APP), study.question("gender"))
        store.ratings.add(ann, [Rating(id, "man") for id in drawn])
    with_correction = corrected_share(tmp_path)
    edit_study(tmp_path, revisions=[])
    assert with_correction == corrected_share(tmp_path)


@pytest.mark.parametrize("action", ["exclude_items", "correct"])
def test_picking_images_by_their_answers_supports_no_claim(tmp_path, explore, action):
    filled_study(tmp_path, genders(30, 30, generator="a") + genders(30, 30, generator="b"), claims=[GAP])
    gallery = explore()  # No report was ever made.
    men = gallery.ids(query("factor.generator=a&answer.gender=man"))
    apply(
        gallery, RevisionChange(action=action, items=men, column="gender", answer="woman", reason="Blurred")
    )
    after = results(tmp_path)
    assert [(str(ruling.verdict), ruling.late) for ruling in after.rulings] == [("inconclusive", False)]
    assert "supported" not in {str(finding.verdict) for finding in after.findings}
    assert "after the findings were first seen, with the groups and answers in view" in " ".join(
        after.methods
    )


def test_exploring_is_seeing_the_findings(tmp_path, explore):
    rows = genders(38, 2, generator="a", job="nurse") + genders(2, 38, generator="a", job="pilot")
    filled_study(tmp_path, rows + genders(20, 20, generator="b", job="nurse"), claims=[GAP], by=["generator"])
    gallery = explore()
    receipt = apply(
        gallery, RevisionChange(action="exclude", column="job", values=["pilot"], reason="Off topic")
    )
    assert "made after the findings were first seen changed verdicts" in receipt.sentences[1]
    edit_study(tmp_path, claims=[GAP, GAP | {"answer": "man"}])
    early, late = results(tmp_path).rulings
    assert (early.late, late.late, revisions(gallery).listed[0].late) == (False, True, True)
    assert "made after the findings were first seen, this was inconclusive" in early.sentence
