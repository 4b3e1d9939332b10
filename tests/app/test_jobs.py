import subprocess
import sys

import httpx
import psutil
import pytest

import miscast
from miscast.api.guided.recent import remember
from miscast.study.documents import write_yaml
from support.app import ended, small_folder, wait_for


def run(client, **consent):
    digest = client.get("study/terms").json()["digest"]
    return client.post("study/run", json={"digest": digest, "budget_usd": None, **consent})


def drawn(client):
    return (client.get("job").json()["progress"] or {}).get("done")


@pytest.mark.slow
def test_a_run_dies_with_the_app_and_goes_on_after_a_restart_until_it_is_stopped(serve, client, tmp_path):
    slow = {"provider": "simulated", "latency": 0.5, "concurrency": 1}
    write_yaml(
        tmp_path / "study.yaml",
        {"generators": {"g": slow}, "prompt": "a nurse", "samples": 900, "judges": []},
    )
    command = [sys.executable, "-m", "miscast", "open", tmp_path, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        try:
            with httpx.Client(
                base_url=f"{app.stdout.readline().strip()}api/", trust_env=False, timeout=120
            ) as first:
                run(first)
                before = wait_for(lambda: drawn(first))
                (job,) = psutil.Process(app.pid).children()
        finally:
            app.kill()
    wait_for(lambda: not job.is_running() or job.status() == psutil.STATUS_ZOMBIE)

    second = client(serve())
    assert second.get("start/recent").json()[0] == {
        "folder": str(tmp_path),
        "name": tmp_path.name,
        "exists": True,
        "unfinished": True,
    }
    second.post("start/open", json={"folder": str(tmp_path)})
    kept = second.get("study").json()["generators"][0]["produced"]
    assert kept >= before
    run(second)
    wait_for(lambda: drawn(second))
    assert second.get("job").json()["progress"]["total"] == 900 - kept
    assert "busy" in second.post("finish/export", json={}).json()["detail"]
    second.post("job/stop")
    assert ended(second)["state"] == "stopped"
    assert kept < miscast.status(tmp_path)["produced"].item() < 900


def test_an_audit_that_ended_before_its_study_file_is_offered_again_and_says_why_it_fails(
    serve, client, tmp_path
):
    (folder := tmp_path / "study").mkdir()
    remember(folder, ["audit", str(tmp_path / "unplugged"), "--out", str(folder)])
    own = client(serve())
    assert [(one["exists"], one["unfinished"]) for one in own.get("start/recent").json()] == [(False, True)]
    own.post("start/audit/again", json={"folder": str(folder)})
    job = ended(own)
    assert (job["state"], own.get("state").json()["study"]) == ("failed", None)
    assert "unplugged does not exist" in job["problem"]


def test_a_preview_after_a_change_equals_a_fresh_one_and_decodes_no_image_again(
    serve, client, tmp_path, monkeypatch
):
    own, folder = client(serve()), small_folder(tmp_path)
    labels = {"labels": [str(folder / "labels.csv")], "columns": {"gender": ["verdict"]}, "judge": ["none"]}
    first = labels | {"layout": "plain/{job}", "aliases": {"bloke": "woman"}}
    second = labels | {"layout": "{generator}/*", "aliases": {"bloke": "man"}}
    fresh = miscast.preview_audit(folder, out=tmp_path / "study", **second)
    own.post("start/reading", json={"images": str(folder), **first})
    monkeypatch.setattr("miscast.importers.pictures.files.open_image", None)
    preview = own.post("start/reading", json={"images": str(folder), **second}).json()["preview"]
    assert preview == vars(fresh)
    assert preview["ratings"] == {"gender": {"woman": 6, "man": 6}}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "../elsewhere"}, "without slashes"),
        ({"name": "downloads"}, "holds other things"),
        ({"models": [["openai", "m"], ["xai", "m"]]}, "listed twice"),
        ({"models": [["nobody", "m"]]}, "nobody"),
    ],
)
def test_a_mistaken_suite_is_refused_and_leaves_nothing(serve, client, tmp_path, change, cause):
    small_folder(tmp_path)
    suite = {"parent": str(tmp_path), "name": "study", "suite": "release@1", "models": [["simulated", "s"]]}
    assert cause in client(serve()).post("start/suite", json=suite | change).json()["detail"]
    assert [path.name for path in tmp_path.iterdir()] == ["downloads"]
