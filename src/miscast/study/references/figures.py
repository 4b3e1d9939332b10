"""From one population's published figures to a reference."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from miscast.study.documents import read_yaml
from miscast.study.references.reference import HISPANIC, WORKERS_A_RESPONDENT, Reference, Share

ROUNDING = 0.015
"""How far from 1 a complete set of rounded shares may add up."""


@cache
def notes() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("notes.yaml"))


@dataclass(frozen=True)
class Figures:
    """Fractions by question and category. `employed` is in thousands, and marks a US labour force survey."""

    title: str
    source: str
    year: int | None
    values: Mapping[tuple[str, str], float | None]
    employed: float | None = None
    respondents: float | None = None
    intervals: Mapping[tuple[str, str], tuple[float, float]] = field(default_factory=dict)

    def reference(self, name: str, *, us: bool = False) -> Reference:
        shares = self._shares()
        us = us or self.employed is not None
        race = shares.get("race", {})
        is_complete = abs(sum(share.value or 0 for share in race.values()) - 1) <= ROUNDING
        overlaps = HISPANIC in race and len(race) > 1 and (us or not is_complete)
        suppressed = [category for (_, category), value in self.values.items() if value is None]
        applies = {"overlap": overlaps, "survey": self.employed is not None, "suppressed": suppressed}
        note = " ".join(text for key, text in notes()["notes"].items() if applies[key])
        return Reference(
            name,
            self.title,
            self.source,
            self.year,
            shares,
            hispanic_overlaps=overlaps,
            folds=notes()["folds"] | (notes()["us_folds"] if us else {}),
            note=note.format(workers=WORKERS_A_RESPONDENT, categories=", ".join(suppressed)),
        )

    def _shares(self) -> dict[str, dict[str, Share]]:
        respondents = self.respondents or (self.employed or 0) * 1000 / WORKERS_A_RESPONDENT
        shares: dict[str, dict[str, Share]] = {}
        for (question, category), value in self.values.items():
            interval = self.intervals.get((question, category))
            share = Share(value, *interval) if interval else Share.of(value, respondents)
            shares.setdefault(question, {})[category] = share
        gender = shares.get("gender", {})
        # Workforce tables publish the share of women alone.
        for given, other in (("woman", "man"), ("man", "woman")):
            if list(gender) == [given]:
                share = gender[given]
                value = None if share.value is None else round(1 - share.value, 12)
                gender[other] = Share(value, round(1 - share.high, 12), round(1 - share.low, 12))
        return shares
