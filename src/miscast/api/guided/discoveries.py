"""The confirmed discoveries of a study's last report, read from its table so that no kind is imported."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from miscast.io.files import inside
from miscast.store import Store
from miscast.study.file import load_study

_PICTURES = 6


@dataclass(frozen=True)
class ShownSide:
    group: str
    has_it: bool
    """Whether these are pictures with the attribute, or without."""
    pictures: dict[str, str]
    """Their media, by id."""


@dataclass(frozen=True)
class ShownDiscovery:
    name: str
    sentence: str
    sides: list[ShownSide]
    is_named: bool
    """False for a pattern that no word explains, which nobody can be asked about."""
    is_asked: bool


def discoveries(folder: Path) -> list[ShownDiscovery]:
    if not (file := inside(folder, "report", "discoveries.csv")).is_file():
        return []
    table = pd.read_csv(file, dtype=str, keep_default_na=False)
    study = load_study(folder)
    asked = {question.name for question in study.questions}
    with Store(study) as store:
        return [
            ShownDiscovery(
                row["attribute"],
                row["sentence"],
                _sides(row, store),
                is_named=not row["attribute"].startswith("unnamed"),
                is_asked=row["attribute"] in asked,
            )
            for row in table.to_dict("records")
            if row["confirmed"].lower() == "true"
        ]


def _sides(row: dict[Any, str], store: Store) -> list[ShownSide]:
    def side(group: str, has_it: bool, ids: str) -> ShownSide:
        endings = {id: store.trials.ending(id) for id in ids.split()[:_PICTURES]}
        pictures = {id: ending.media for id, ending in endings.items() if ending and ending.media}
        return ShownSide(" · ".join(pair.split("=", 1)[-1] for pair in group.split(";")), has_it, pictures)

    has_more = float(row["estimate"]) > 0
    both = [side(row["group"], has_more, row["examples"])]
    both += [side(row["versus"], not has_more, row["versus_examples"])] if row["versus"] else []
    return both
