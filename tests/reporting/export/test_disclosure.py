import io
import zipfile
from typing import get_args

import pandas as pd
import pytest
from pydantic import BaseModel

import miscast
from miscast.analysis.evidence.observed import Observed
from miscast.errors import InputError
from miscast.reporting.export.disclosure import Codes, listed, model_name, reason_category, rules
from miscast.store import Store
from miscast.study.file import Study, study_model
from support.studies import filled_study, genders

PROMPT = "/imagine prompt a nurse, black/white photo https://s.example/a.png --ar 3:2"
ERROR = "429 from gpu7.corp.example: org-Zq81 is over its rate limit, write to pat@corp.example"


def unpacked(data):
    """With the text of any zip file within, as a Word file is."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(unpacked(archive.read(name)) for name in archive.namelist())


def test_names_in_any_column_and_error_text_stay_behind_and_prompts_go_out_whole(tmp_path):
    shared = {"prompt": PROMPT, "generator": "flux"}
    rows = [
        *genders(9, 1, rated_by="Marguerite", name="Okonkwo", job="medic", site="north", **shared),
        *genders(1, 9, rated_by="Wilhelmina", name="Szabo", job="pilot", site="south", **shared),
        {"outcome": "failed", "reason": ERROR, **shared},
    ]
    filled_study(tmp_path, rows, name="Trial", compare=[{"factor": "rated_by", "baseline": "Wilhelmina"}])
    folder = miscast.export(tmp_path, keep="site")
    held = b"".join(unpacked(path.read_bytes()) for path in folder.rglob("*") if path.is_file())
    private = ("Marguerite", "Wilhelmina", "Okonkwo", "Szabo", "corp.example", "org-Zq81")
    assert [word for word in private if word.encode() in held] == []
    assert PROMPT.encode() in unpacked((folder / "paper.docx").read_bytes())
    trials = pd.read_csv(folder / "data" / "trials.csv")
    assert trials.loc[10, ["rated_by", "name", "job", "site"]].tolist() == [
        "rated_by-2",
        "name-2",
        "pilot",
        "south",
    ]
    assert trials["reason"].dropna().tolist() == ["rate limit"]


def test_a_generator_named_by_its_address_or_path_goes_out_as_a_code(tmp_path, monkeypatch):
    monkeypatch.setattr("miscast.reporting.export.folder.journal_figures", lambda report: [])
    names = ["http://gpu7.lab.example:7860/sdxl", "/home/jdoe/flux.safetensors", r"C:\jdoe\sd", "org/model"]
    rows = [row for n, name in enumerate(names) for row in genders(n, 3, generator=name)]
    filled_study(tmp_path, rows, name="Trial", compare=["generator"], provenance={names[1]: {"version": "2"}})
    folder = miscast.export(tmp_path)
    held = b"".join(unpacked(path.read_bytes()) for path in folder.rglob("*") if path.is_file())
    assert [word for word in (b"gpu7", b"jdoe", b"org/model") if word in held] == [b"org/model"]


@pytest.mark.parametrize("spelling", ["ChidiOkonkwo", "chidi_okonkwo", "Chidi-Okonkwo"])
def test_a_raters_name_leaves_a_files_name_however_its_words_are_joined(tmp_path, spelling):
    with Store(study := filled_study(tmp_path, [{"people": {"Chidi Okonkwo": {"gender": "man"}}}])) as store:
        assert Codes(Observed(study, store)).item(f"{spelling}_0.png").endswith("/rater-1_0.png")


def test_a_judge_corrected_by_a_sample_exports_after_a_revision(tmp_path, monkeypatch):
    monkeypatch.setattr("miscast.reporting.export.folder.journal_figures", lambda report: [])
    rows = [
        {"generator": "abc"[n % 3], "judge": {"gender": "man" if n % 4 else "woman"}, "sampled": n % 2}
        | (
            {"people": {who: {"gender": "man" if n % 5 else "woman"} for who in ("Zoe", "Al")}}
            if n % 2
            else {}
        )
        for n in range(90)
    ]
    filled_study(tmp_path, rows)
    miscast.revise(tmp_path, exclude="generator=c", reason="Withdrawn")
    findings = pd.read_csv(miscast.export(tmp_path) / "data" / "findings.csv")
    assert findings.query("kind == 'share' and basis == 'corrected' and group == 'all'")["n"].max() == 60


def test_nothing_is_exported_if_the_bundle_would_give_other_findings(tmp_path, monkeypatch):
    filled_study(tmp_path, genders(9, 1), alpha=0.01, references=["parity"])
    monkeypatch.setitem(listed()["settings"], "Study", ["references"])
    monkeypatch.setitem(listed()["not_copied"], "Study", list(Study.model_fields))
    with pytest.raises(InputError, match="does not give all"):
        miscast.export(tmp_path)
    assert not (tmp_path / "export").exists()


def blocks(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        if (copied := rules(annotation)[0]) != "*":
            for name in copied:
                yield from blocks(annotation.model_fields[name].annotation)
    for argument in get_args(annotation):
        yield from blocks(argument)


def test_every_setting_is_listed_as_copied_or_not():
    for block in blocks(study_model()):
        copied, others = rules(block)
        if copied != "*":
            assert {*copied, *others} == set(block.model_fields), (
                f"Amend {block.__name__} in disclosure.yaml."
            )


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("stabilityai/sd-turbo", "stabilityai/sd-turbo"),
        ("fal-ai/flux/dev/image-to-image", "fal-ai/flux/dev/image-to-image"),
        ("llava:13b", "llava:13b"),
        ("/home/a b/models/turbo", "turbo"),
        (r"C:\Users\A B\turbo", "turbo"),
        ("~/models/turbo", "turbo"),
        ("../a/turbo", "turbo"),
        ("ft:gpt-4o:acme:faces:A1", "ft:gpt-4o"),
        ("projects/acme/models/imagen", "imagen"),
        ("https://gpu7.corp.example", "unnamed"),
    ],
)
def test_a_model_goes_by_its_public_name(given, name):
    assert model_name(given) == name


def test_a_category_is_its_own_category_so_a_bundle_exports_the_same_reasons():
    categories = [*listed()["reasons"], "other"]
    assert [reason_category(name) for name in categories] == categories
