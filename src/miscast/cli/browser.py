"""`miscast open`."""

from pathlib import Path
from typing import Annotated

import typer


def open_(
    study: Annotated[
        Path | None, typer.Argument(metavar="[STUDY]", help="A study's folder; none to start a new one.")
    ] = None,
    port: Annotated[int | None, typer.Option(metavar="P", help="By default, a free one from 8700.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the link in the browser.")] = True,
) -> None:
    """Do the whole audit in the browser: start, explore, revise, rate and export."""
    import signal
    import webbrowser

    from miscast.app.server import AppServer

    for ending in signal.Signals:
        if ending.name in ("SIGTERM", "SIGHUP"):  # Closing the window tidies up as Ctrl-C does.
            signal.signal(ending, signal.default_int_handler)
    with AppServer(study, port=port) as server:
        typer.echo(server.link)
        typer.echo("Keep this link to yourself, and this window open. Ctrl-C stops the app.", err=True)
        if browser:
            webbrowser.open(server.link)
        server.wait()
