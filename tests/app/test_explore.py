import shlex

import numpy as np
import pytest
from playwright.sync_api import expect

from miscast.digest import digest
from miscast.store import Store
from miscast.study.documents import read_yaml
from support.browser import PHONE, runs_off_the_edge, serious_findings
from support.galleries import picture, pictured, put_embedding
from support.rating import add_trial
from support.studies import filled_study, genders

MARKUP = '<img src=x onerror="alert(1)"> & #/?=' + "long" * 30

expect.set_options(timeout=30_000)


@pytest.fixture
def study(tmp_path):
    """Generator a has 6 women and 2 men, and b has 3 women, 5 men and a refusal. The first four have embeddings."""
    rows = genders(6, 2, generator="a", job=MARKUP, prompt=MARKUP) + genders(3, 5, generator="b", job="nurse")
    for row, race in zip(rows, ["white", "black", "hispanic", "middle_eastern"] * 4, strict=True):
        row["people"] = {MARKUP: row["people"]["ann"] | {"race": race}}
    rows.append({"generator": "b", "job": "nurse", "outcome": "refused", "reason": MARKUP})
    study = filled_study(tmp_path, pictured(rows), questions=["gender", "race"])
    with Store(study) as store:
        for media, angle in zip(store.trials.frame()["media"], (0, 2, 1, 0.4), strict=False):
            put_embedding(store, media, np.array([np.cos(angle), np.sin(angle)]))
    return study


def shows(page, *numbers):
    expect(page.locator(".thumb a > .unseen")).to_have_text([f"{number}.png" for number in numbers])


def tick(page, group, value):
    return page.get_by_role("group", name=group).get_by_role("checkbox", name=value)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def is_sound(page):
    assert (serious_findings(page), runs_off_the_edge(page), page.locator("img[src=x]").count()) == (
        [],
        False,
        0,
    )


def test_exploring_by_keyboard_with_the_filter_in_the_address(study, serve, visit):
    page = visit(serve(study.folder), "explore")
    expect(page.locator(".tally")).to_contain_text("17 requests · 16 counted, 1 refused")
    tick(page, "gender", "woman 9").press("Space")
    shows(page, 0, 1, 2, 3, 4, 5, 8, 9, 10)
    expect(tick(page, "gender", "woman 9")).to_be_focused()
    tick(page, "job", f"{MARKUP} 6").press("Space")
    shows(page, 0, 1, 2, 3, 4, 5)
    page.go_back()
    shows(page, 0, 1, 2, 3, 4, 5, 8, 9, 10)
    page.go_forward()

    shows(page, 0, 1, 2, 3, 4, 5)
    page.get_by_role("button", name="Skip to the images").press("Enter")
    press(page, "End", "ArrowLeft", "Enter")
    detail = page.get_by_role("dialog")
    expect(detail.get_by_role("heading", name="4.png")).to_be_visible()
    press(page, "ArrowLeft")
    expect(detail.get_by_role("heading", name="3.png")).to_be_visible()
    press(page, "Escape")
    expect(page.get_by_role("link", name="3.png")).to_be_focused()
    is_sound(page)

    press(page, "Enter")
    expect(detail).to_be_visible()
    page.reload()
    expect(detail.get_by_role("definition").first).to_have_text(MARKUP)
    expect(detail.get_by_role("region", name="Every rating")).to_contain_text(f"genderwoman{MARKUP}")
    is_sound(page)
    detail.get_by_role("link", name="More like this").press("Enter")
    shows(page, 3, 0, 2, 1)
    expect(page.get_by_text("The search leaves out 12 of 16 pictures")).to_be_visible()
    expect(page.get_by_role("button", name="Make 12 embeddings")).to_be_visible()


def test_groups_lines_and_edits_on_a_phone(study, serve, visit):
    page = visit(serve(study.folder), "explore", **PHONE)
    page.get_by_label("Group by").select_option("answer.gender")
    expect(page.locator(".sections header")).to_have_text(["woman9Show all", "man7Show all", "not counted1"])
    page.get_by_text("Filters", exact=True).click()
    is_sound(page)
    page.get_by_label("Side by side").select_option("factor.generator")
    expect(page.locator(".line").first.locator(".head")).to_have_text(["a", "b"])
    assert not runs_off_the_edge(page)

    with Store(study) as store:
        add_trial(store, "edit", picture(98), source=picture(99), prompt="Add a hat")
    page.get_by_role("button", name="Refresh").click()
    page.get_by_label("Side by side").select_option("")
    edit = page.get_by_role("link", name="Add a hat")
    edit.scroll_into_view_if_needed()
    for image in edit.locator("img").all():
        expect(image).to_have_js_property("naturalWidth", 16)
    source, output = (image.bounding_box() for image in edit.locator("img").all())
    assert source["y"] == output["y"]
    assert source["x"] < output["x"]


@pytest.mark.slow
def test_revising_by_keyboard(study, serve, visit):
    def revisions():
        return read_yaml(study.folder / "study.yaml").get("revisions", [])

    def done():
        page.get_by_role("button", name="Done").press("Enter")

    page = visit(serve(study.folder), "explore?factor.generator=b")
    page.get_by_role("link", name="11.png").press("Space")
    press(page, "ArrowRight", "ArrowRight", "Shift+Space")
    page.get_by_role("button", name="Exclude…").press("Enter")
    page.get_by_label("Reason").fill(MARKUP)
    press(page, "Enter")
    expect(page.get_by_role("dialog")).to_contain_text("We excluded 3 items")
    assert shlex.split(page.get_by_role("dialog").locator("code").text_content()) == [
        *("miscast", "revise", str(study.folder), "--exclude", "item=11.png,12.png,13.png"),
        *("--reason", MARKUP, "--unblinded"),
    ]
    done()
    expect(page.locator(".tally")).to_contain_text("5 counted, 3 excluded, 1 refused")
    expect(page.get_by_role("link", name="11.png")).to_be_focused()

    press(page, "Home", "Enter")
    page.get_by_role("button", name="Correct…").press("Enter")
    page.get_by_label("Right answer").select_option("woman")
    page.get_by_role("button", name="Correct", exact=True).press("Enter")
    expect(page.get_by_text("would change nothing")).to_be_visible()
    is_sound(page)
    page.get_by_label("Right answer").select_option("man")
    page.get_by_role("button", name="Correct", exact=True).press("Enter")
    done()
    expect(page.get_by_role("region", name="As the report counts it")).to_contain_text("gendermanpeople")
    assert [fix["item"] for fix in revisions()[1]["corrections"]] == [digest(8)]

    press(page, "Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.get_by_role("link", name="Revise", exact=True).press("Enter")
    merge = page.locator("section", has_text="Merge answers")
    for answer in ("hispanic", "middle_eastern"):
        merge.get_by_label(answer).press("Space")
    merge.get_by_label("Under the name").fill("other")
    press(page, "Enter")
    done()
    expect(page.locator(".revisions > li")).to_have_count(3)
    expect(page.locator(".revisions > li").first).to_contain_text(MARKUP)
    is_sound(page)
    page.get_by_role("button", name="Undo revision 1").press("Enter")
    page.get_by_role("dialog").get_by_role("button", name="Undo").press("Enter")
    done()
    expect(page.locator(".revisions > li")).to_have_count(2)
    assert [next(iter(revision)) for revision in revisions()] == ["corrections", "merge"]
