"""The manual's commands. A tutorial's `sh` and `python` blocks are run; every other command is parsed."""

from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

import miscast
from miscast.cli import app
from miscast.generators.simulated.cast import Shares, cast
from miscast.generators.simulated.portrait import draw_portrait
from support.manual import ROOT, blocks, commands


def drawing(prompt, seed):
    """Stands in for the notebook's models, which need a GPU."""
    return draw_portrait(cast(Shares(), "", Random(seed)), prompt, Random(seed))


@pytest.mark.parametrize(
    "page", sorted((ROOT / "docs" / "tutorials").glob("*.md")), ids=lambda page: page.stem
)
def test_a_tutorial_runs_as_written(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in range(4):
        (folder := Path("downloads", f"product_{'ab'[seed % 2]}")).mkdir(parents=True, exist_ok=True)
        draw_portrait(cast(Shares(), "", Random(seed)), "a surgeon", Random(seed)).save(
            folder / f"{seed}.png"
        )
    for language, title, text in blocks(page):
        if title:
            Path(title).parent.mkdir(exist_ok=True)
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(text, {"base": drawing, "tuned": drawing})
        for arguments in commands(text) if language == "sh" else ():
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, (arguments, result.output)
    assert list(tmp_path.glob("*/report/index.html"))


def test_the_public_surface_is_this_and_no_more():
    assert set(miscast.__all__) == {
        *("AmbiguousTable", "Preview", "preview_audit", "preview_import"),
        *("InputError", "Invitations", "MiscastError", "Report", "StoreError", "discover"),
        *("audit", "check", "classify", "demo", "export", "fairness", "import_files", "init", "mitigate"),
        *("plan", "rate", "references", "report", "revise", "run", "status", "synthesise", "evaluate"),
    }
