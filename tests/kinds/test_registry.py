"""What the built-in kinds of study register."""

import pytest
import yaml
from jsonschema import Draft202012Validator
from typer.main import get_command

import miscast
from miscast.cli import app
from miscast.study.documents import read_yaml
from miscast.study.file import load_study, study_model
from miscast.study.schema import study_schema
from miscast.study.templates import template_file
from support.manual import PAGES, blocks, commands


@pytest.mark.parametrize("name", ["surgeons", "occupations"])
def test_a_template_needs_no_key_and_is_no_simulation(name):
    study = load_study(template_file(name))
    assert {entry.provider for entry in study.generators.values()} == {"diffusers"}


def test_every_public_name_is_there():
    assert all(callable(getattr(miscast, name)) for name in miscast.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_command_and_study_setting_in_the_manual_exists(page, tmp_path):
    for language, _, text in blocks(page):
        for name, *arguments in commands(text):
            command = get_command(app).commands[name]
            command.make_context(name, arguments).close()  # Raises on an unknown or missing flag.
        if language == "yaml" and set(yaml.safe_load(text)) <= set(study_model().model_fields):
            (tmp_path / "block.yaml").write_text(text, encoding="utf-8")
            Draft202012Validator(study_schema()).validate(read_yaml(tmp_path / "block.yaml"))


def test_an_empty_block_leaves_a_built_in_kind_off(tmp_path):
    (tmp_path / "study.yaml").write_text(
        "mitigation:\nfairness:\nclassification:\nsynthesis:\n", encoding="utf-8"
    )
    assert all(kind.automatic for kind in load_study(tmp_path).kinds)
