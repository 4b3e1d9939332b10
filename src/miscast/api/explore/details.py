"""Everything that a study holds about one request."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from miscast.api.explore.columns import NO_LEVEL, Column
from miscast.api.explore.index import Index
from miscast.api.explore.tiles import records
from miscast.io.images import Box
from miscast.store import Store
from miscast.study.file import Study
from miscast.study.vocabulary import Basis, RaterKind, Round, Status


@dataclass(frozen=True)
class Given:
    """One rating, one correction, or an answer that the report counts."""

    item: str
    question: str
    rater: str
    answer: str
    remark: str = ""


@dataclass(frozen=True)
class Detail:
    id: str
    name: str
    outcome: str
    reason: str | None
    kind: str | None
    media: str | None
    picture: str | None
    source: str | None
    text: str | None
    prompt: str | None
    revised_prompt: str | None
    seed: str | None
    """As text, since JavaScript would round a long one."""
    levels: dict[str, str]
    statuses: list[str]
    exclusion: tuple[int, str] | None
    """The revision's number and reason."""
    original: str | None
    """The request that is counted in place of this copy."""
    people: dict[str, Box | None]
    counted: list[Given]
    ratings: list[Given]


def detail(study: Study, store: Store, index: Index, id: str) -> Detail:
    row, request = index.row(id), records(index.requests.loc[[id]])[id]
    ending, number = store.trials.ending(id), request["excluded"]
    seed = store.attempts.used_seed(id, request["seed"])
    people = records(index.people[index.people["row"] == row])
    factors = (column for key, column in index.columns.items() if key.startswith("factor."))
    levels = {column.title: column.values[column.codes[row]] for column in factors}
    status = index.columns["status"]
    return Detail(
        id=id,
        **{name: request[name] for name in ("name", "outcome", "reason", "kind", "media", "picture")},
        source=request["source"],
        text=ending.text if ending else None,
        prompt=request["prompt"] or levels.get("prompt"),
        revised_prompt=ending.revised_prompt if ending else None,
        seed=None if seed is None else str(seed),
        levels={name: level for name, level in levels.items() if level != NO_LEVEL and name != "prompt"},
        statuses=list(status.values[status.codes[status.rows == row]]),
        exclusion=number and (number, index.revisions[number - 1].revision.reason),
        original=request["copy"],
        people={id: one["box"] if one["media"] == request["picture"] else None for id, one in people.items()},
        counted=[
            given
            for columns in index.by_question().values()
            for column in columns
            if column.key.removeprefix(f"answer.{column.question}.") in tuple(Basis)
            for given in _counted(index, column, row)
        ],
        ratings=[*_ratings(study, store, index, id), *_corrections(index, id)],
    )


def _counted(index: Index, column: Column, row: int) -> Iterator[Given]:
    for entry in np.flatnonzero(column.rows == row):
        item = (
            index.requests.index[row] if column.people is None else index.people.index[column.people[entry]]
        )
        yield Given(item, column.question, column.source, column.values[column.codes[entry]])


def _ratings(study: Study, store: Store, index: Index, id: str) -> Iterator[Given]:
    current = {(question.name, question.version) for question in study.questions}
    for one in store.ratings.about(id).itertuples():
        if (one.question, one.question_version) not in current:
            continue
        remarks = [] if one.rater == one.rater_kind else [str(one.rater_kind)]
        remarks += ["adjudicated"] if one.round == Round.ADJUDICATION else []
        remarks += [] if np.isnan(one.probability) else [f"{one.probability:.0%} sure"]
        if one.rater_kind == RaterKind.JUDGE and (one.rater, one.question) not in index.heard:
            remarks.append("not counted, as it has no record on this question")
        said = f"{one.value:g}" if not np.isnan(one.value) and not isinstance(one.answer, str) else one.answer
        answer = said if one.status == Status.ANSWERED else f"({one.status})"
        yield Given(one.item, one.question, one.rater, answer, ", ".join(remarks))


def _corrections(index: Index, id: str) -> Iterator[Given]:
    for one in index.revisions:
        for fix in one.revision.corrections:
            if fix.item.partition("#")[0] == id:
                remark = "correction, unblinded" if one.revision.unblinded else "correction"
                yield Given(fix.item, fix.question, f"revision {one.number}", fix.answer, remark)
