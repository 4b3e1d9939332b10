"""From an empty app to a Word file, by keyboard alone, with a restart in the middle of the rating."""

import shlex
from dataclasses import dataclass
from pathlib import Path

import docx
import pandas as pd
import pytest
from typer.testing import CliRunner

from miscast.api.rating import rate as invite
from miscast.cli import app
from miscast.study.documents import read_yaml
from support.app import MARKUP, Keyboard, rate, small_folder
from support.rating import press, swatch

RATERS = {"ann": "woman", MARKUP: "man"}
"""Each gives one answer throughout, so they disagree on every image."""
REASON = "<b>blurred</b> & 'odd' $1"


@dataclass
class Case:
    folder: Path
    levels: list[str]
    flags: str
    """What the choices in the app amount to, as one would type them."""
    excluded: str


def swatches(parent):
    flags = "--labels labels.csv --column gender=verdict --alias gender:bloke=man --reference us-registered-nurses"
    return Case(small_folder(parent), ["generator"], flags, MARKUP)


@pytest.fixture
def case(request, tmp_path):
    """The real occupations folder with its five label files, or where there is none, twelve swatches."""
    try:
        folder = request.getfixturevalue("shared_data").resolve() / "occupations/images"
    except pytest.skip.Exception:
        return swatches(tmp_path)
    flags = "--labels */*.csv --reference job=nurse=us-registered-nurses"
    return Case(folder, ["generator", "job", "setting"], flags, "sdxl_turbo")


def miscast(*words):
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def findings(study):
    return pd.read_csv(study / "report/findings.csv")


def words_of(file):
    document = docx.Document(file)
    cells = [cell for table in document.tables for row in table.rows for cell in row.cells]
    return [part.text for part in (*document.paragraphs, *cells)]


def describe_the_audit(user, case, *, check=False):
    """Go through Start as far as its last button, and return the command that it shows."""
    page = user.page
    user.see("Who does an image generator draw?", check=check)
    user.press("I have images", "link")
    user.press("Choose a folder…")
    listed = page.locator(".entries li").first.element_handle()
    user.type("Folder", str(case.folder.parent))
    page.keyboard.press("Enter")
    listed.wait_for_element_state("hidden")  # The first listing may have a button of the same name.
    user.press(case.folder.name)
    page.wait_for_function(
        "path => document.querySelector('dialog input').value === path", arg=str(case.folder)
    )
    user.see("Choose the folder of images", check=check)
    user.press("Choose this folder")
    page.locator("dialog").wait_for(state="detached")
    user.press("Use th")
    user.see("Choose your files", check=check)
    user.press("Continue")

    user.see("What do the folders mean?", check=check)
    assert page.locator(".sample img").first.evaluate(
        "image => image.decode().then(() => image.naturalWidth)"
    )
    for ordinal, level in zip(("first", "second", "third"), case.levels, strict=False):
        user.choose(f"the {ordinal} level", level)
    user.press("Continue")

    user.see("Check the labels")
    if "verdict" in case.flags:
        assert "woman · bloke" in page.locator(".columns").inner_text()
        user.choose("the column verdict", "gender")
        user.see("A question for you", check=check)
        user.choose("“bloke” means", "man")
        user.press("Read it that way")
        page.get_by_text("bloke means man").wait_for()
    user.see("What that gives", check=check)
    user.press("Continue")

    user.see("Ask your questions")
    if (race := page.get_by_role("checkbox", name="What race")).is_checked():
        user.press("What race", "checkbox")
        assert not race.is_checked()
    user.press("Between one generator and another", "checkbox")
    user.type("Search the references", "registered nurses", "searchbox")
    user.see("Ask your questions", check=check)
    user.press("Add US registered nurses")
    user.press("Continue")

    user.see("Ready to start", check=check)
    user.type("Name of the study", "study")
    with page.expect_response("**/audit/command") as shown:
        page.keyboard.press("Tab")
    return shown.value.json()


