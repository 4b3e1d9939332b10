"""The US figures that ship with miscast."""

import csv
from functools import cache
from pathlib import Path

import pandas as pd

from miscast.study.references.figures import Figures, notes
from miscast.study.references.reference import Reference

_COLUMNS = {"woman": "gender", "white": "race", "black": "race", "asian": "race", "hispanic": "race"}


@cache
def packaged() -> dict[str, Figures]:
    """By name: `us-surgeons-2021` for one year, and `us-surgeons` for the latest."""
    with Path(__file__).with_name("us.csv").open(encoding="utf-8", newline="") as file:
        rows = sorted(csv.DictReader(file), key=lambda row: (row["name"], row["year"]))
    return {name: _figures(row) for row in rows for name in (row["name"], f"{row['name']}-{row['year']}")}


def _figures(row: dict[str, str]) -> Figures:
    return Figures(
        title=f"US {row['occupation'][0].lower()}{row['occupation'][1:]}",
        source=notes()["sources"][row["source"]],
        year=int(row["year"]),
        values={
            (question, category): round(float(row[category]) / 100, 12) if row[category] else None
            for category, question in _COLUMNS.items()
        },
        employed=float(row["employed"]) if row["employed"] else None,
    )


def packaged_references() -> pd.DataFrame:
    """One row a reference, for its latest year. Shares are fractions, and empty where suppressed."""
    figures = packaged()
    latest = [figures[name].reference(name, us=True) for name in figures if not name[-4:].isdigit()]
    return pd.DataFrame(map(_row, latest))


def _row(reference: Reference) -> dict[str, object]:
    years = [name[-4:] for name in packaged() if name[:-5] == reference.name and name[-4:].isdigit()]
    shares = {category: reference.shares[question][category].value for category, question in _COLUMNS.items()}
    return {
        "name": reference.name,
        "title": reference.title,
        "year": reference.year,
        **shares,
        "years": " ".join(years),
        "source": reference.source,
    }
