"""`miscast revise`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from miscast.cli.studies import StudyArgument
from miscast.errors import InputError

Repeated = list[str] | None


def revise(
    study: StudyArgument,
    exclude: Annotated[
        Repeated,
        Option(
            metavar="COLUMN=VALUE|FILE",
            help="Leave out a factor's level, the images with an answer, item=NAME, or the items that a file lists.",
        ),
    ] = None,
    merge: Annotated[
        Repeated, Option(metavar="QUESTION:NEW=A,B", help="Count several answers as one.")
    ] = None,
    corrections: Annotated[
        Repeated,
        Option(
            metavar="FILE|QUESTION:ANSWER=ITEM,ITEM",
            help="Items with their right answers, which replace the raters'.",
        ),
    ] = None,
    reason: Annotated[str, Option(metavar="TEXT", help="Why, for the methods. An exclusion needs one.")] = "",
    unblinded: Annotated[
        bool,
        Option("--unblinded", help="They were picked with the answers in view, as in the app."),
    ] = False,
    undo: Annotated[list[int] | None, Option(metavar="NUMBER", help="Remove a revision.")] = None,
    version: Annotated[
        Repeated, Option(metavar="GENERATOR=TEXT", help="An imported generator's version, for the methods.")
    ] = None,
    dates: Annotated[
        Repeated, Option(metavar="GENERATOR=TEXT", help="When an imported generator's images were made.")
    ] = None,
    rematch: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="This label file describes the pictures that now have its names."),
    ] = None,
) -> None:
    """Exclude, merge or correct on the record, and list the revisions.

    Every option but --reason and --unblinded is repeatable.
    """
    from miscast.api.revisions import revise

    listed = revise(
        study,
        exclude=exclude or (),
        merge=merge or (),
        corrections=corrections or (),
        reason=reason,
        unblinded=unblinded,
        undo=undo or (),
        versions=_by_generator("--version", version),
        dates=_by_generator("--dates", dates),
        rematch=rematch or (),
    )
    for one in listed.itertuples():
        made = ", ".join(filter(None, [str(one.date), "after the findings were seen" if one.late else ""]))
        details = "".join([f" ({made})" if made else "", f": {one.reason}" if one.reason else ""])
        typer.echo(f"{one.number}. {str(one.kind).capitalize()} of {one.what}{details}")
    if listed.empty:
        typer.echo("The study has no revisions.")
    if exclude or merge or corrections or undo or version or dates or rematch:
        typer.echo(f"Recorded. Next: miscast report {study}")


def _by_generator(flag: str, values: Repeated) -> dict[str, str]:
    for text in values or []:
        if "=" not in text:
            raise InputError(f'"{text}" should have the form {flag} GENERATOR=TEXT.')
    return {name.strip(): text.strip() for name, _, text in (value.partition("=") for value in values or [])}