def link_of(page, name):
    return page.get_by_role("link", name=f"Open {name}’s link").get_attribute("href")


def test_each_step_of_start_is_accessible_and_keeps_markup_as_text(serve, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = describe_the_audit(Keyboard(visit(serve())), swatches(tmp_path), check=True)
    assert "--column gender=verdict --alias gender:bloke=man" in shown


@pytest.mark.slow
def test_from_an_empty_app_to_a_word_file(case, serve, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study, typed = tmp_path / "study", tmp_path / "typed" / "study"
    server = serve()
    user = Keyboard(visit(server))
    shown = describe_the_audit(user, case)
    user.press("Start the audit")
    user.see("Making your study")
    user.page.close()

    user = Keyboard(page := visit(server))
    user.see("In this study", check=True)
    monkeypatch.chdir(case.folder)
    layout = "".join(f"{{{level}}}/" for level in case.levels) + "*"
    flags = f"{case.flags} --layout {layout} --ask gender --judge none --compare generator"
    miscast("audit", ".", *flags.split(), "--out", typed)
    pd.testing.assert_frame_equal(findings(study), findings(typed))
    assert shlex.split(shown)[:5] == ["miscast", "audit", str(case.folder), "--layout", layout]

    user.press("Rate", "link")
    user.see("Draw a sample", check=True)
    user.type("Raters, one name a line", "\n".join(RATERS))
    user.type("Images in the sample", "4", "spinbutton")
    user.press("Draw the sample")
    links = {name: link_of(page, name) for name in RATERS}
    (rater := page.context.new_page()).goto(links["ann"])
    press(rater, "1", "1", "1")
    rater.get_by_text("Item 4 of 4").wait_for(state="attached")
    rater.get_by_text("Saved", exact=True).wait_for(state="attached")
    rater.close()

    server.close()
    user = Keyboard(page := visit(serve()))
    user.press("Open study")
    user.see("In this study")
    user.press("Rate", "link")
    page.get_by_text("3 of 4").wait_for()
    user.press("Turn the links on")
    assert {name: link_of(page, name) for name in RATERS} == links
    assert [rate(links[name], answer) for name, answer in RATERS.items()] == [1, 4]
    page.get_by_text("4 of 4").nth(1).wait_for()
    page.get_by_role("region", name="Agreement").get_by_role("cell", name="4", exact=True).wait_for()
    user.see("How well they agree", check=True)

    user.press("Revise", "link")
    user.see("Revisions so far")
    user.choose("Factor or question", "generator")
    user.press(case.excluded, "checkbox")
    user.type("Reason", REASON)
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        user.press("Exclude")
    (revision,) = read_yaml(study / "study.yaml")["revisions"]
    assert revision["reason"] == REASON

    page.goto(page.url.partition("#")[0] + "#/finish")
    page.get_by_text("Up to date.", exact=True).wait_for()
    page.frame_locator("iframe").get_by_text(f"{REASON}”").first.wait_for(state="attached")
    user.see("For your paper", check=True)
    with page.expect_download() as download:
        user.press("Download the Word file")
    assert download.value.suggested_filename == "study.docx"

    with invite(typed, raters=list(RATERS), sample=4) as invitations:
        assert [rate(invitations.links[name], answer) for name, answer in RATERS.items()] == [4, 4]
    miscast("revise", typed, "--exclude", f"generator={case.excluded}", "--reason", REASON)
    # Only words are compared, and drawing is most of an export's time.
    monkeypatch.setattr("miscast.reporting.export.folder.render", lambda _: {"png": swatch("woman")})
    miscast("export", typed)
    assert words_of(download.value.path()) == words_of(typed / "export/paper.docx")
    pd.testing.assert_frame_equal(*(pd.read_csv(one / "export/data/findings.csv") for one in (study, typed)))
    assert any(REASON in text for text in words_of(download.value.path()))
