from typer.testing import CliRunner

import miscast
from miscast.app.jobs import JobRunner
from miscast.cli import app
from miscast.study.documents import read_yaml
from support.app import ENDED, Keyboard


def test_an_ambiguous_column_and_coded_answers_are_settled_by_asking(serve, visit, tmp_path):
    """Each rater's own gender is in the file beside their answers, which are 1 for a woman and 2 for a man."""
    rows = [
        f"{rater},{own},{image}.png,{1 if image < 6 else 2}"
        for rater, own in (("s1", "Female"), ("s2", "Male"), ("s3", "Female"))
        for image in range(8)
    ]
    (tmp_path / "trials.csv").write_text("\n".join(["participant_id,gender,image,response", *rows]))
    user = Keyboard(page := visit(serve(), "start?view=folder"))
    user.pick_file(tmp_path / "trials.csv")
    user.press("Continue")
    user.see("A question for you", check=True)
    user.press("Continue")
    page.get_by_text("cannot be read yet").wait_for()

    user.press("It describes the raters", "radio")
    user.press("Read it that way")
    page.get_by_text("gender: Not used").wait_for()
    user.choose("the column response", "gender")
    user.choose("“1” means", "woman")
    user.choose("“2” means", "man")
    user.press("Read it that way")
    user.see("What that gives")
    assert page.locator(".facts .chip").all_inner_texts() == ["woman 18", "man 6"]

    page.reload()
    user.see("What that gives")
    assert page.locator(".facts .chip").all_inner_texts() == ["woman 18", "man 6"]


def test_a_comparison_and_a_reference_are_added_to_an_open_study(serve, visit, study, monkeypatch):
    started = []  # The job's words are run here, which spares a process.
    monkeypatch.setattr(JobRunner, "start", lambda _, task: started.append(task.arguments) or ENDED)
    user = Keyboard(page := visit(serve(study)))
    user.press("Add questions or comparisons", "link")
    user.see("Add to the plan", check=True)
    user.press("Between one generator and another", "checkbox")
    user.type("Search the references", "parity", "searchbox")
    user.press("Add Parity")
    user.press("Add to the study")
    user.see("In this study")
    assert CliRunner().invoke(app, started[0]).exit_code == 0
    page.reload()
    page.get_by_text("between levels of generator; all against parity").wait_for()
    assert read_yaml(study / "study.yaml")["judges"] == []


def test_a_label_file_is_previewed_apart_from_earlier_ones_and_can_be_removed(serve, client, study):
    for name, answer in (("first", "woman"), ("second", "man")):
        (study.parent / f"{name}.csv").write_text(
            f"image,gender\nplain/0.png,{answer}\nplain/1.png,{answer}\n"
        )
    miscast.import_files(study, [study.parent / "first.csv"])
    own = client(serve(study))
    reading = own.post("study/reading", json={"labels": [str(study.parent / "second.csv")]}).json()
    assert reading["preview"]["ratings"] == {"gender": {"man": 2}}
    (path,) = own.get("study").json()["label_files"]
    own.post("study/labels/remove", json={"path": path})
    assert miscast.status(study)["rated_by_people"].sum() == 0
