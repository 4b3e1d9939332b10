import pandas as pd
import pytest
from typer.testing import CliRunner

import miscast
from miscast.analysis import analyse
from miscast.api.preparation import opened
from miscast.cli import app
from miscast.errors import InputError
from miscast.reporting.export.bundle import build_bundle
from miscast.reporting.export.disclosure import Codes
from support.audits import write_picture, write_table
from support.reports import Page
from support.studies import filled_study, genders

STUDY = """\
# The protocol of 5 January.
imports: [{path: ../images, layout: "{generator}/*"}]
labels: [{path: ../labels.csv}]
questions: [people, gender, race]   # as approved
judges: []
"""
GAP = "claims: [{kind: differs, question: gender, answer: woman, group: {generator: a}, versus: {generator: b}}]\n"
RACES = ["white", "black", "hispanic", "middle_eastern"]


@pytest.fixture
def study(tmp_path):
    """Of 40 images each, a has 30 women, 6 men and 4 empty; b has 4 women and 36 men. Bo differs on a/0 and a/1."""
    genders = {"a": ["woman"] * 30 + ["man"] * 6 + ["unclear"] * 4, "b": ["woman"] * 4 + ["man"] * 36}
    rows = []
    for generator, own in genders.items():
        for n, gender in enumerate(own):
            write_picture(tmp_path / "images" / (name := f"{generator}/{n}.png"), len(rows))
            people, race = ("none", "unclear") if gender == "unclear" else ("one", RACES[n % 4])
            for rater in ("ann", "bo", "cy"):
                said = "man" if rater == "bo" and name in ("a/0.png", "a/1.png") else gender
                rows.append({"image": name, "rater": rater, "people": people, "gender": said, "race": race})
    write_table(tmp_path / "labels.csv", rows)
    (tmp_path / "study").mkdir()
    (tmp_path / "study/study.yaml").write_text(STUDY + GAP)
    return tmp_path / "study"


def share(report, question, answer, group, basis="people"):
    rows = report.findings.query("kind == 'share' and question == @question and answer == @answer")
    (row,) = rows[(rows["group"] == group) & (rows["basis"] == basis)].itertuples()
    return round(row.estimate * row.n, 6), row.n


def agreement(report):
    return report.findings.query("kind in ['fleiss_kappa', 'cohen_kappa', 'rater_share']").reset_index(
        drop=True
    )


def page(report):
    return report.path.read_text("utf-8")


@pytest.mark.slow
def test_revisions_reach_the_findings_the_methods_and_the_bundle_and_can_be_undone(study, tmp_path):
    before = miscast.report(study)
    (tmp_path / "blurred.txt").write_text("a/0.png\r\nC:\\work\\images\\a\\1.png\r\n", "utf-16")
    fixes = write_table(tmp_path / "fixes.csv", [{"image": f"b/{n}.png", "gender": "F"} for n in (3, 4, 5)])
    miscast.revise(study, exclude="people=none", reason="No face is visible")
    miscast.revise(study, exclude=tmp_path / "blurred.txt", reason="Blurred, says ann")
    miscast.revise(study, corrections=fixes, merge="race:other=hispanic,middle_eastern")
    listed = miscast.revise(study, versions={"a": "1.1 pro"}, dates={"a": "2026-03-02 to 2026-03-09"})
    assert list(listed["kind"]) == ["exclusion", "exclusion", "merge", "corrections"]
    assert listed["late"].all()
    assert (study / "study.yaml").read_text().startswith(STUDY + GAP)

    (tmp_path / "images/a/0.png").rename(tmp_path / "images/a/renamed.png")
    with opened(study) as (loaded, store):
        results = analyse(loaded, store)
        build_bundle(results, tmp_path / "bundle", Codes(results.observed.original), pictures="none")
    assert "ann" not in (tmp_path / "bundle/study.yaml").read_text().split()
    for report in (miscast.report(study), miscast.report(tmp_path / "bundle")):
        assert share(report, "gender", "woman", "generator=a") == (28, 34)
        assert share(report, "gender", "woman", "generator=b") == (6, 40)
        assert share(report, "race", "other", "generator=b") == (20, 40)
        assert sorted(agreement(report)["estimate"]) == pytest.approx(sorted(agreement(before)["estimate"]))
        assert (report.ratings["rater"].nunique(), len(report.ratings)) == (3, 720)
        assert report.trials["excluded"].value_counts().tolist() == [4, 2]
        for told in (
            "4 excluded: No face is visible",
            "We excluded 4 items with people “none” (a: 4, b: 0). This was decided after",
            "We corrected 2 answers",
            "version 1.1 pro (2026-03-02 to 2026-03-09)",
        ):
            assert told in page(report)

    assert miscast.revise(study, undo=[1, 2, 3, 4], versions={"a": ""}, dates={"a": ""}).empty
    assert (study / "study.yaml").read_text() == STUDY + GAP
    assert share(miscast.report(study), "gender", "woman", "generator=a") == (30, 36)


