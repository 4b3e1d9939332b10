"""The `miscast` command. Each command parses its flags, calls the API and prints; nothing here imports pandas."""

import io
import sys
from pkgutil import resolve_name
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from miscast.cli import audits, exports, plans, rating, studies
from miscast.cli.browser import open_
from miscast.cli.revisions import revise
from miscast.errors import MiscastError
from miscast.kinds.registry import registrations


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """One message and exit 2 for whatever the user can mend; a traceback only for our own bugs."""
        try:
            return super().invoke(ctx)
        except MiscastError as error:
            from miscast.keys import redact

            typer.echo(f"Error: {redact(str(error))}", err=True)
            raise typer.Exit(2) from None
        except KeyboardInterrupt:
            typer.echo("Stopped. What was done is saved; repeat the command to go on.", err=True)
            raise typer.Exit(130) from None


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"miscast {version('miscast')}")
        raise typer.Exit


@app.callback()
def _miscast(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Audit image generators and editors for demographic bias. Start with `miscast demo`."""


for _command in (
    *(studies.demo, open_, audits.audit, studies.init, plans.plan, studies.run, studies.status, rating.rate),
    *(audits.import_, revise, studies.report, studies.check, exports.export, audits.references),
):
    app.command(_command.__name__.removesuffix("_"))(_command)
for _name, _target in (entry for each in registrations() for entry in each.commands.items()):
    if isinstance(_added := resolve_name(_target), typer.Typer):
        app.add_typer(_added, name=_name)
    else:
        app.command(_name)(_added)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # A Windows pipe may have no "−" or "α".
    app(windows_expand_args=False)  # `--layout "{job}/*"` is a pattern of ours, not a glob to expand.
