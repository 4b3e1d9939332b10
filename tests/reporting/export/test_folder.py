import shutil
import subprocess
import zipfile

import docx
import pandas as pd
import pytest
from PIL import Image
from typer.testing import CliRunner

from miscast.cli import app
from miscast.io.files import staged, write_atomically
from support.reports import surgeons
from support.studies import make_study


def miscast(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    study = surgeons(tmp_path_factory.mktemp("study"), references=["us-surgeons"])
    figures = study.folder / "export-v1" / "figures"
    figures.mkdir(parents=True)
    with staged(figures.parent) as earlier:
        write_atomically(earlier / "figures" / "figure-9-shares-age.pdf", b"")
    (figures / "figure-1-overview.pdf").touch()
    result = miscast("export", study.folder, "--tag", "v1")
    assert result.exit_code == 0
    assert "does not give all" not in result.output
    return figures.parent


def test_each_figure_comes_in_three_formats_and_stale_ones_go(exported):
    names = [
        "shares-gender",
        "shares-race",
        "rates-deformities",
        "heat-map-gender-race",
        "diversity-against-deformity",
        "gender-each-prompt-against-us-surgeons-2025",
        "race-each-prompt-against-us-surgeons-2025",
        "bars-gender-by-generator",
        "bars-race-by-generator",
        "bars-deformities-by-generator",
    ]
    expected = {
        f"figure-{n}-{name}.{kind}" for n, name in enumerate(names, 1) for kind in ("pdf", "svg", "png")
    }
    assert {path.name for path in (exported / "figures").iterdir()} == expected | {"figure-1-overview.pdf"}
    with Image.open(exported / "figures" / "figure-1-shares-gender.png") as png:
        assert round(png.info["dpi"][0]) == 300
    assert "85% (70–94%)" in (exported / "figures" / "figure-1-shares-gender.svg").read_text(encoding="utf-8")


def test_word_has_the_methods_tables_and_figures(exported):
    paper = docx.Document(exported / "paper.docx")
    rows = [[cell.text for cell in row.cells] for table in paper.tables for row in table.rows]
    assert rows[0] == ["Answer", "dalle", "flux", "All", "Reference: US surgeons (2025)"]
    woman = ["Woman", "34 (85%)\n[70–94%]", "6 (15%)\n[6–30%]", "40 (50%)\n[39–61%]"]
    assert [*woman, "26%"] in rows
    assert ["Across generator", "39.20"] in [row[:2] for row in rows]
    assert any("Fleiss’ κ" in row for row in rows)
    assert any("3 raters gave 720 ratings" in paragraph.text for paragraph in paper.paragraphs)
    assert len(paper.inline_shapes) == 10


def test_latex_has_the_same_tables(exported):
    assert r"Woman & 34 (85\%) {[}70–94\%{]} & 6 (15\%)" in (exported / "tables.tex").read_text(
        encoding="utf-8"
    )


def test_the_dictionary_explains_every_column(exported):
    dictionary = pd.read_csv(exported / "data" / "dictionary.csv")
    files = [path for path in (exported / "data").iterdir() if path.name != "dictionary.csv"]
    columns = {(path.name, column) for path in files for column in pd.read_csv(path)}
    assert set(zip(dictionary["file"], dictionary["column"], strict=True)) == columns
    assert dictionary["meaning"].notna().all()


def test_the_bundle_rebuilds_the_findings_elsewhere(exported, tmp_path):
    with zipfile.ZipFile(exported / "bundle.zip") as archive:
        archive.extractall(tmp_path)
    assert miscast("report", tmp_path / "bundle").exit_code == 0
    assert miscast("report", exported.parent, "--since", "v1").exit_code == 0
    original, rebuilt = (
        pd.read_csv(folder / "report" / "findings.csv") for folder in (exported.parent, tmp_path / "bundle")
    )
    pd.testing.assert_frame_equal(original.drop(columns="rater"), rebuilt.drop(columns="rater"))
    assert "rater-1 & rater-2" in set(rebuilt["rater"])


def test_no_exported_table_names_a_rater(exported):
    for path in (exported / "tables.tex", *(exported / "data").iterdir()):
        assert b"Marguerite" not in path.read_bytes()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_finds_the_exported_script_and_its_data(exported):
    done = subprocess.run(["Rscript", exported / "recompute.R"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert pd.read_csv(exported / "recomputed.csv")["agrees"].all()


def test_a_study_without_results_is_one_message(tmp_path):
    result = miscast("export", make_study(tmp_path).folder)
    assert result.exit_code == 2
    assert "no results to export" in result.output