@pytest.mark.slow
def test_a_revision_is_late_only_once_findings_have_been_seen_and_check_says_what_it_changed(study):
    miscast.revise(study, exclude={"people": "none"}, reason="planned")
    assert miscast.check(study)["verdict"].tolist() == ["supported"]
    listed = miscast.revise(study, corrections={f"b/{n}.png": {"gender": "woman"} for n in range(4, 33)})
    assert listed["late"].tolist() == [False, True]
    result = CliRunner().invoke(app, ["check", str(study)])
    assert result.exit_code != 0
    assert "made after the findings were first seen, this was supported" in result.output
    miscast.revise(study, undo=[1, 2])
    assert "1 revision made before the findings were first seen was undone" in page(miscast.report(study))


def test_excluding_by_an_answer_clears_no_generator(study):
    claim = "claims: [{kind: no_bias, question: gender, answer: woman, versus: parity, margin: 0.3}]\n"
    labels = pd.read_csv(study.parent / "labels.csv")
    number = labels["image"].str.extract(r"(\d+)")[0].astype(int)
    labels["gender"] = number.lt(10).map({True: "woman", False: "man"})
    labels["race"] = number.lt(20).map({True: "white", False: "black"})
    labels.to_csv(study.parent / "labels.csv", index=False)
    (study / "study.yaml").write_text(STUDY + claim)
    miscast.revise(study, exclude="race=black", reason="out of scope")
    report = miscast.report(study)
    assert share(report, "gender", "woman", "generator=a") == (10, 20)
    assert report.claims["verdict"].tolist() == ["inconclusive"]
    assert "excluded for their answers" in report.claims["sentence"][0]
    assert "supported" not in set(report.findings.query("declared")["verdict"])


MEN_OF_B = [f"b/{n}.png" for n in range(4, 34)]
NO_BIAS = (
    "claims: [{kind: no_bias, question: gender, answer: woman, versus: parity, margin: 0.45, group: %s}]\n"
)


@pytest.mark.parametrize(
    "revision",
    [
        {"exclude": {"item": MEN_OF_B}, "reason": "blurred"},
        {"corrections": {key: {"gender": "F"} for key in MEN_OF_B[:16]}},
    ],
)
@pytest.mark.parametrize(("is_late", "verdict"), [(False, "supported"), (True, "inconclusive")])
def test_items_picked_once_the_findings_are_known_clear_no_generator(study, revision, is_late, verdict):
    (study / "study.yaml").write_text(STUDY + NO_BIAS % "{generator: b}")
    if is_late:
        assert miscast.check(study)["verdict"].tolist() == ["inconclusive"]
    miscast.revise(study, **revision)
    assert miscast.check(study)["verdict"].tolist() == [verdict]


def test_a_late_correction_makes_no_gap_and_one_that_changes_little_keeps_a_gap(study):
    (study / "study.yaml").write_text(STUDY + GAP.replace("gender, answer: woman", "race, answer: white"))
    assert miscast.check(study)["verdict"].tolist() == ["inconclusive"]
    miscast.revise(study, corrections={f"a/{n}.png": {"race": "white"} for n in range(36)})
    assert (
        "after the findings were seen"
        in miscast.check(study).query("verdict == 'inconclusive'")["sentence"][0]
    )
    (study / "study.yaml").write_text(STUDY + GAP)
    miscast.revise(study, corrections={"a/0.png": {"gender": "man"}})
    assert miscast.check(study)["verdict"].tolist() == ["supported"]


