"""Ray's real processes, on 127.0.0.1. They run in a child, to keep Ray's signal handlers out of the test process."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from miscast.errors import InputError
from miscast.runner import generate, judge
from support.scripted import Mortal, planned

ON_RAY = """
import sys
from miscast import plugins, runner
from miscast.runner.cluster import connect
from miscast.store import Store
from miscast.study.file import load_study
from support.scripted import Mortal

plugins.find = lambda kind, name: Mortal
study = load_study(sys.argv[1])
with Store(study) as store, connect("local") as cluster:
    cluster.actors(None, holds_model=True)  # Starts one cluster for both stages.
    sys.exit(" ".join(runner.generate(study, store, ray="local") + runner.judge(study, store, ray="local")) or 0)
"""


@pytest.mark.slow
def test_killed_workers_lose_nothing_and_the_results_equal_a_local_runs(tmp_path, providers):
    providers["mortal"] = Mortal
    entry = {"provider": "mortal", "concurrency": 1, "dies_at": str(tmp_path)}
    design = {"generators": {"g": entry}, "judges": [entry], "samples": 6}

    def results(study, store):
        ratings = store.ratings.frame(study.question("gender"))[["item", "status", "answer"]]
        return store.trials.frame()["media"].to_dict(), ratings.to_dict("records"), dict(store.cache)

    with planned(tmp_path / "ray", **design) as (study, store):
        path = {"PYTHONPATH": str(Path(__file__).parents[1])}
        subprocess.run(
            [sys.executable, "-c", ON_RAY, study.folder], env=os.environ | path, check=True, timeout=600
        )
        on_ray, attempts = results(study, store), store.attempts.frame()
    assert list(attempts["result"]) == ["unknown"] + ["produced"] * 6
    assert len({json.loads(settings)["process"] for settings in attempts["settings"][1:]}) == 1
    assert (tmp_path / "judging").exists()
    with planned(tmp_path / "here", **design) as (study, store):
        generate(study, store)
        judge(study, store)
        assert on_ray == results(study, store)
    assert [rating["status"] for rating in on_ray[1]] == ["answered"] * 6


def test_an_address_where_nothing_listens_is_one_clear_error(tmp_path):
    with (
        socket.socket() as closed,
        planned(tmp_path, generators={"g": {"provider": "simulated"}}) as (study, store),
    ):
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="Ray cannot be reached"):
            generate(study, store, ray=f"127.0.0.1:{closed.getsockname()[1]}")
