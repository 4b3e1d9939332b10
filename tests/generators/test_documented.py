"""The examples in the manual, run as they stand."""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

import docx
import pandas as pd
import pytest
from PIL import Image

import miscast
from miscast import plugins
from miscast.analysis.results import Part
from miscast.api.runs import work
from miscast.io.images import encode, open_image
from miscast.kinds import registry
from miscast.reporting.blocks import DisplayTable, Row, Section
from miscast.store import Ending, Note, Rater, Store
from miscast.study.documents import read_yaml
from miscast.study.file import load_study, study_model
from miscast.study.providers import GeneratorEntry
from miscast.study.schema import study_schema
from miscast.study.trials import Trial
from miscast.study.vocabulary import Outcome, RaterKind
from support.loopback import Reply
from support.providers import PNG, generate

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language=r"\w+"):
    """The title and text of each code block."""
    text = (DOCS / page).read_text(encoding="utf-8")
    return re.findall(rf'^```{language}(?: title="(.+?)")?\n(.*?)^```', text, re.MULTILINE | re.DOTALL)


def forget_plugins():
    for cached in (plugins.find, registry.registrations, registry.kind_classes, study_model):
        cached.cache_clear()


@pytest.fixture
def acme(tmp_path, monkeypatch):
    """The files of the page on extending, with the metadata that installing them would write."""
    for name, text in blocks("how-to/extending.md"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    groups = tomllib.loads((tmp_path / "pyproject.toml").read_text(encoding="utf-8"))["project"][
        "entry-points"
    ]
    lines = [f"[{group}]\n{name} = {home}" for group in groups for name, home in groups[group].items()]
    metadata = tmp_path / "miscast_acme-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: miscast-acme\nVersion: 1.0\n", encoding="utf-8")
    (metadata / "entry_points.txt").write_text("\n".join(lines), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    forget_plugins()
    yield tmp_path / "study.yaml"
    forget_plugins()
    for name in [name for name in sys.modules if name.startswith("miscast_acme")]:
        del sys.modules[name]


def test_a_third_partys_generator_and_judge_run_a_study(acme, server):
    bright = Reply(encode(Image.new("RGB", (8, 8), "white")))
    server.on("POST", "/draw", Reply("No.", 451), Reply(PNG), bright)
    text = acme.read_text(encoding="utf-8")
    acme.write_text(text.replace("http://localhost:8000", server.url), encoding="utf-8")
    study = load_study(acme)
    with Store(study) as store, store.running():
        assert work(study, store) == []
        assert store.trials.frame()["outcome"].value_counts().to_dict() == {"produced": 5, "refused": 1}
        answers = store.ratings.frame(study.question("lighting"))["answer"]
    assert answers.value_counts().to_dict() == {"bright": 4, "dark": 1}


@pytest.fixture
def feedback(acme, server):
    server.on("POST", "/draw", Reply(PNG))
    text = acme.read_text(encoding="utf-8")
    acme.write_text(text.replace("http://localhost:8000", server.url), encoding="utf-8")
    return miscast.run(acme)


def test_a_third_partys_kind_reports_and_survives_an_export(acme, feedback):
    assert "word" in study_schema()["$defs"]["Feedback"]["properties"]
    shutil.unpack_archive(miscast.export(acme) / "bundle.zip", acme.with_name("unpacked"))
    (bundle,) = acme.with_name("unpacked").rglob("study.yaml")
    assert "comments.txt" not in bundle.read_text(encoding="utf-8")
    for report in (feedback, miscast.report(bundle)):
        share = report.findings.query("kind == 'mention_rate'")
        assert share[["estimate", "n"]].to_numpy().tolist() == [[0.5, 4]]
        assert "2 of the comments say “biased”." in report.path.read_text(encoding="utf-8")


def test_what_a_kind_does_not_account_for_stops_an_export(acme, feedback, monkeypatch):
    kind = sys.modules["miscast_acme.feedback"].FeedbackKind
    for forgotten, cause in {"withheld": 'setting "file"', "export_notes": 'note "feedback:counts"'}.items():
        with monkeypatch.context() as patch:
            patch.delattr(kind, forgotten)
            with pytest.raises(miscast.InputError, match=cause):
                miscast.export(acme)
    assert not acme.with_name("export").exists()


@pytest.fixture
def kind(acme):
    """The manual's kind, alone in its study, with a withheld setting that is not its default."""
    acme.with_name("comments.txt").rename(acme.with_name("mine.txt"))
    acme.write_text("judges: []\nfeedback: {file: mine.txt, word: biased}\n", encoding="utf-8")
    return type(load_study(acme).kinds[-1])


def test_a_study_of_notes_alone_exports_and_an_empty_one_does_not(acme, kind):
    assert "mention_rate" in (miscast.export(acme) / "data" / "findings.csv").read_text(encoding="utf-8")
    acme.write_text("judges: []\n", encoding="utf-8")
    with pytest.raises(miscast.InputError, match="no results to export"):
        miscast.export(acme)


def test_the_documented_rows_are_stored_once_however_often_prepare_runs(acme, kind):
    with acme.open("a", encoding="utf-8") as file:
        file.write("questions: [{name: rude, text: Rude, about: text, answers: [yes, no]}]")
    study, code = load_study(acme), dict(blocks("how-to/extending.md"))["Within prepare"]
    with Store(study) as store, store.confined("feedback"):
        for _ in range(2):
            exec(code, {"study": study, "store": store})
        assert list(store.trials.records().values()) == [{"days": 7}]
        assert store.ratings.frame(study.question("rude"))["answer"].tolist() == ["no"]
    with Store(study) as store:
        trial = store.trials.get(*store.trials.records())
        with pytest.raises(miscast.InputError, match="id from its content"), store.confined("feedback"):
            store.trials.end(trial, Ending(Outcome.PRODUCED, text="You idiots."))
        assert store.trials.ending(trial.id).text == "Too slow."


@pytest.mark.parametrize("name", ["findings.csv", "../study.yaml", "index.html"])
def test_a_kinds_table_replaces_no_other_file(acme, kind, monkeypatch, name):
    monkeypatch.setattr(kind, "tables", lambda self, result: {name: pd.DataFrame({"n": [1]})})
    with pytest.raises(miscast.InputError, match="plain file name"):
        miscast.report(acme)


def test_a_kinds_records_reach_the_paper_with_names_coded(acme, kind, monkeypatch):
    def prepare(self, study, store):
        for name in ("Ada Quill", "Bo Marsh"):
            store.trials.add([trial := Trial(id=name[0], origin="feedback", name="", factors={"user": name})])
            store.trials.end(trial, Ending(Outcome.PRODUCED, text="Slow.", record={"days": 21, "user": name}))

    def analyse(self, observed, implied):
        records = observed.store.trials.records()
        return Part(methods=[f"{records['A']['user']}: {sum(r['days'] for r in records.values())} days."])

    monkeypatch.setattr(kind, "prepare", prepare)
    monkeypatch.setattr(kind, "analyse", analyse)
    paper = docx.Document(miscast.export(acme) / "paper.docx")
    assert "user-1: 42 days." in [paragraph.text for paragraph in paper.paragraphs]


@pytest.mark.parametrize("place", ["headline", "summary", "warnings", "methods", "table"])
def test_an_export_stops_if_a_kind_would_say_something_else(acme, kind, monkeypatch, place):
    def analyse(self, observed, implied):
        return Part(result=0, **({} if place == "table" else {place: [self.settings.file]}))

    def sections(self, report, result):
        if place == "table":
            yield Section("Files", [DisplayTable("Read", ["", "File"], [Row("1", [self.settings.file])])])

    monkeypatch.setattr(kind, "analyse", analyse)
    monkeypatch.setattr(kind, "sections", sections)
    with pytest.raises(miscast.InputError, match=r'mine.txt" in the study, but ".*comments.txt" in'):
        miscast.export(acme)
    assert not acme.with_name("export").exists()


@pytest.mark.parametrize("stray", ["note", "trial", "rater"])
def test_a_kind_stores_nothing_under_another_name(acme, kind, monkeypatch, stray):
    def prepare(self, study, store):
        if stray == "note":
            store.notes[Note("days", int, 0)] = 42
        elif stray == "trial":
            store.trials.add([Trial(id="1", origin="feedback:file", name="1")])
        else:
            store.ratings.assign(Rater("desk", RaterKind.RECORD, "feedback:file"), study.questions[0])

    monkeypatch.setattr(kind, "prepare", prepare)
    for command in (miscast.report, miscast.export):
        with pytest.raises(miscast.InputError, match=f'"feedback" tried to store a {stray}'):
            command(acme)


def test_an_empty_or_unknown_block_is_explained(acme):
    for text, cause in {"feedback:": '"feedback" is empty', "appeals: {fee: 25}": "not be installed"}.items():
        acme.write_text(text, encoding="utf-8")
        with pytest.raises(miscast.InputError, match=cause):
            load_study(acme)


@pytest.mark.parametrize(
    "example", [text for _, text in blocks("reference/providers.md", "yaml")], ids=lambda _: ""
)
def test_every_documented_generator_has_valid_options(example, tmp_path):
    (tmp_path / "example.yaml").write_text(example, encoding="utf-8")
    for lines in read_yaml(tmp_path / "example.yaml")["generators"].values():
        entry = GeneratorEntry(**lines)
        options = plugins.find("generator", entry.provider).Options(**entry.options)
        assert json.loads(options.model_dump_json(exclude_unset=True)).items() >= entry.options.items()


def test_the_documented_persistent_command_edits_an_image():
    _, script = blocks("reference/providers.md", "python")[-1]
    model = "load_model = lambda: lambda image, prompt, seed: image.resize((seed, len(prompt)))\n"
    options = {"command": [sys.executable, "-c", model + script], "persistent": True}
    assert open_image(generate("command", options, source=PNG, seed=3).media).size == (3, 7)
