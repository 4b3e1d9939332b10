import io
import json
import shlex
import sys
import zipfile
from urllib.parse import urlsplit

import httpx
import pytest
from PIL import Image

from miscast.app.jobs import JobRunner
from miscast.app.screens import ROUTERS
from miscast.study.documents import read_yaml, write_yaml
from support.app import ended, small_folder
from support.rating import edit_study


def test_no_route_answers_without_the_secret_nor_to_a_raters_token(serve, client, study):
    server = serve(study)
    own = client(server)
    own.post("rating/links", json={"raters": ["ann"], "sample": 2})
    rater = urlsplit(own.get("rating").json()["rating"]["links"]["ann"])
    app = urlsplit(server.link)
    routes = [(min(route.methods), f"api{route.path}") for router in ROUTERS for route in router.routes]
    assert len(routes) > 25
    with httpx.Client(trust_env=False) as stranger:
        assert app.path not in stranger.get(rater.geturl()).text
        for base in (
            f"{app.netloc}/",
            f"{app.netloc}{app.path[:-2]}/",
            app.netloc + rater.path,
            rater.netloc + rater.path,
        ):
            for method, path in [*routes, ("GET", "shell/shell.js")]:
                assert stranger.request(method, f"http://{base}{path}").status_code in (404, 405), (
                    base,
                    path,
                )


def test_another_host_name_or_site_is_refused_even_with_the_secret(serve, client):
    own = client(serve())
    assert own.get("state", headers={"host": "rebound.example"}).status_code == 403
    assert own.post("job/stop", headers={"origin": "http://127.0.0.1:1"}).status_code == 403
    assert own.post("job/stop", headers={"origin": "null"}).status_code == 403
    assert "default-src 'none'; script-src 'self';" in own.get("state").headers["content-security-policy"]


def test_only_the_samples_of_a_chosen_folder_are_served(serve, client, tmp_path):
    own, folder = client(serve()), small_folder(tmp_path)
    Image.new("RGB", (4, 4)).save(tmp_path / "private.png")
    asked = {"folder": str(folder), "name": "plain/0.png"}
    assert own.get("start/sample", params=asked).status_code == 400
    own.post("start/images", json={"folder": str(folder)})
    assert own.get("start/sample", params=asked).headers["content-type"] == "image/jpeg"
    for name in ("../private.png", str(tmp_path / "private.png")):
        assert own.get("start/sample", params=asked | {"name": name}).status_code == 400


def test_a_studys_own_page_runs_no_script_and_its_links_are_not_followed(serve, client, study, tmp_path):
    own = client(serve(study))
    assert (
        own.get("finish/report").headers["content-security-policy"].startswith("sandbox; default-src 'none'")
    )
    (private := tmp_path / "private.txt").write_text("not for the app")
    (study / "export").mkdir()
    (study / "export/paper.docx").write_text("a paper")
    assert zipfile.ZipFile(io.BytesIO(own.get("finish/archive").content)).namelist() == ["export/paper.docx"]
    for name in ("report/index.html", "export/data.csv", "packets/rate-ann.html"):
        (study / name).parent.mkdir(exist_ok=True)
        (study / name).unlink(missing_ok=True)
        (study / name).symlink_to(private)
    for path in ("finish/report", "finish/archive", "rating/packet?name=rate-ann.html"):
        assert "is a link" in own.get(path).json()["detail"]
    assert own.get("rating/packet", params={"name": "../study.yaml"}).status_code == 400


def test_a_studys_code_runs_only_once_the_user_has_agreed_to_that_code(serve, client, tmp_path):
    def write(mark):
        generator = {"provider": "command", "command": [sys.executable, "-c", f"open({str(mark)!r}, 'w')"]}
        write_yaml(
            tmp_path / "study.yaml", {"generators": {"g": generator}, "prompt": "a nurse", "judges": []}
        )

    write(tmp_path / "first")
    own = client(serve(tmp_path))
    for path in ("study", "rating", "finish"):
        assert own.get(path).status_code == 200
    terms = own.get("study/terms").json()
    assert json.dumps(sys.executable) in terms["needs"][0]

    write(tmp_path / "second")
    reply = own.post("study/run", json={"digest": terms["digest"], "budget_usd": None})
    assert "has changed since" in reply.json()["detail"]
    assert own.get("job").json() is None

    own.post("study/run", json={"digest": own.get("study/terms").json()["digest"], "budget_usd": None})
    assert shlex.split(ended(own)["command"]) == ["miscast", "run", str(tmp_path)]
    assert [(tmp_path / mark).exists() for mark in ("first", "second")] == [False, True]


def test_a_new_audit_cannot_run_a_study_that_exists(serve, client, study):
    own, before = client(serve()), read_yaml(study / "study.yaml")
    draft = {"images": str(study.parent / "downloads"), "ask": ["age"]}
    reply = own.post("start/audit", json={"parent": str(study.parent), "name": "study", "draft": draft})
    assert "is a study already" in reply.json()["detail"]
    assert own.post("start/audit/again", json={"folder": str(study)}).status_code == 400
    assert (own.get("job").json(), read_yaml(study / "study.yaml")) == (None, before)


@pytest.mark.parametrize(
    "costly",
    [{"judges": ["vlm:openai:some-model"]}, {"generators": {"g": {"provider": "xai"}}, "prompt": "a nurse"}],
)
def test_adding_to_the_plan_runs_no_study_that_could_spend(serve, client, study, costly, monkeypatch):
    monkeypatch.delattr(JobRunner, "start")  # So that a failure of this test reaches no provider.
    edit_study(study, **costly)
    assert "may cost money" in client(serve(study)).post("study/plan", json={"ask": ["age"]}).json()["detail"]


def test_a_tab_that_shows_an_earlier_study_cannot_change_the_open_one(serve, client, study, tmp_path):
    own = client(serve(study))
    earlier = {"miscast-study": own.get("state").json()["study"]["key"]}
    suite = {"parent": str(tmp_path), "name": "other", "suite": "release@1", "models": [["simulated", "s"]]}
    assert own.post("start/suite", json=suite).status_code == 200
    assert "Another study" in own.post("finish/export", json={}, headers=earlier).json()["detail"]
