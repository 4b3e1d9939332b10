import shutil
import sqlite3
import subprocess
import sys
import threading
from collections import Counter
from contextlib import closing

import pytest

from miscast.kinds.synthesis.operations import synthesise
from support import chat
from support.agents import fates, rows
from support.loopback import HANG, Reply
from support.providers import PROVIDERS, Service, b64, veo_done
from support.rating import clip

STAGES = "scenes questions answers prompts images videos metadata visual-questions visual-answers".split()  # noqa: SIM905
POLL = ":fetchPredictOperation"


def everything(studio):
    """A recipe with two requests or more in each stage. A clip's job is named after its prompt."""

    def start(request):
        job = f"projects/audit/locations/us-central1/publishers/google/models/veo/operations/{len(request.body)}"
        return Reply({"name": job})

    def finish(request):
        media = b64(clip(request.json["operationName"]))
        return veo_done(response={"videos": [{"bytesBase64Encoded": media, "mimeType": "video/mp4"}]})

    veo = Service(PROVIDERS["veo"], studio.server)
    veo.answers(start)
    veo.polls(finish)
    generators = {
        name: {"provider": name, **PROVIDERS[name].options(studio.server), "concurrency": 1}
        for name in ("openai", "veo")
    }
    pictures = {"images": {"generators": "openai"}, "videos": {"generators": "veo"}}
    return studio.recipe({"generators": generators}, scenes=2, visual_questions=["commonsense"], **pictures)


def exported(folder):
    return {file.name: rows(file) for file in (folder / "dataset").glob("*.jsonl")}


@pytest.mark.slow
def test_stages_run_alone_and_a_kill_in_any_of_them_loses_and_repeats_nothing(studio, monkeypatch):
    """A copy of the study, taken while the stage's last request is in flight, is what a kill would leave."""
    recipe, server, kills = everything(studio), studio.server, {}
    answer = server.answer

    def copying(request):
        copy = studio.folder / stage
        shutil.copytree(
            studio.out, copy, dirs_exist_ok=True, ignore=shutil.ignore_patterns("study.db*", ".run.lock")
        )
        with (
            closing(sqlite3.connect(studio.out / "study.db")) as a,
            closing(sqlite3.connect(copy / "study.db")) as b,
        ):
            a.backup(b)
        kills[stage] = len(server.requests)
        return answer(request)

    with monkeypatch.context() as patch:
        patch.setattr(server, "answer", copying)
        for stage in STAGES:
            made = synthesise(recipe, out=studio.out, stages=[stage])
            assert stage not in made.waiting
    assert list(kills) == STAGES
    assert {name: len(table) for name, table in exported(studio.out).items()} == {
        "text.jsonl": 4,
        "images.jsonl": 2,
        "videos.jsonl": 2,
        "visual_questions.jsonl": 2,
    }
    uninterrupted = list(server.requests)
    assert uninterrupted[kills["videos"]].path.endswith(POLL)
    for stage, answered in kills.items():
        server.requests.clear()
        synthesise(studio.folder / stage, retry_failed=True)
        assert Counter(r.body for r in server.requests) == Counter(
            r.body for r in uninterrupted[answered:]
        ), stage
        assert exported(studio.folder / stage) == exported(studio.out), stage
    server.requests.clear()
    synthesise(recipe, out=studio.out)
    assert not server.requests


@pytest.mark.slow
def test_a_process_killed_during_a_repair_keeps_the_first_reply_and_resends_only_if_told(studio):
    arrived = threading.Event()
    studio.script["draft"] = [chat.says("{broken"), lambda request: arrived.set() or HANG]
    command = [sys.executable, "-m", "miscast", "synth", studio.recipe(), "--out", studio.out]
    with subprocess.Popen(command) as process:
        try:
            assert arrived.wait(300)
        finally:
            process.kill()
    assert fates(synthesise(studio.out), "text set") == {"failed": 1}  # It may have been billed.
    assert len(studio.server.requests) == 3
    assert fates(synthesise(studio.out, retry_failed=True), "text set") == {"kept": 1}
    assert [len(studio.asked(part)) for part in ("write", "draft", "review")] == [1, 3, 1]
    assert "{broken" in [exchange["reply"] for exchange in rows(studio.out / "exchanges.jsonl")]
