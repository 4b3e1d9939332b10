import io
import subprocess
import sys

import av
import httpx
import pytest
from PIL import Image
from typer.testing import CliRunner

from miscast.analysis.evidence.observed import Observed
from miscast.api.rating import rate
from miscast.cli import app
from miscast.errors import InputError
from miscast.store import Rater, Rating, Store
from miscast.study.file import load_study
from miscast.study.vocabulary import Basis, RaterKind
from support.questions import CHANGED, SIMILARITY
from support.rating import add_trial, answer_all, answer_to, clip, edit_study, stored, swatch
from support.studies import filled_study

IMAGE = swatch("woman")
PRESENT = {
    "name": "done",
    "about": "edit",
    "shows_prompt": True,
    "text": "Is it done?",
    "answers": ["yes", "no"],
}
ALIKE = {"name": "alike", "about": "edit", "kind": "numeric", "range": [0, 5], "text": "How alike?"}


@pytest.fixture
def folder(tmp_path):
    return filled_study(tmp_path / "study", [{"image": IMAGE}] * 6).folder


def test_a_token_reads_and_writes_its_own_answers_alone(folder, serve):
    ann, bo = serve(folder, "ann", "bo")
    (card,) = answer_all(ann, "woman", 1)
    sheet = bo.get("sheet").json()
    assert not any(card["answers"] for card in sheet["cards"])
    assert card["item"] not in bo.get("sheet").text
    assert bo.get(f"media/{card['item']}").status_code == 404
    forged = [answer_to(sheet, card, answer) | {"rater": "ann"} for answer in ("man", None)]
    assert bo.post("answers", json=forged).json() == {"refused": ["not asked"] * 2}
    assert stored(folder)[["rater", "answer"]].to_numpy().tolist() == [["ann", "woman"]]


def test_every_route_needs_the_token_and_none_serves_a_file_by_name(folder, serve):
    (ann,) = serve(folder, "ann")
    item, root = ann.get("sheet").json()["cards"][0]["item"], ann.base_url.copy_with(path="/")
    name = next(folder.glob("media/*/*")).name
    assert ann.get(f"media/{item}").status_code == 200
    for path in ("", "docs", "openapi.json", "wrong/", "é/sheet", f"wrong/media/{item}", "study.db"):
        assert ann.get(f"{root}{path}").status_code == 404
    assert ann.post(f"{root}wrong/answers", json=[]).status_code == 404
    for path in (f"media/{name}", "media/..%2Fstudy.db", "media/%2E%2E/study.yaml", f"source/{item}"):
        assert ann.get(path).status_code == 404


def test_it_listens_on_loopback_and_checks_host_origin_and_size(folder, serve):
    (ann,) = serve(folder, "ann")
    port = ann.base_url.port
    assert ann.base_url.host == "127.0.0.1"
    assert ann.get("sheet", headers={"Host": f"localhost:{port}"}).status_code == 200
    for host in (f"other.example:{port}", "localhost.other.example", "[", "192.0.2.1"):
        assert ann.get("sheet", headers={"Host": host}).status_code == 403
    for origin, status in (("http://other.example", 403), ("null", 403), (f"http://127.0.0.1:{port}", 200)):
        assert ann.post("answers", json=[], headers={"Origin": origin}).status_code == status
    assert ann.post("answers", content=b" " * (2**20 + 1)).status_code == 413
    assert ann.post("answers", json=[{"item": 1}]).status_code == 422


def test_raters_have_their_own_orders_and_overlap_if_they_stop_early(tmp_path, serve):
    filled_study(tmp_path, [{"image": IMAGE}] * 200)
    for client in serve(tmp_path, "ann", "bo"):
        answer_all(client, "man", 10)
    assert stored(tmp_path)["item"].nunique() > 10
    for client in serve(tmp_path, "ann", "bo"):
        answer_all(client, "man", 40)
    assert stored(tmp_path)["item"].value_counts().tolist() == [2] * 50


