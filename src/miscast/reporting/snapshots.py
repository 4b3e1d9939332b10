"""What a tagged export said, kept so that a revision can list what has changed."""

import re
from collections.abc import Mapping
from datetime import date
from importlib.metadata import version
from typing import Self

from miscast.analysis.results import Results
from miscast.errors import InputError, unknown
from miscast.store import Note, Store
from miscast.study.claims import group_name
from miscast.study.documents import Settings

_TAG = re.compile(r"\w[\w.-]{0,59}(?<!\.)")


class SavedFinding(Settings):
    """A finding on its leading basis."""

    kind: str
    question: str
    answer: str
    group: str
    versus: str
    across: str
    basis: str
    n: float
    estimate: float | None
    low: float | None
    high: float | None
    level: float | None = None

    @property
    def key(self) -> tuple[str, ...]:
        return (self.kind, self.question, self.answer, self.group, self.versus, self.across)


class Snapshot(Settings):
    tag: str
    day: str
    miscast: str = "0.1.0"
    """The version that made it. The first did not record its own."""
    counts: dict[str, int]
    design: dict[str, list[str]]
    verdicts: dict[str, str]
    """By each claim's statement."""
    figures: list[SavedFinding]

    @classmethod
    def take(cls, results: Results, tag: str) -> Self:
        observed, flow = results.observed, results.flow
        study, ratings = observed.study, observed.raters.groupby("rater_kind")["ratings"].sum()
        outcomes = ("requested", "pending", "produced", "refused", "empty", "failed")
        return cls(
            tag=tag,
            day=date.today().isoformat(),
            miscast=version("miscast"),
            counts={f"Trials {outcome}": getattr(flow, outcome) for outcome in outcomes}
            | {f"Ratings by a {kind}": int(total) for kind, total in ratings.items()},
            design={
                "Generators": [_with_model(name, entry.options) for name, entry in study.generators.items()],
                "Questions": [f"{question.name}: {question.text}" for question in study.questions],
                "Judges": [_with_model(judge.name, judge.options) for judge in study.judges],
                "References": list(results.references),
                "Prompt": [study.prompt] if study.prompt else [],
                "Arms": [f"{name}: {arm.prompt}" for name, arm in study.arms.items()],
                "Margin": [f"{study.margin:g}"],
                "Alpha": [f"{study.alpha:g}"],
                **{f"Levels of {factor}": observed.levels(factor) for factor in observed.by},
            },
            verdicts={ruling.statement: ruling.verdict for ruling in results.rulings},
            figures=[
                SavedFinding.model_validate(
                    {name: getattr(finding, name) for name in SavedFinding.model_fields}
                    | {"group": group_name(finding.group), "versus": finding.versus_name}
                )
                for finding in results.findings
                if finding.lead and not finding.rater
            ],
        )

    def save(self, store: Store) -> None:
        """Repeating an export is harmless, but a tag never moves: a manuscript may cite it."""
        if (kept := store.notes[_TAGGED.of(self.tag)]) is None:
            store.notes[_TAGGED.of(self.tag)] = self
        elif kept._results() != self._results():
            raise InputError(
                f'The tag "{self.tag}" marks the export of {kept.day}, and the results have changed since. '
                f"Choose another tag; `miscast report --since {self.tag}` lists the changes."
            )

    def _results(self) -> dict[str, object]:
        """All but the day, the version, and the intervals' levels, which a tag need not have."""
        return self.model_dump(exclude={"day": True, "miscast": True, "figures": {"__all__": {"level"}}})

    @staticmethod
    def tags(store: Store) -> list[str]:
        return store.notes.names(_TAGGED)

    @staticmethod
    def load(store: Store, tag: str) -> "Snapshot":
        if (kept := store.notes[_TAGGED.of(tag)]) is None:
            raise unknown("tag", tag, store.notes.names(_TAGGED))
        return kept


_TAGGED: Note[Snapshot | None] = Note("tag:", Snapshot | None, None)


def _with_model(name: str, options: Mapping[str, object]) -> str:
    """A new release usually keeps the name that the claims know it by."""
    return f"{name} ({options['model']})" if options.get("model") else name


def check_tag(tag: str) -> None:
    """A tag names a folder too."""
    if not _TAG.fullmatch(tag):
        raise InputError(
            f'"{tag}" cannot be a tag. Use up to 60 letters, digits, dots and hyphens, as in "revision-1".'
        )
