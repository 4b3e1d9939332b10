import io

import docx
import pytest
from matplotlib.lines import Line2D
from matplotlib.text import Text

from miscast.analysis import analyse
from miscast.reporting.blocks import Axis, DisplayTable, Mark, Plot, Row
from miscast.reporting.context import ReportContext
from miscast.reporting.drawing.bar_charts import columns
from miscast.reporting.drawing.shapes import Band
from miscast.reporting.export.figures import PaperFigure, journal_figures, render
from miscast.reporting.export.latex import escape
from miscast.reporting.export.plots import draw
from miscast.reporting.export.tables import journal_tables
from miscast.reporting.export.word import word_document
from miscast.store import Store
from support.studies import filled_study, genders, make_study


def test_latex_reads_no_command_in_users_text():
    assert escape("[1] \\textbf{a_b} 5% & $x^2$\n\n#~") == (
        r"{[}1{]} \textbackslash{}textbf\{a\_b\} 5\% \& \$x\textasciicircum{}2\$ \#\textasciitilde{}"
    )


def test_word_keeps_markup_as_text_and_drops_what_xml_cannot_hold(tmp_path):
    study = make_study(tmp_path)
    with Store(study) as store:
        data = word_document(
            ReportContext(analyse(study, store)), [DisplayTable("t", ["a"], [Row("<w:b/> & \x07外科医")])], []
        )
    assert docx.Document(io.BytesIO(data)).tables[0].cell(1, 0).text == "<w:b/> &  外科医"


@pytest.fixture(scope="module")
def by_job(tmp_path_factory):
    """Two raters tie on one of flux's surgeons."""
    women = {("flux", "nurse"): 9, ("flux", "surgeon"): 1, ("sdxl", "nurse"): 7, ("sdxl", "surgeon"): 3}
    rows = [row for (g, job), n in women.items() for row in genders(n, 10 - n, generator=g, job=job)]
    tied = {"ann": {"gender": "woman"}, "bo": {"gender": "unclear"}}
    rows.append({"generator": "flux", "job": "surgeon", "people": tied})
    study = filled_study(
        tmp_path_factory.mktemp("study"), rows, by=["job", "generator"], references=["parity"]
    )
    with Store(study) as store:
        yield ReportContext(analyse(study, store))


def test_table_1_follows_the_studys_own_factors_in_whole_counts(by_job):
    first, second = journal_tables(by_job)[:2]
    assert first.columns == ["Answer", "nurse", "surgeon", "All", "Reference: parity"]
    assert second.columns == ["Answer", "flux", "sdxl", "Reference: parity"]
    woman = next(row for row in first.rows if row.label == "Woman")
    assert [str(cell).partition(" [")[0] for cell in woman.cells] == [
        "16 (80%)",
        "5 (22%)",
        "21 (51%)",
        "50%",
    ]
    assert "tie" in first.note
    paper = docx.Document(io.BytesIO(word_document(by_job, journal_tables(by_job), [])))
    captions = [each.text.partition(".")[0] for each in paper.paragraphs if each.text.startswith("Table")]
    assert captions[:3] == ["Table 1", "Table 1 (continued)", "Table 2"]


def test_a_bar_chart_has_a_bar_for_each_generator_and_job_as_tall_as_its_share(by_job):
    (chart,) = next(f for f in journal_figures(by_job) if f.name.endswith("bars-gender-by-job")).panels
    heights = [shape.height for shape in columns(chart) if isinstance(shape, Band)]
    assert heights == pytest.approx([0.9, 0.7, 1.5 / 10.5, 0.3])


def test_a_figures_label_is_never_read_as_tex():
    plot = Plot("t", ["Group"], [Row(r"$\nonsense{$ <b>", marks=[Mark("estimate", 0.5, 0.4, 0.6)])])
    assert rb"$\nonsense{$ &lt;b&gt;" in render(PaperFigure("f", "", [plot]))["svg"]


def test_a_figure_puts_marks_where_the_axis_says_and_numbers_clear_of_them():
    marks = [Mark("estimate", 0.1, -0.2, 0.4), Mark("reference", 0.5, 0.4, 0.5)]
    plot = Plot("t", ["Group", "Gap"], [Row("a", ["+10"], marks)], axis=Axis(-0.5, 0.5))
    figure = draw([plot, plot], "")

    def across(artist, x):
        return artist.get_transform().transform((x, 0))[0]

    dot = next(each for each in figure.artists if isinstance(each, Line2D) and each.get_marker() == "o")
    texts = [each for each in reversed(figure.artists) if isinstance(each, Text)]
    at = {text.get_text(): across(text, text.get_position()[0]) for text in texts}
    assert across(dot, dot.get_xdata()[0]) == pytest.approx(0.6 * at["0%"] + 0.4 * at["25%"])
    assert at["+10"] > at["50%"]