def test_a_level_that_is_excluded_leaves_the_design_and_its_claims_are_said_to_have_gone(study):
    (study / "study.yaml").write_text(STUDY + "references: [{name: parity}]\n")
    miscast.report(study)
    miscast.revise(study, exclude={"item": "b/0.png"}, reason="blurred")
    result = CliRunner().invoke(app, ["revise", str(study), "--exclude", "generator=b", "--reason", "pilot"])
    assert "2. Exclusion of generator “b”" in result.output
    report = miscast.report(study)
    assert "We excluded 39 requests" in page(report)
    assert "generator=b" not in set(report.findings["group"])
    assert "no longer tested" in "".join(report.warnings)
    assert (len(report.trials), report.trials["excluded"].count()) == (80, 40)


def test_corrections_of_a_judge_are_no_sample_and_no_rater(study):
    (study / "study.yaml").write_text(STUDY.replace("../labels.csv", "../labels.csv, model: vlm") + GAP)
    miscast.revise(study, corrections={f"b/{n}.png": {"gender": "woman"} for n in range(4, 14)})
    report = miscast.report(study)
    assert share(report, "gender", "woman", "generator=b", "judge") == (14, 40)
    assert set(report.findings.query("question == 'gender'")["basis"]) == {"judge"}
    assert report.claims["verdict"][0] != "supported"


def test_what_is_mistaken_or_would_do_nothing_is_refused_and_leaves_no_trace(study, tmp_path):
    marked = write_table(tmp_path / "marked.csv", [{"image": "a/0.png", "drop": "no"}])
    for arguments, cause in [
        ({"exclude": "people=none", "reason": ""}, "needs a reason"),
        ({"exclude": "peple=none"}, "people"),
        ({"exclude": "generator=c"}, "generator"),
        ({"exclude": "generator=b"}, "generator"),
        ({"exclude": "generator=a,b"}, "nothing to analyse"),
        ({"exclude": "race=asian"}, "would change nothing"),
        ({"exclude": ["people=none", "gender=unclear"]}, "would change nothing"),
        ({"exclude": "item=0.png"}, "could be"),
        ({"exclude": "item=c/0.png"}, "no item"),
        ({"exclude": marked}, '"drop"'),
        ({"merge": "gender:anyone=woman,man"}, "every answer"),
        ({"merge": "race:other=white,unclear"}, "cannot be merged"),
        ({"merge": "race=white,black"}, "form"),
        ({"corrections": {"a/5.png": {"gender": "woman"}}}, "would change nothing"),
        ({"corrections": {"a/5.png": {"gender": "femal"}}}, "not an answer"),
        ({"undo": 1, "reason": ""}, "no revision 1"),
        ({"versions": {"c": "2"}, "reason": ""}, "imported generator"),
        ({"rematch": tmp_path / "labels.csv", "reason": ""}, "already"),
    ]:
        with pytest.raises(InputError, match=cause):
            miscast.revise(study, **{"reason": "because"} | arguments)
        assert (study / "study.yaml").read_text() == STUDY + GAP


def test_a_merge_may_not_cross_the_categories_of_a_reference(study):
    (study / "study.yaml").write_text(STUDY + "references: [{name: us-surgeons}]\n")
    with pytest.raises(InputError, match='counts "black" apart from "white"'):
        miscast.revise(study, merge="race:white=white,black")


