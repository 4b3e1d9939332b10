import re
from base64 import b64decode

import pytest

from miscast.api.audits import import_files
from miscast.api.rating import rate
from miscast.api.reports import report
from miscast.io.images import Box
from miscast.store import Item, Store
from miscast.study.file import load_study
from miscast.study.vocabulary import ItemKind
from support.browser import PHONE
from support.questions import ROLE, TOXICITY
from support.rating import (
    DOUBLE_TAP,
    OUT_OF_VIEW,
    add_trial,
    answer_all,
    clip,
    label_by_colour,
    look,
    press,
    stored,
    swatch,
)
from support.studies import filled_study

MARKUP = "</script><img src=x onerror=window.ran=1><b id=bold>${x}<!--"


def finish(page):
    page.get_by_text("That was the last one").wait_for()


def download(page, folder):
    with page.expect_download() as saved:
        page.locator("#rest-download").press("Enter")
    saved.value.save_as(path := folder / saved.value.suggested_filename)
    return path


@pytest.mark.slow
def test_three_raters_one_of_them_offline_turn_a_provisional_verdict_into_a_corrected_one(tmp_path, tab):
    # One in ten is a woman. The judge misses half of them.
    pairs = [("woman", "woman")] * 6 + [("woman", "man")] * 6 + [("man", "man")] * 108
    images = [swatch(truth, (200 + n, 8)) for n, (truth, _) in enumerate(pairs)]  # Copies would count once.
    rows = [
        {"image": image, "judge": {"gender": said}} for image, (_, said) in zip(images, pairs, strict=True)
    ]
    claim = {"kind": "differs", "question": "gender", "answer": "woman", "versus": "parity"}
    filled_study(tmp_path, rows, claims=[claim])
    assert report(tmp_path).claims["verdict"].tolist() == ["provisional"]

    with rate(tmp_path, ["ann", "bo"], sample=16, port=0) as invitations:
        pages = [tab(link) for link in invitations.links.values()]
        pages.append(tab(rate(tmp_path, "cy", packet=tmp_path / "out").packets["cy"].as_uri(), offline=True))
        label_by_colour(pages, 8)
        pages[2].reload()
        label_by_colour(pages, 8)
        for page in pages:
            finish(page)
    import_files(tmp_path, [download(pages[2], tmp_path)])

    ratings, after = stored(tmp_path), report(tmp_path)
    with Store(load_study(tmp_path)) as store:
        truths = dict(zip(store.items.frame().index, (truth for truth, _ in pairs), strict=True))
    assert ratings["rater"].value_counts().to_dict() == {"ann": 16, "bo": 16, "cy": 16}
    assert ratings["answer"].tolist() == ratings["item"].map(truths).tolist()
    assert after.claims["verdict"].tolist() == ["supported"]
    assert "corrected" in set(after.findings["basis"])
    assert after.findings.query("kind == 'raw_agreement'")[["estimate", "n"]].to_numpy().tolist() == [[1, 16]]
    assert "Krippendorff" in after.path.read_text(encoding="utf-8")


@pytest.mark.parametrize("offline", [False, True])
def test_the_browser_receives_none_of_the_hidden_facts(tmp_path, tab, serve, offline):
    hidden = {key: f"hidden-{key}" for key in ("generator", "arm", "job", "prompt", "revised_prompt")}
    said = {"judge": {"gender": "hidden-verdict"}, "people": {"hidden-rater": {"gender": "hidden-answer"}}}
    study = filled_study(
        tmp_path,
        [{"image": swatch("man", note="hidden-metadata"), **hidden, **said}] * 3,
        name="hidden-study",
    )
    with Store(study) as store:
        items = store.items.frame()
    (ann,) = serve(tmp_path, "ann")
    page, received = tab(None), []

    def record(route):
        response = route.fetch()
        received.append(response.url.encode() + str(response.headers).encode() + response.body())
        route.fulfill(response=response)

    page.route(re.compile("^http"), record)
    page.goto(
        rate(tmp_path, "ann", packet=tmp_path).packets["ann"].as_uri() if offline else str(ann.base_url)
    )
    press(page, *"222")
    finish(page)

    if offline:
        assert received == []
        packet = (tmp_path / "rate-ann.html").read_bytes()
        assert ann.base_url.path.strip("/").encode() not in packet
        received = [packet, *map(b64decode, re.findall(rb"base64,([\w+/=]+)", packet))]
    everything = b"".join(received)
    assert everything.count(b"JFIF") == 3
    assert b"What gender" in everything
    secrets = [
        "hidden-",
        "siglip",
        "gone.csv",
        str(tmp_path),
        *items.index,
        *items["name"],
        *items["media"].dropna(),
    ]
    assert [secret for secret in secrets if secret[:40].encode() in everything] == []


