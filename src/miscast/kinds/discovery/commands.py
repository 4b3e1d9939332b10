"""`miscast discover`."""

from pathlib import Path
from typing import Annotated

import typer

from miscast.cli.output import finish
from miscast.cli.studies import StudyArgument, TrustOption


def discover(
    study: StudyArgument,
    between: Annotated[
        list[str] | None,
        typer.Option(metavar="FACTOR|QUESTION", help="Compare only its groups, such as gender. Repeatable."),
    ] = None,
    unasked: Annotated[
        bool, typer.Option("--unasked", help="Look only for what is added to nearly every image of a prompt.")
    ] = False,
    vocabulary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="More attributes: a caption a line, or sets in YAML.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A language model that suggests attributes from the prompts."),
    ] = None,
    fresh: Annotated[
        int | None,
        typer.Option(metavar="N", help="Confirm on N new samples of each prompt, which are generated."),
    ] = None,
    adopt: Annotated[
        str | None, typer.Option(metavar="NAME", help="Make this discovery a question for people to rate.")
    ] = None,
    trust: TrustOption = False,
) -> None:
    """Find differences that no question asked about, and test them."""
    from miscast.kinds.discovery.operations import discover

    finish(
        discover(
            study,
            between=between,
            unasked=unasked,
            vocabulary=vocabulary,
            model=model,
            fresh=fresh,
            adopt=adopt,
            trust=trust,
        )
    )
