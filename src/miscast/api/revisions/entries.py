"""From what a user asks of `revise` to the entries that the study file holds."""

import csv
import io
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import scipy

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.revised import in_sample
from miscast.errors import InputError
from miscast.importers.generic.answers import codebook
from miscast.importers.item_lists import ItemNames, read_corrections, read_exclusions
from miscast.importers.pictures.files import MEDIA_SUFFIXES
from miscast.io.tables import Table, read_table
from miscast.study.revisions import Correction
from miscast.study.spellings import spelling_key

Names = str | Sequence[str]
Exclusion = str | Path | Mapping[str, Names]
Merging = str | Mapping[str, Mapping[str, Names]]
Corrections = str | Path | Mapping[str, Mapping[str, str]]

_ITEM = "item"
_BY_CHANCE = 0.01
_SPECIAL = '=,"'
_GROUPING = re.compile(r'([^:]+):\s*("(?:[^"]|"")*"|[^=]+)=(.+)', re.DOTALL)


def several(value: Any) -> list[Any]:
    return [value] if isinstance(value, str | Path | int | Mapping) else list(value)


def entries(
    observed: Observed,
    exclude: list[Exclusion],
    merge: list[Merging],
    corrections: list[Corrections],
    *,
    unblinded: bool,
    say: Callable[[str], None],
) -> Iterator[dict[str, Any]]:
    """Each revision as the study file holds it."""
    items, picked = ItemNames(observed.items), {"unblinded": True} if unblinded else {}
    for merging in merge:
        for question, groups in (_parsed_merge(merging) if isinstance(merging, str) else merging).items():
            for into, answers in groups.items():
                spelt = [_spelt(observed, question, answer) for answer in several(answers)]
                yield {"merge": {"question": question, "into": into, "answers": spelt}}
    for given in corrections:
        found = read_corrections(observed.study, _table(given), items)
        _refuse_unrated(observed, found)
        found = _outside_samples(observed, found, say) if unblinded else found
        yield {"corrections": [correction.model_dump() for correction in found]} | picked
    for exclusion in exclude:
        entry = _exclusion(observed, items, exclusion)
        if unblinded and "exclude_items" in entry:
            _refuse_censoring(observed, entry["exclude_items"])
        yield entry | picked


def list_text(words: Sequence[str]) -> str:
    """`A,B`, as an option takes it. A word that holds a comma is in double quotes."""
    csv.writer(text := io.StringIO()).writerow(words)
    return text.getvalue().removesuffix("\r\n")


def grouping_text(question: str, answer: str, members: Sequence[str]) -> str:
    """`QUESTION:ANSWER=A,B`, as a merge or corrections take it."""
    quoted = '"' + answer.replace('"', '""') + '"'
    return f"{question}:{quoted if set(answer) & set(_SPECIAL) else answer}={list_text(members)}"


def _words(text: str) -> list[str]:
    rows = csv.reader(io.StringIO(text), skipinitialspace=True)
    return [word for row in rows for word in map(str.strip, row) if word]


def _grouping(text: str) -> tuple[str, str, list[str]] | None:
    if not (match := _GROUPING.fullmatch(text)):
        return None
    question, answer, members = match[1].strip(), _words(match[2]), _words(match[3])
    return (question, ", ".join(answer), members) if question and answer and members else None


def _parsed_merge(text: str) -> dict[str, dict[str, list[str]]]:
    if not (grouping := _grouping(text)):
        raise InputError(
            f'"{text}" should have the form QUESTION:NEW=A,B, such as race:asian=east_asian,south_asian.'
        )
    question, into, answers = grouping
    return {question: {into: answers}}


def _spelt(observed: Observed, column: str, value: str) -> str:
    """An answer as the study spells it, such as `woman` for `Female`. A factor's level is exact."""
    questions = {question.name: question for question in observed.study.questions}
    if column in observed.factors or column not in questions:
        return value
    merged = {revision.merge.into for revision in observed.study.revisions if revision.merge}
    if value in (*merged, *observed.evidence(column).answers):
        return value
    return codebook(questions[column]).get(spelling_key(value), value)


