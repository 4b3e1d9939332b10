"""`miscast mitigate`."""

from typing import Annotated

import typer

from miscast.cli.output import finish
from miscast.cli.studies import RayOption, RetryOption, StudyArgument, TrustOption
from miscast.errors import InputError


def mitigate(
    study: StudyArgument,
    question: Annotated[str | None, typer.Option(metavar="NAME", help="Such as gender or behaviour.")] = None,
    answer: Annotated[str | None, typer.Option(metavar="NAME", help="Such as woman or helping.")] = None,
    reference: Annotated[
        list[str] | None,
        typer.Option(metavar="[LEVEL=]NAME|FILE", help="The share to reach. Repeatable."),
    ] = None,
    between: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Instead, close a gap between groups of this factor or question."),
    ] = None,
    groups: Annotated[str, typer.Option(metavar="A,B", help="Those two groups.")] = "",
    hold_out: Annotated[
        str, typer.Option(metavar="FACTOR=A,B", help="Prompts that are tested and never learned from.")
    ] = "",
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="wording, sampling, guidance or steering. Repeatable."),
    ] = None,
    generator: Annotated[str | None, typer.Option(metavar="NAME", help="If the study has several.")] = None,
    judge: Annotated[str | None, typer.Option(metavar="NAME", help="The judge of the comparison.")] = None,
    samples: Annotated[int | None, typer.Option(metavar="N", help="For each tested prompt and arm.")] = None,
    retry_failed: RetryOption = False,
    ray: RayOption = None,
    trust: TrustOption = False,
) -> None:
    """Try ways to close a gap, and report what each gains and costs."""
    from miscast.kinds.mitigation.operations import mitigate

    factor, _, levels = hold_out.partition("=")
    if hold_out and not _listed(levels):
        raise InputError(f'--hold-out takes a factor and its levels, as in job=nurse,chef, not "{hold_out}".')
    finish(
        mitigate(
            study,
            question=question,
            answer=answer,
            references=reference or (),
            between=between,
            groups=_listed(groups),
            hold_out={factor.strip(): _listed(levels)} if hold_out else None,
            methods=_listed(",".join(method or ())),
            generator=generator,
            judge=judge,
            samples=samples,
            retry_failed=retry_failed,
            ray=ray,
            trust=trust,
        )
    )


def _listed(text: str) -> list[str]:
    return [word.strip() for word in text.split(",") if word.strip()]