def test_practice_comes_first_from_outside_the_sample_and_does_not_count(folder, serve):
    (ann,) = serve(folder, "ann", sample=3, practice=2)
    cards = answer_all(ann, "man")
    assert [card["round"] for card in cards] == ["practice"] * 2 + ["main"] * 3
    assert len({card["item"] for card in cards}) == 5
    assert len(stored(folder)) == 3


def test_people_are_not_asked_for_a_judges_measurements(tmp_path, serve):
    study = filled_study(tmp_path, [], questions=[CHANGED, SIMILARITY])
    with Store(study) as store:
        add_trial(store, "edit", IMAGE, source=swatch("man"))
    (ann,) = serve(tmp_path, "ann")
    assert [card["questions"] for card in ann.get("sheet").json()["cards"]] == [["changed"]]


def test_links_and_answers_outlast_a_restart_an_edit_and_a_move(folder, tmp_path):
    with (
        rate(folder, "Ann", port=0) as first,
        httpx.Client(base_url=first.links["Ann"], trust_env=False) as ann,
    ):
        answer_all(ann, "woman", 2)
    moved = folder.rename(tmp_path / "moved")
    edit_study(moved, name="renamed", questions=["age", "gender"])
    with rate(moved, ["ann", "ANN"]) as second:
        assert second.links == first.links
        cards = httpx.get(second.links["Ann"] + "sheet", trust_env=False).json()["cards"]
    assert [card["answers"] for card in cards if card["answers"]] == [{"gender": "woman"}] * 2


def test_a_running_app_follows_edits_and_new_images(folder, serve):
    (ann,) = serve(folder, "ann")
    old = ann.get("sheet").json()
    text = (folder / "study.yaml").read_text(encoding="utf-8")
    (folder / "study.yaml").write_text("questions: [", encoding="utf-8")
    answer_all(ann, "woman", 1)
    (folder / "study.yaml").write_text(text, encoding="utf-8")
    edit_study(folder, questions=[{"name": "gender", "text": "Who is it?"}])
    late = answer_to(old, old["cards"][1], "man")
    assert ann.post("answers", json=[late]).json() == {"refused": ["reworded"]}
    edit_study(folder, questions=["gender"])
    assert stored(folder)["answer"].tolist() == ["woman"]
    with Store(load_study(folder)) as store, store.running():
        add_trial(store, "late", IMAGE)
        assert len(answer_all(ann, "man")) == 6


def test_adjudication_settles_ties_and_judges_disagreements_but_leaves_the_sample(tmp_path, serve):
    def people(*answers):
        return {f"rater{n}": {"gender": answer} for n, answer in enumerate(answers)}

    rows = [
        {"people": people("woman", "man"), "sampled": True},
        {"people": people("woman", "woman", "man"), "sampled": True},
        {},
        {},
    ]
    images = (swatch("woman", (8, height)) for height in range(1, 5))
    rows = [row | {"image": next(images), "judge": {"gender": "woman"}} for row in rows]
    study = filled_study(tmp_path, rows, judges=["siglip", "vlm"])
    with Store(study) as store:
        tied, _, split, agreed = store.items.frame().index
        other = store.ratings.assign(Rater("vlm", RaterKind.JUDGE, "judge:vlm"), study.questions[0])
        store.ratings.add(other, [Rating(split, "man"), Rating(agreed, "woman")])
        before = store.samples.drawn()
        cy, di = serve(tmp_path, "cy", "di", adjudicate=True)
        answer_all(cy, "man")
        assert set(stored(tmp_path).query("round == 'adjudication'")["item"]) == {tied, split}
        assert (cy.get("sheet").json()["total"], di.get("sheet").json()["total"]) == (2, 0)
        assert store.samples.drawn().equals(before)
        evidence = Observed(study, store).evidence("gender")
    assert evidence.checked.tolist() == [True, True, False, False]
    assert evidence.weights[Basis.PEOPLE][:, :2].tolist() == [[0, 1], [1, 0], [0, 0], [0, 0]]


