import pytest

from support.app import Keyboard, rate
from support.galleries import pictured
from support.rating import press, stored
from support.studies import filled_study, genders


def test_ties_are_counted_and_an_adjudicator_settles_them(serve, client, visit, study):
    server = serve(study)
    own = client(server)
    own.post("rating/links", json={"raters": ["ann", "bo"], "sample": 4})
    links = own.get("rating").json()["rating"]["links"]
    assert [rate(links["ann"], "woman"), rate(links["bo"], "man")] == [4, 4]

    user = Keyboard(page := visit(server, "rate"))
    page.get_by_text("4 images have no majority").wait_for()
    assert page.get_by_role("region", name="Agreement").locator("td b").first.inner_text() == "0%"
    user.type("Who adjudicates?", "cy")
    user.press("Make their link")
    link = page.get_by_role("link", name="Open cy’s link").get_attribute("href")
    user.see("Disagreements", check=True)
    assert rate(link, "woman") == 4
    page.get_by_text("All settled: 4 images.").wait_for()


def test_a_mistaken_request_draws_nothing_and_leaves_the_links_working(serve, client, study):
    own = client(serve(study))
    assert own.post("rating/links", json={"raters": ["ann"], "sample": 0}).status_code == 400
    assert own.get("rating").json()["raters"] == []
    own.post("rating/links", json={"raters": ["ann"], "sample": 2})
    link = own.get("rating").json()["rating"]["links"]["ann"]
    assert (
        "not a region"
        in own.post("rating/links", json={"raters": ["bo"], "cover": ["middle"]}).json()["detail"]
    )
    assert rate(link, "woman") == 2


@pytest.mark.slow
def test_a_rater_elsewhere_gets_a_file_and_their_answers_are_added(serve, visit, browser, study, tmp_path):
    user = Keyboard(page := visit(serve(study), "rate"))
    user.type("Raters, one name a line", "ann")
    user.type("Images in the sample", "1", "spinbutton")
    user.press("by email", "radio")
    user.press("Draw the sample")
    with page.expect_download() as packet:
        user.press("Download rate-ann.html", "link")
    packet.value.save_as(tmp_path / "packet.html")

    with browser.new_page() as elsewhere:
        elsewhere.goto((tmp_path / "packet.html").as_uri())
        press(elsewhere, "2")
        with elsewhere.expect_download() as answers:
            elsewhere.locator("#rest-download").click()
        answers.value.save_as(tmp_path / "answers.json")

    user.press("Add returned answers", "link")
    user.pick_file(tmp_path / "answers.json")
    user.press("Continue")
    user.see("What that gives", check=True)
    user.press("Add them")
    page.get_by_text("1 of 1").wait_for()
    assert stored(study)[["rater", "answer"]].to_numpy().tolist() == [["ann", "man"]]


def test_rating_until_settled_says_where_the_rounds_stand(serve, client, tmp_path):
    rows = genders(3, 3, by="judge", generator="a") + genders(3, 3, by="judge", generator="b")
    own = client(
        serve(filled_study(tmp_path, pictured(rows), compare=["generator"], judges=["siglip"]).folder)
    )
    assert own.get("rating").json()["is_judged"]
    own.post("rating/links", json={"raters": ["ann"], "sample": 4})
    rate(own.get("rating").json()["rating"]["links"]["ann"], "man")
    own.post("rating/links", json={"raters": ["ann"], "until_settled": True})
    served = own.get("rating").json()["rating"]
    assert served["command"].endswith("--rater ann --until-settled")
    assert served["rounds"].startswith("Round 1 of at most 1. Items left: 8 for ann.")
    rate(served["links"]["ann"], "woman")
    assert own.get("rating").json()["rating"]["rounds"].startswith("The last round is rated.")