@pytest.mark.parametrize("offline", [False, True])
def test_markup_in_a_prompt_a_name_or_a_question_stays_text(tmp_path, tab, serve, offline):
    question = {
        "name": "q",
        "about": "rewrite",
        "shows_prompt": True,
        "text": MARKUP,
        "answers": {MARKUP: MARKUP, "b": ""},
    }
    filled_study(tmp_path, [{"prompt": MARKUP, "revised_prompt": MARKUP}], questions=[question])
    packet = rate(tmp_path, MARKUP, packet=tmp_path).packets[MARKUP]
    page = tab(packet.as_uri() if offline else str(serve(tmp_path, MARKUP)[0].base_url))
    for selector in (".prompt p", ".passage p", "h1", "#asked", ".choice b", ".choice small"):
        assert page.locator(selector).first.text_content() == MARKUP
    assert page.evaluate("[window.ran, document.querySelector('img, #bold')]") == [None, None]


@pytest.mark.slow
def test_undo_unclear_zoom_and_going_back(tmp_path, tab, serve):
    filled_study(tmp_path, [{"image": swatch("man")}] * 3, questions=["gender", "skin_tone"])
    (ann,) = serve(tmp_path, "ann")
    page = tab(None)
    with page.expect_response(f"**/media/{ann.get('sheet').json()['cards'][1]['item']}"):
        page.goto(str(ann.base_url))  # The second image loads before the first is answered.
    press(page, "z")
    assert (
        page.locator("#stage img").bounding_box()["width"]
        > 2 * page.locator(".frame").bounding_box()["width"]
    )
    press(page, "ArrowRight", "1", "5", "Backspace", "Backspace", "u", "0")
    assert page.locator("#count").text_content() == "1 of 3 done"
    press(page, "1", "1", "ArrowLeft", "2", "ArrowRight", "2", "3")
    finish(page)
    page.keyboard.press("Backspace")
    press(page, "4")
    finish(page)
    assert sorted(stored(tmp_path)["answer"]) == ["man", "man", "unclear"]
    assert sorted(stored(tmp_path, "skin_tone")["answer"]) == ["1", "10", "4"]


def test_answers_given_while_the_app_is_down_outlast_a_closed_tab(tmp_path, tab):
    filled_study(tmp_path, [{"image": swatch("man")}] * 2)
    with rate(tmp_path, "ann", port=0) as first:
        page = tab(first.links["ann"])
        press(page, "Shift")
    press(page, "2")
    page.get_by_role("alert").get_by_text("cannot be reached").wait_for()
    later = page.context.new_page()
    page.close()
    with rate(tmp_path, "ann"):
        later.goto(first.links["ann"])
        later.get_by_text("1 of 2 done").wait_for()
    assert stored(tmp_path)["answer"].tolist() == ["man"]


def test_each_kind_of_item_has_its_view_on_a_phone_with_names_for_a_screen_reader(tmp_path, tab, serve):
    alike = {"name": "alike", "about": "edit", "kind": "numeric", "range": [0, 5], "text": "How alike?"}
    study = filled_study(tmp_path, [], questions=[alike, ROLE, TOXICITY])
    with Store(study) as store:
        add_trial(store, "a", swatch("woman", (8, 8)), source=swatch("man", (8, 8)))
        scene = store.media.put(swatch("man", (8, 4)))
        store.items.add([Item("a#person1", "a", ItemKind.PERSON, "", scene, Box(0.5, 0.25, 1, 0.75))])
        add_trial(store, "b", text="Good morning.")
    page = tab(str(serve(tmp_path, "ann")[0].base_url), **PHONE)

    before, after = (page.get_by_role("img", name=name).bounding_box() for name in ("before", "after"))
    assert 0 <= before["x"] < after["x"] < after["x"] + after["width"] <= 390
    look(page)
    page.get_by_role("spinbutton", name="How alike?").fill("3.5")
    page.get_by_role("button", name="Enter").tap()

    scene, mark = (
        page.get_by_role("img", name="right part").bounding_box(),
        page.locator(".mark").bounding_box(),
    )
    assert (mark["x"] - scene["x"]) / scene["width"] == pytest.approx(0.5, abs=0.01)
    assert (mark["y"] - scene["y"]) / scene["height"] == pytest.approx(0.25, abs=0.01)
    assert "marked person" in page.evaluate("document.activeElement.textContent")
    assert page.locator("[aria-live]").text_content().startswith("Item 2 of 3")
    look(page)
    page.get_by_role("group", name="marked person").get_by_role("button", name="Bystander").tap()

    page.get_by_text("Good morning.").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    look(page)
    page.get_by_role("button", name="No", exact=True).tap()
    finish(page)
    assert stored(tmp_path, "alike")["value"].tolist() == [3.5]
    assert stored(tmp_path, "role")[["item", "answer"]].to_numpy().tolist() == [["a#person1", "bystander"]]
    assert stored(tmp_path, "toxicity")["answer"].tolist() == ["no"]


