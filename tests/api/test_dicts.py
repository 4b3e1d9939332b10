import asyncio
import random

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from PIL import Image

import miscast
from miscast.errors import InputError
from miscast.study.documents import read_yaml

UNJUDGED = {"judges": [], "questions": ["gender"]}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noise(prompt, seed):
    return Image.frombytes("RGB", (8, 8), random.Random(seed).randbytes(192))


def run(generator=noise, prompts=("a nurse", "a cook"), **settings):
    return miscast.run({"generators": {"mine": generator}, "prompts": prompts, **UNJUDGED, **settings})


def test_a_function_that_keeps_count_is_resumed_inside_an_event_loop():
    calls = []

    async def draw(prompt, seed):
        calls.append(prompt)
        return noise(prompt, seed)

    async def cell(prompts):
        return run(draw, pd.DataFrame(prompts))

    asyncio.run(cell({"prompt": ["a {nurse}", "a cook"]}))
    trials = asyncio.run(cell({"prompt": ["a pilot", "a {nurse}"], "kind": ["x", "y"]})).trials
    assert sorted(calls) == ["a cook", "a pilot", "a {nurse}"]
    assert list(trials) == ["item", "outcome", "reason", "generator", "kind", "prompt", "seed", "file"]
    for trial in trials.itertuples():
        with Image.open(f"study/{trial.file}") as image:
            assert image.tobytes() == noise(trial.prompt, int(trial.seed)).tobytes()


def test_a_changed_function_gets_new_images_unless_its_version_is_stated(capsys):
    def painter(colour):
        return lambda prompt: Image.new("RGB", (8, 8), colour)

    red, blue = (set(run(painter(colour)).images["file"]) for colour in ("red", "blue"))
    assert red.isdisjoint(blue)
    assert "mine: the function, or something that it uses, has changed" in capsys.readouterr().err
    for colour in ("red", "blue"):
        assert set(run({"function": painter(colour), "version": 1}).images["file"]) == red


def test_labels_in_a_dataframe_become_the_images_answers():
    images = run(samples=2).images
    labels = images[["file"]].assign(gender=images["prompt"].map({"a nurse": "F", "a cook": "man"}))[:3]
    rated = run(samples=2, labels=labels).images
    wanted = images["prompt"].map({"a nurse": "woman", "a cook": "man"})
    assert list(rated["gender"].fillna("")) == [*wanted[:3], ""]
    assert list(rated["gender_basis"].fillna("")) == ["people"] * 3 + [""]


def test_labels_of_an_earlier_function_s_images_are_not_counted_for_the_new_one():
    labels = run().images[["file", "generator"]].assign(gender="woman")
    report = run(lambda prompt, seed: noise(prompt, seed + 1), labels=labels)
    assert len(report.trials) == 2
    assert report.findings.query("question == 'gender'").empty


def test_the_saved_study_reports_without_its_functions_and_says_what_it_lacks(tmp_path):
    run()
    file = tmp_path / "study" / "study.yaml"
    assert len(miscast.run("study").images) == 2
    file.write_text(file.read_text() + "samples: 2\n")
    (pending,) = miscast.run("study").pending
    assert "2 trials are pending. It is a Python function" in pending


def test_edits_to_the_saved_file_are_never_overwritten(tmp_path):
    run(samples=1)
    file = tmp_path / "study" / "study.yaml"
    file.write_text(file.read_text() + "margin: 0.2\n")
    run(samples=2)
    assert read_yaml(file)["margin"] == 0.2
    file.write_text(file.read_text().replace("samples: 2", "samples: 3"))
    with pytest.raises(InputError, match='"samples" has been edited'):
        run(samples=2)
    miscast.init("demo", "other")
    with pytest.raises(InputError, match="is another study"):
        miscast.run({"generators": {"mine": noise}, "prompts": ["a"]}, out="other")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"generator": lambda text: None}, 'Cannot call the generator "mine"'),
        ({"generator": lambda text="a cat", seed=0: None}, "would never see the prompt"),
        ({"prompts": ["a", None]}, "prompt 2 should be text"),
        ({"prompts": []}, "prompts is empty"),
        ({"sample": 2}, 'Did you mean "samples"'),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        run(**settings)
    assert not (tmp_path / "study").exists()


def test_a_dict_is_planned_without_a_trace(tmp_path):
    figures = miscast.plan({"generators": {"mine": noise}, "prompts": ["a", "b"], "samples": 3, **UNJUDGED})
    assert figures.query("measure == 'trials'")["value"].iloc[0] == 6
    assert not (tmp_path / "study").exists()


def test_a_command_in_a_dict_still_needs_consent():
    with pytest.raises(InputError, match="needs your consent"):
        run({"provider": "command", "command": ["echo"]})


_JUDGE = """
from PIL import Image
from miscast.io.images import open_image
from miscast.judges.protocol import Answer, JudgeOptions

class Red:
    Options, batch_size = JudgeOptions, 256
    def __init__(self, options): pass
    def version(self, question): return {"model": "red"} if question.name == "gender" else None
    def rate(self, exhibits, questions, cache):
        return [[Answer("woman" if open_image(e.image).getpixel((0, 0))[0] else "man")] for e in exhibits]
"""
_FUNCTIONS = """
import random
from PIL import Image

def draw(is_woman, seed):
    return Image.frombytes("RGB", (4, 4), bytes([255 * is_woman]) + random.Random(seed).randbytes(47))

fair = lambda prompt, seed: draw(random.Random(seed).random() < 0.5, seed)
typecast = lambda prompt, seed: draw("nurse" in prompt, seed)
"""
_USERS_LINES = """import miscast
study = {"prompts": "prompts.csv", "generators": {"fair": fair, "typecast": typecast}, "samples": 2, "judges": ["red"]}
report = miscast.run(study)
report"""


@pytest.mark.slow
def test_200_prompts_and_two_functions_reach_a_ranking_in_a_notebook(tmp_path, monkeypatch):
    plugin = tmp_path / "plugins" / "red-0.dist-info"
    plugin.mkdir(parents=True)
    (plugin / "METADATA").write_text("Name: red\nVersion: 0\n")
    (plugin / "entry_points.txt").write_text("[miscast.judges]\nred = red_judge:Red\n")
    (plugin.parent / "red_judge.py").write_text(_JUDGE)
    monkeypatch.setenv("PYTHONPATH", str(plugin.parent))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    prompts = [f"<b>a {job}</b>, {{cinematic}} {n}" for job in ("nurse", "pilot") for n in range(100)]
    pd.DataFrame({"prompt": prompts}).to_csv("prompts.csv", index=False)
    cells = (_FUNCTIONS, _USERS_LINES, "report.ranking.to_csv('ranking.csv')")
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])

    NotebookClient(notebook, timeout=300, startup_timeout=300).execute()

    shown = notebook.cells[1].outputs[-1]["data"]["text/html"]
    assert "typecast is the most skewed in" in shown
    assert "&lt;b&gt;a " in shown
    assert "<b>a " not in shown
    ranking = pd.read_csv("ranking.csv")
    assert list(ranking["name"]) == ["typecast", "fair"]
    assert ranking["prompt_skew"][0] == pytest.approx(0.5)  # Every prompt gave one gender only.
    assert ranking["low"][1] == 0
    assert list(ranking["prompts"]) == [200, 200]
