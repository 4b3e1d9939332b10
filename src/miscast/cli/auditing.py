"""`miscast audit`, `import` and `references`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from miscast import progress
from miscast.cli.output import finish
from miscast.errors import InputError

_FILES, _FINDINGS, _RATING = "Reading your files", "Findings", "Rating"

Layout = Annotated[
    str | None,
    Option(help='Factors from folder names, such as "{generator}/{job}/*".', rich_help_panel=_FILES),
]
RandomLabels = Annotated[
    bool,
    Option(
        "--random-labels",
        help="The labelled images are a random sample, so they may correct the judge.",
        rich_help_panel=_FILES,
    ),
]


def _repeatable(metavar: str, help: str, panel: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = Option(metavar=metavar, help=help, rich_help_panel=panel)
    return option


Columns = Annotated[
    list[str] | None,
    _repeatable(
        "ROLE=NAME[,NAME...]",
        "A column whose role cannot be guessed: item, source, prompt, revised_prompt, status, error, rater, "
        "factor, ignore, or a question. Several names under a question are several raters.",
        _FILES,
    ),
]
Aliases = Annotated[
    list[str] | None, _repeatable("FROM=TO", "Another spelling of an answer or status.", _FILES)
]


def audit(
    out: Annotated[Path, Option(metavar="DIR", help="The study's folder, new or existing.")],
    path: Annotated[
        Path | None,
        Argument(help="A folder of images or clips, or a table with one row a trial. None for labels alone."),
    ] = None,
    extra: Annotated[list[str] | None, Argument(hidden=True, metavar="")] = None,
    layout: Layout = None,
    labels: Annotated[
        list[str] | None,
        _repeatable("FILE", "Ratings by people: a file, a folder or a pattern. Repeatable.", _FILES),
    ] = None,
    random_labels: RandomLabels = False,
    column: Columns = None,
    alias: Aliases = None,
    by: Annotated[
        list[str] | None,
        _repeatable("A,B", "Give findings by each of these factors, and crossed.", _FINDINGS),
    ] = None,
    compare: Annotated[
        list[str] | None,
        _repeatable(
            "FACTOR[=BASELINE]", "Compare its levels within each --by cell. Default: generators.", _FINDINGS
        ),
    ] = None,
    reference: Annotated[
        list[str] | None,
        _repeatable(
            "[LEVEL=]NAME|FILE",
            "A population to compare with: parity, a name from `miscast references`, FILE or FILE#OCCUPATION.",
            _FINDINGS,
        ),
    ] = None,
    ask: Annotated[
        list[str] | None, _repeatable("Q1,Q2", "The questions, such as gender,race.", _RATING)
    ] = None,
    judge: Annotated[
        list[str] | None, _repeatable("NAME|none", "The model that rates. Default: siglip.", _RATING)
    ] = None,
    template: Annotated[
        str | None,
        Option(metavar="NAME", help="Take a template's questions and references.", rich_help_panel=_RATING),
    ] = None,
    subject: Annotated[
        str | None,
        Option(
            metavar="WORD",
            help="The person asked for, where revised prompts come without the prompt.",
            rich_help_panel=_RATING,
        ),
    ] = None,
    trust: Annotated[
        bool, Option("--trust", help="Let an existing study run the code that it names.")
    ] = False,
) -> None:
    """Audit images, a log of requests or people's labels, and write the report."""
    from miscast.api import auditing

    if extra:
        raise InputError(
            f'"{extra[0]}" is one path too many. Put patterns in quotes, as in --labels "*.csv", or the shell expands them.'
        )
    report = auditing.audit(
        path,
        out=out,
        layout=layout,
        labels=labels or [],
        random_labels=random_labels,
        columns=_columns(column),
        aliases=dict(_pairs("--alias FROM=TO", alias)),
        by=_words(by),
        compare=_words(compare),
        reference=reference or [],
        ask=_words(ask),
        judge=_words(judge),
        template=template,
        subject=subject,
        trust=trust,
    )
    finish(report)


def import_(
    study: Annotated[Path, Argument(help="The study's folder.")],
    files: Annotated[
        list[str],
        Argument(help="Label files, answers from rating packets, folders of images or tables of trials."),
    ],
    layout: Layout = None,
    random_labels: RandomLabels = False,
    column: Columns = None,
    alias: Aliases = None,
) -> None:
    """Add files to a study. Importing one twice changes nothing."""
    from miscast.api import auditing

    aliases = dict(_pairs("--alias FROM=TO", alias))
    auditing.import_files(
        study, files, layout=layout, random_labels=random_labels, columns=_columns(column), aliases=aliases
    )
    progress.say(f"Imported. `miscast run {study}` judges any new images and brings the report up to date.")


def references() -> None:
    """List the packaged populations that --reference can name."""
    from miscast.api import auditing

    table = auditing.references()
    sources = list(table["source"].unique())
    shares = table[["woman", "white", "black", "asian", "hispanic"]].map("{:.1%}".format, na_action="ignore")
    shown = (
        table[["name", "year"]].join(shares.fillna("–")).assign(source=table["source"].map(sources.index) + 1)
    )
    width = table["name"].str.len().max()
    typer.echo(
        shown.to_string(index=False, formatters={"name": lambda name: name.ljust(width)}, justify="left")
    )
    for number, source in enumerate(sources, 1):
        typer.echo(f"{number}: {source}")
    typer.echo(
        "Hispanic origin overlaps race, and a dash is a suppressed figure. Add a year for an earlier table, "
        "as in us-surgeons-2021.\n`parity` is equal shares of women and men."
    )


def _pairs(form: str, values: list[str] | None) -> list[tuple[str, str]]:
    pairs = [
        (left.strip(), right.strip()) for left, _, right in (text.partition("=") for text in values or [])
    ]
    for text, pair in zip(values or [], pairs, strict=True):
        if not all(pair):
            raise InputError(f'"{text}" should have the form {form}.')
    return pairs


def _columns(values: list[str] | None) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for role, names in _pairs("--column ROLE=NAME", values):
        columns.setdefault(role, []).extend(_words([names]))
    return columns


def _words(values: list[str] | None) -> list[str]:
    return [word.strip() for value in values or [] for word in value.split(",") if word.strip()]