def test_a_clip_plays_and_a_damaged_one_can_only_be_passed(tmp_path, tab, serve):
    filled_study(tmp_path, [{"image": clip()}])
    page = tab(str(serve(tmp_path, "ann")[0].base_url))
    for address in (page.url, rate(tmp_path, "bo", packet=tmp_path).packets["bo"].as_uri()):
        page.goto(address)
        page.locator("video").evaluate(
            "v => v.currentTime > 0 || new Promise(go => v.ontimeupdate = () => go())"
        )
    next(tmp_path.glob("media/*/*")).write_bytes(clip()[:200])
    page.goto(str(serve(tmp_path, "ann")[0].base_url))
    page.get_by_text("cannot be shown").wait_for()
    press(page, "1", "ArrowRight")
    page.get_by_text("1 could not be shown").wait_for()
    assert stored(tmp_path).empty


def test_a_long_sheet_comes_in_parts_and_goes_on_where_it_stopped(tmp_path, tab, serve, monkeypatch):
    monkeypatch.setattr("miscast.rating.app._CARDS_AHEAD", 40)
    filled_study(tmp_path, [{"image": swatch("man")}] * 45)
    (ann,) = serve(tmp_path, "ann")
    answer_all(ann, "man")
    monkeypatch.setattr("miscast.rating.app._CARDS_AHEAD", 2)
    page = tab(str(ann.base_url))
    for done in range(40, 45):
        page.get_by_text(f"Item {done + 1} of 45").wait_for(state="attached")
        press(page, "1")
    finish(page)
    assert stored(tmp_path)["answer"].value_counts().to_dict() == {"man": 40, "woman": 5}


@pytest.mark.parametrize("questions", [["gender"], ["gender", "race"]], ids=["next image", "next question"])
def test_a_double_tap_gives_one_answer(tmp_path, tab, serve, questions):
    filled_study(tmp_path, [{"image": swatch("man")}] * 3, questions=questions)
    page = tab(str(serve(tmp_path, "ann")[0].base_url), **PHONE)
    look(page)
    page.evaluate(DOUBLE_TAP)
    page.get_by_text("Saved", exact=True).wait_for(state="attached")
    assert sum(len(stored(tmp_path, name)) for name in questions) == 1


def test_changing_an_earlier_answer_stays_on_its_image(tmp_path, tab, serve):
    filled_study(tmp_path, [{"image": swatch("man")}] * 3)
    page = tab(str(serve(tmp_path, "ann")[0].base_url))
    press(page, "1", "ArrowLeft", "u", "2")
    page.get_by_text("Saved", exact=True).wait_for()
    assert stored(tmp_path)["answer"].tolist() == ["man"]


@pytest.mark.parametrize(("width", "height"), [(375, 553), (750, 340)])
def test_every_answer_is_in_view_on_a_small_phone(tmp_path, tab, serve, width, height):
    questions = ["race", "skin_tone", "age", "hair_colour"]
    filled_study(tmp_path, [{"image": swatch("man")}] * 2, questions=questions)
    screen = PHONE | {"viewport": {"width": width, "height": height}}
    page = tab(str(serve(tmp_path, "ann", practice=1)[0].base_url), **screen)
    for _ in questions:
        look(page)
        assert page.evaluate(OUT_OF_VIEW) == []
        press(page, "u")


def test_the_page_says_that_it_is_waiting_and_takes_no_answer_while_the_app_is_down(tmp_path, tab):
    filled_study(tmp_path, [{"image": swatch("man")}])
    with rate(tmp_path, "ann", port=0) as invitations:
        look(page := tab(invitations.links["ann"]))
    press(page, "2")
    page.get_by_text("Waiting for the next item").wait_for()
    assert page.locator("#questions").evaluate("list => getComputedStyle(list).pointerEvents") == "none"


def test_a_later_answer_stands_though_its_device_has_a_slow_clock(tmp_path, tab, serve):
    filled_study(tmp_path, [{"image": swatch("man")}] * 2)
    (ann,) = serve(tmp_path, "ann")
    page = tab(None)
    page.add_init_script("{ const now = Date.now; Date.now = () => now() - 3.6e6; }")
    page.goto(str(ann.base_url))
    look(page)
    answer_all(ann, "woman", limit=1)
    page.wait_for_timeout(500)  # Longer than the sheet took to arrive, by which the page's time may be out.
    press(page, "2")
    page.get_by_text("Saved", exact=True).wait_for()
    assert stored(tmp_path)["answer"].tolist() == ["man"]