def _exclusion(observed: Observed, items: ItemNames, given: Exclusion) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        path, (column, _, value) = Path(given).expanduser(), map(str.strip, str(given).partition("="))
        if not (column and value) and path.suffix.lower() in MEDIA_SUFFIXES:
            given = {_ITEM: str(given)}
        elif _is_file(given):
            if not (named := read_exclusions(path, items)):
                raise InputError(f"{path.name} names no items, so nothing would be excluded.")
            return {"exclude_items": dict(named)}
        elif column and value:
            given = {column: [value] if _is_one(observed, items, column, value) else _words(value)}
        else:
            raise InputError(f'"{given}" is neither COLUMN=VALUE nor a file.')
    if list(given) == [_ITEM]:
        return {"exclude_items": dict(items.find(name, "--exclude") for name in several(given[_ITEM]))}
    return {
        "exclude": {c: [_spelt(observed, c, str(v)) for v in several(values)] for c, values in given.items()}
    }


def _is_one(observed: Observed, items: ItemNames, column: str, text: str) -> bool:
    """Whether commas in `text` are part of a name. A list of paths can look like one that ends in its last."""
    if column in observed.factors:
        return text in observed.levels(column)
    return bool(items.matches(text)) and not all(map(items.matches, _words(text)))


def _is_file(name: str | Path) -> bool:
    return os.path.isfile(Path(name).expanduser())  # noqa: PTH113  `Path.is_file` raises on a long list of items.


def _table(given: Corrections) -> Table:
    if isinstance(given, str) and not _is_file(given) and (grouping := _grouping(given)):
        question, answer, names = grouping
        given = {name: {question: answer} for name in names}
    if not isinstance(given, Mapping):
        return read_table(Path(given).expanduser())
    rows = [(item, question, answer) for item, own in given.items() for question, answer in own.items()]
    frame = pd.DataFrame(rows, range(1, len(rows) + 1), [_ITEM, "question", "answer"]).astype("str")
    return Table(Path("corrections"), frame)


def _refuse_unrated(observed: Observed, corrections: Sequence[Correction]) -> None:
    if not corrections:
        raise InputError("The corrections hold no answers, so they would change nothing.")
    rated = {}
    for name in {one.question for one in corrections}:
        evidence = observed.evidence(name)
        rated[name] = {id for rows in evidence.rated.values() for id in evidence.ids[rows]}
    for one in corrections:
        if observed.originals.get(one.item, one.item) not in rated[one.question]:
            raise InputError(
                f'Nobody has rated "{one.question}" for {one.name}, so there is no answer to correct. '
                "Add new labels with `miscast import`."
            )


def _refuse_censoring(observed: Observed, picked: Collection[str]) -> None:
    """Items that were picked by people's answers all lie in their sample, and would leave it no longer random."""
    earlier = (item for one in observed.study.revisions if one.unblinded for item in one.exclude_items)
    chosen = {*picked, *earlier}
    for evidence in observed.original.answered:
        sampled, gone = in_sample(observed, evidence.question.name, evidence.ids), evidence.ids.isin(chosen)
        both = int((sampled & gone).sum())
        if scipy.stats.hypergeom.sf(both - 1, len(gone), sampled.sum(), gone.sum()) < _BY_CHANCE:
            raise InputError(
                f"Nothing was recorded. Of the {gone.sum():,} {evidence.noun} picked so far, {both:,} are in people's "
                "random sample, which is more than chance explains, and the rest of it would no longer be random. "
                "Exclude by a rule that also reaches those outside the sample."
            )


def _outside_samples(
    observed: Observed, corrections: list[Correction], say: Callable[[str], None]
) -> list[Correction]:
    """The corrections of items whose answers are no random sample's, which only a blind rating can be."""
    sampled = {}
    for name in {one.question for one in corrections}:
        ids = observed.evidence(name).ids
        sampled[name] = set(ids[in_sample(observed, name, ids)])
    kept = [
        one for one in corrections if observed.originals.get(one.item, one.item) not in sampled[one.question]
    ]
    if len(kept) < len(corrections):
        told = (
            f"{len(corrections) - len(kept):,} of {len(corrections):,} could not be corrected: in the random "
            "sample, only the raters' blind answers count. A rater can change their own through their link."
        )
        if not kept:
            raise InputError(f"Nothing was recorded. {told}")
        say(told)
    return kept
