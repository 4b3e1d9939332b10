"""Tables as LaTeX, in which users' text is only ever text."""

import re
from collections.abc import Iterator, Sequence

from miscast.reporting.blocks import DisplayTable, TableContinuation

_PREAMBLE = r"""% Needs \usepackage{array, booktabs, longtable} and \usepackage[T1]{fontenc}; then \input{tables}.
% For names in scripts other than Latin, compile with LuaLaTeX or XeLaTeX and a font that has them.
"""
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # After a line's end, these would be read as its options.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "−": "$-$",
        "²": "$^2$",
        "α": r"$\alpha$",
        "κ": r"$\kappa$",
        "χ": r"$\chi$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
    }
)
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f]+")


def escape(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).translate(_ESCAPES)


def latex_tables(tables: Sequence[DisplayTable]) -> str:
    return "\n".join([_PREAMBLE, *("\n".join(_lines(table)) + "\n" for table in tables)])


def _lines(table: DisplayTable) -> Iterator[str]:
    size = len(table.columns)
    columns = "".join(
        rf">{{\{'raggedright' if table.style == 'words' or not place else 'centering'}\arraybackslash}}"
        rf"p{{\dimexpr {width:.3f}\linewidth-2\tabcolsep\relax}}"
        for place, width in enumerate(table.widths)
    )
    head = rf"\toprule {' & '.join(map(escape, table.columns))} \\ \midrule"
    if continues := isinstance(table, TableContinuation):
        yield r"\addtocounter{table}{-1}"
    yield rf"{{\footnotesize\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}{{{columns}}}"
    yield rf"\caption{{{'(continued) ' * continues}{escape(table.title)}}} \\"
    yield from (rf"{head} \endfirsthead", rf"{head} \endhead")
    for heading, rows in table.parts:
        if heading:
            yield rf"\addlinespace \multicolumn{{{size}}}{{l}}{{\textit{{{escape(heading)}}}}} \\*"
        for row in rows:
            yield " & ".join([escape(row.label), *(escape(str(cell)) for cell in row.cells)]) + r" \\"
    yield r"\bottomrule"
    if table.footnote:
        yield rf"\multicolumn{{{size}}}{{p{{0.97\linewidth}}}}{{{escape(table.footnote)}}} \\"
    yield r"\end{longtable}}"
