"""Which reference each group is compared with. A match between a job and an occupation is never guessed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from miscast.analysis.evidence.answers import Evidence
from miscast.analysis.evidence.groups import cells
from miscast.analysis.evidence.observed import Observed
from miscast.errors import InputError, unknown
from miscast.study.claims import Claim, Group, ReferenceUse
from miscast.study.references import PARITY, Reference, is_reference, load_reference, load_references, parity
from miscast.study.spellings import spelling_key


@dataclass(frozen=True)
class Population:
    group: Group
    reference: Reference
    fold: Mapping[str, str]
    use: ReferenceUse | None
    """None where the study names no reference, and gender is set beside parity to explore; and where `is_guessed`."""
    is_guessed: bool = False
    """Only a guessed factor marks the group out."""


def populations(observed: Observed, evidence: Evidence) -> Iterator[Population]:
    name, groups = evidence.question.name, cells(observed, evidence, claimed=bool(observed.study.references))
    if not observed.study.references and name == "gender":
        yield from (Population(group, parity(), {}, None) for group in groups)
    for use in observed.study.references:
        for scope, reference in scopes(observed, use):
            if name in reference.shares:
                within = [
                    {**group, **scope}
                    for group in groups
                    if all(group.get(f, v) == v for f, v in scope.items())
                ]
                for group in {frozenset(group.items()): group for group in within}.values():
                    if len(evidence.rows(group)):
                        is_guessed = not observed.guessed.isdisjoint(group.keys() - scope.keys())
                        yield Population(group, reference, use.fold, None if is_guessed else use, is_guessed)


def reference_for(observed: Observed, claim: Claim) -> tuple[Reference, Mapping[str, str]]:
    """The reference that a written claim names, folded as the study's `references` say."""
    study, name = observed.study, str(claim.versus)
    if name.casefold() == PARITY:
        return parity(observed.evidence(claim.question).question), {}
    _refuse_group_as_text(observed, name)
    reference = load_reference(name, study.folder, study.questions)
    if claim.question not in reference.shares:
        raise InputError(
            f'The reference "{name}" has no figures for "{claim.question}", which a claim is about.'
        )
    return reference, next((use.fold for use in study.references if use.name == name), {})


def _refuse_group_as_text(observed: Observed, versus: str) -> None:
    """`versus: flux` and `versus: generator=flux` are read as references, and were meant as groups."""
    named, _, level = versus.rpartition("=")
    for factor in observed.factors:
        if (
            named in ("", factor)
            and level in observed.levels(factor)
            and not is_reference(level, observed.study.folder)
        ):
            raise InputError(
                f"A claim's `versus: {versus}` is no reference. For that group, write `versus: {{{factor}: {level}}}`."
            )


def scopes(observed: Observed, use: ReferenceUse) -> list[tuple[Group, Reference]]:
    study = observed.study
    if use.level is not None:
        return [(_scope(observed, use.level), load_reference(use.name, study.folder, study.questions))]
    references = load_references(use.name, study.folder, study.questions)
    if None in references:
        return [({}, references[None])]
    jobs = {spelling_key(job): reference for job, reference in references.items() if job}
    found: list[tuple[Group, Reference]] = [
        ({factor: level}, jobs[spelling_key(level)])
        for factor in observed.factors
        for level in observed.levels(factor)
        if spelling_key(level) in jobs
    ]
    if not found and len(observed.trials):
        raise InputError(
            f"No row of {Path(use.name).name} is named like a level in this study. "
            f'Say which is meant, as in --reference "LEVEL=FILE#{list(references)[-1]}".'
        )
    return found


def _scope(observed: Observed, text: str) -> Group:
    """The group that `nurse` or `job=nurse` names."""
    named, is_named, level = text.partition("=")
    if not is_named or (
        named not in observed.factors and any(text in observed.levels(f) for f in observed.factors)
    ):
        named, level = "", text  # A level may hold the sign too, as cfg=7 does.
    levels = [
        (factor, known)
        for factor in ([named] if named else observed.factors)
        for known in observed.levels(factor)
    ]
    matches = [(factor, known) for factor, known in levels if known == level]
    matches = matches or [
        (factor, known) for factor, known in levels if spelling_key(known) == spelling_key(level)
    ]
    if not matches:
        raise unknown("level to give a reference named", level, (known for _, known in levels))
    if len(matches) > 1:
        raise InputError(
            f'"{level}" is a level of several factors. Write it as {matches[0][0]}={matches[0][1]}.'
        )
    return dict(matches)
