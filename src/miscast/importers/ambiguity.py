"""The question that is put to the user when a table can be read in more than one way."""

from collections.abc import Iterable, Mapping

from miscast.errors import AmbiguousTable, Reading
from miscast.io.tables import Table

_SAMPLES, _LONGEST = 4, 30


def ambiguous(
    table: Table, cause: str, readings: Mapping[str, Mapping[str, list[str] | str]], *, row: object = None
) -> AmbiguousTable:
    """The error to raise. `readings` maps each meaning to its flags: a role to columns, or a word to its alias."""
    where = table.name if row is None else table.where(row)
    offered = []
    for meaning, flags in readings.items():
        columns = {role: names for role, names in flags.items() if isinstance(names, list)}
        offered.append(Reading(meaning, columns, {w: to for w, to in flags.items() if isinstance(to, str)}))
    return AmbiguousTable(table.name, f"{where}: {cause}", sample_values(table), offered)


def sample_values(table: Table) -> dict[str, list[str]]:
    """A few short values of each column."""
    samples = {}
    for column in table.columns:
        cells = [cell for cell in table.text(column).unique()[: _SAMPLES + 1] if cell][:_SAMPLES]
        samples[column] = [" ".join(cell[:_LONGEST].split()) + "…" * (len(cell) > _LONGEST) for cell in cells]
    return samples


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