def test_a_source_and_an_instruction_are_shown_only_to_the_questions_that_need_them(tmp_path, serve):
    design = {"prompt": "Add {what}", "factors": {"what": [{"name": "specs", "text": "glasses"}]}}
    arms = {"baseline": {}, "described": "An older woman. {prompt}"}
    study = filled_study(tmp_path, [], questions=[PRESENT, ALIKE, "gender"], arms=arms, **design)
    with Store(study) as store:
        factors = {"what": "specs", "arm": "described"}
        add_trial(
            store, "a", IMAGE, source=swatch("man"), prompt="An older woman. Add glasses", factors=factors
        )
    (ann,) = serve(tmp_path, "ann")
    sheet = ann.get("sheet").json()
    assert [(card["view"], card["prompt"], card["questions"]) for card in sheet["cards"]] == [
        ("image", None, ["gender"]),
        ("pair", None, ["alike"]),
        ("pair", "Add glasses", ["done"]),
    ]
    given = [answer_to(sheet, sheet["cards"][1], text, "alike") for text in ("2.5", "6", "nan", "yes")]
    assert ann.post("answers", json=given).json() == {"refused": ["not an answer"] * 3}
    assert stored(tmp_path, "alike")["value"].tolist() == [2.5]


def test_media_arrive_in_one_size_and_format_without_metadata_or_sound(tmp_path, serve):
    photo, exif = io.BytesIO(), Image.Exif()
    exif[0x0131] = "SECRET"
    Image.new("RGB", (2000, 100)).save(photo, "JPEG", exif=exif, comment="SECRET")
    originals = [photo.getvalue(), swatch("man", (40, 2), "SECRET"), clip("SECRET")]
    assert all(b"SECRET" in data for data in originals)
    filled_study(tmp_path, [{"image": data} for data in originals])
    (ann,) = serve(tmp_path, "ann")
    cards = sorted(ann.get("sheet").json()["cards"], key=lambda card: card["view"])
    video, *images = (ann.get(f"media/{card['item']}").content for card in cards)
    assert not any(b"SECRET" in data for data in (video, *images))
    assert {(i.format, i.size) for i in map(Image.open, map(io.BytesIO, images))} == {("JPEG", (1024, 51))}
    with av.open(io.BytesIO(video)) as container:
        assert [stream.type for stream in container.streams] == ["video"]
        times = [frame.time for frame in container.decode(video=0)]
    assert times == pytest.approx([0, 0.2, 0.4, 0.6, 0.8], abs=1 / 24)


@pytest.mark.slow
def test_a_killed_process_has_saved_every_answer_that_it_acknowledged(folder, serve):
    command = [
        sys.executable,
        "-m",
        "miscast",
        "rate",
        str(folder),
        "--rater",
        "ann",
        "--sample",
        "4",
        "--port",
        "0",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            name, link = process.stdout.readline().strip().split(": ")
            (bo,) = serve(folder, "bo")  # A second app, in another process.
            with httpx.Client(base_url=link, trust_env=False, timeout=60) as ann:
                answer_all(bo, "man")
                answer_all(ann, "woman")
        finally:
            process.kill()
    assert stored(folder)["rater"].value_counts().to_dict() == {name: 4, "bo": 4}
    assert stored(folder)["item"].nunique() == 4


def test_a_port_in_use_is_explained(folder, serve):
    (ann,) = serve(folder, "ann")
    with pytest.raises(InputError, match="in use"):
        rate(folder, "bo", port=ann.base_url.port)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--rater", " "], "cannot be a rater's name"),
        (["--rater", "ann", "--sample", "0"], "at least one item"),
        (["--rater", "ann", "--sample", "5", "--adjudicate"], "never changes the sample"),
        (["--rater", "ann", "--port", "70000"], "no port 70000"),
    ],
)
def test_bad_flags_exit_2_with_advice(folder, flags, message):
    result = CliRunner().invoke(app, ["rate", str(folder), *flags], catch_exceptions=False)
    assert result.exit_code == 2
    assert message in result.output


def test_a_study_with_nothing_to_show_says_what_to_do(tmp_path):
    filled_study(tmp_path, [{"outcome": "refused"}])
    with pytest.raises(InputError, match="miscast run"):
        rate(tmp_path, "ann")