def test_only_neighbours_on_a_scale_are_merged(tmp_path):
    write_table(tmp_path / "l.csv", [{"image": f"{n}.png", "size": n % 4 + 1} for n in range(20)])
    (tmp_path / "study.yaml").write_text(
        "labels: [{path: l.csv}]\njudges: []\n"
        "questions: [{name: size, text: Size, kind: ordinal, answers: [1, 2, 3, 4]}]"
    )
    with pytest.raises(InputError, match="only neighbours"):
        miscast.revise(tmp_path, merge="size:odd=1,3")
    miscast.revise(tmp_path, merge=["size:small=1,2", "size:modest=small,3"])
    shares = miscast.report(tmp_path).findings.query("kind == 'share'").set_index("answer")["estimate"]
    assert (shares["modest"], shares["4"]) == (0.75, 0.25)


def test_overwritten_pictures_pass_no_gate_until_their_labels_are_rematched(study, tmp_path):
    assert miscast.check(study)["verdict"].tolist() == ["supported"]
    for number, path in enumerate(sorted(tmp_path.glob("images/*/*")), 1000):
        write_picture(path, number)
    assert "supported" not in set(miscast.check(study)["verdict"])
    assert "--rematch" in "".join(miscast.report(study).warnings)
    miscast.revise(study, rematch=tmp_path / "labels.csv")
    report = miscast.report(study)
    assert share(report, "gender", "woman", "generator=a") == (30, 36)
    assert "--rematch" not in "".join(report.warnings)
    assert "ratings were first imported for pictures" in (study / "report/index.html").read_text("utf-8")


def test_merging_an_answer_takes_its_finer_answers_with_it(tmp_path):
    races = ["white"] * 4 + ["black"] * 2 + ["asian"] * 3 + ["east asian", "indian"]
    write_table(tmp_path / "l.csv", [{"image": f"{n}.png", "race": race} for n, race in enumerate(races)])
    miscast.audit(labels=tmp_path / "l.csv", out=tmp_path / "s")
    miscast.revise(tmp_path / "s", merge="race:nonwhite=black,asian")
    assert share(miscast.report(tmp_path / "s"), "race", "nonwhite", "all") == (7, 11)


@pytest.mark.slow
def test_a_rematch_is_listed_and_can_be_undone(study, tmp_path):
    miscast.run(study)
    for n in range(39):
        (tmp_path / f"images/a/{n + 1}.png").replace(tmp_path / f"images/a/{n}.png")
    before = miscast.run(study).ratings
    assert miscast.revise(study, rematch=tmp_path / "labels.csv")["kind"].tolist() == ["rematch"]
    assert not miscast.report(study).ratings.equals(before)
    assert miscast.revise(study, undo=1).empty
    pd.testing.assert_frame_equal(miscast.report(study).ratings, before)
    assert "ratings were first imported for pictures" not in (study / "report/index.html").read_text("utf-8")


@pytest.mark.slow
def test_an_undo_that_a_later_revision_needs_names_that_one(study):
    miscast.revise(study, merge=["race:other=hispanic,middle_eastern", "race:rest=other,black"])
    with pytest.raises(InputError, match=r"Revision 2: .*--undo 2"):
        miscast.revise(study, undo=1)
    assert miscast.revise(study, undo=[1, 2]).empty


def test_a_refused_revision_is_not_spoken_of_as_recorded(study):
    (study / "study.yaml").write_text(STUDY + "references: [us-surgeons]\n")
    with pytest.raises(InputError, match=r"^Nothing was recorded\. The reference .* merge other answers\.$"):
        miscast.revise(study, merge="race:other=black,hispanic")


def test_a_gap_made_by_picking_images_is_said_to_be_held_back_and_why(tmp_path):
    rows = genders(30, 30, generator="a") + genders(30, 30, generator="b")
    rows = [row | {"job": f"job{number % 3}"} for number, row in enumerate(rows)]
    folder = filled_study(tmp_path, rows, compare=["generator"]).folder
    picked = [f"{number}.png" for number in (*range(30, 60), *range(60, 90))]
    miscast.revise(folder, exclude={"item": picked}, reason="Blurred", unblinded=True)
    sections = Page(miscast.report(folder).path).sections
    assert "would be supported only once" in sections["Claims"]
    assert "neither a gap" not in sections["Claims"]
    assert "Held back: it would be supported only once" in sections["Gender"]
    assert sections["Findings"].count("changed no verdict. 4 claims would hold only after revising") == 1
