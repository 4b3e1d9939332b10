"""Rating by people."""

from pathlib import Path
from typing import Annotated

import typer

from miscast.cli.studies import StudyArgument


def rate(
    study: StudyArgument,
    rater: Annotated[list[str], typer.Option(metavar="NAME", help="Who rates. Repeatable.")],
    sample: Annotated[
        int | None, typer.Option(metavar="N", help="Draw a random sample of N in all, or enlarge it to N.")
    ] = None,
    until_settled: Annotated[
        bool,
        typer.Option(
            "--until-settled", help="Deal items in rounds until the claims are settled; at most --sample N."
        ),
    ] = False,
    practice: Annotated[int, typer.Option(metavar="N", help="Begin with N items that do not count.")] = 0,
    adjudicate: Annotated[
        bool, typer.Option("--adjudicate", help="Settle ties among people and disagreements between judges.")
    ] = False,
    packet: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write an offline file for each rater; serve nothing.")
    ] = None,
    cover: Annotated[
        list[str] | None,
        typer.Option(
            metavar="REGION",
            help="Hide a logo in every image: bottom-right, 0.7,0.9,1,1 or none. Repeatable.",
        ),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines on the network in.")
    ] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(metavar="P", help="By default, the one these raters had, or a free one.")
    ] = None,
) -> None:
    """Have people rate a study, blinded, in the browser. Prints each rater's link."""
    from miscast.api.rating import rate

    with rate(
        study,
        rater,
        sample=sample,
        until_settled=until_settled,
        practice=practice,
        adjudicate=adjudicate,
        packet=packet,
        cover=cover or (),
        host=host,
        port=port,
    ) as invitations:
        for name, address in (invitations.links or invitations.packets).items():
            typer.echo(f"{name}: {address}")
        if invitations.packets:
            typer.echo(
                f"Send each rater their own file. When answers come back: miscast import {study} FILE",
                err=True,
            )
        elif invitations.links:
            typer.echo(
                f"Send each rater their own link. Ctrl-C stops. Then: miscast report {study}", err=True
            )
            invitations.wait()
        if (rounds := invitations.rounds) and rounds.finished:
            typer.echo(f"Next: miscast report {study}", err=True)
