"""Putting the study's questions to its judges."""

import asyncio
import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial

from miscast.errors import Fault, Halt, InputError, OutcomeUnknown, StoreError, Transient
from miscast.images import UnreadableImage
from miscast.judges.protocol import Answer, Judge
from miscast.keys import redact
from miscast.pretrained import free_memory
from miscast.progress import Advance, track, warn
from miscast.runner import loop
from miscast.runner.batches import Assignments, Batch, batches, count_unrated
from miscast.runner.budget import Budget
from miscast.runner.cluster import Cluster, connect
from miscast.runner.options import DEFAULT_CONCURRENCY, judge_blueprint
from miscast.runner.outcomes import plain
from miscast.runner.retrying import OUTAGE, OutOfMemory, Postponed, as_fault, with_retries
from miscast.store import Rater, Rating, Store
from miscast.store.backlog import Backlog
from miscast.study.file import Study
from miscast.study.providers import JudgeEntry
from miscast.study.questions import Question
from miscast.study.vocabulary import UNCLEAR, RaterKind, Status

_BATCH_SIZE = 8
_Answers = Sequence[Sequence[Answer]]


def judge(study: Study, store: Store, *, ray: str | None = None) -> list[str]:
    """Have each judge rate whatever it can and has not. Says why any judge stopped short."""
    answered: set[str] = set()
    sentences: list[str] = []
    with connect(ray) as cluster:
        for entry in study.judges:  # Each is let go, with its model, before the next is built.
            try:
                rater = judge_blueprint(study, entry).build()
            except Halt as halt:
                sentences.append(redact(f"{entry.name} rated nothing. {halt}"))
                continue
            assignments = _assign(study, store, entry, rater)
            answered.update(question.name for question in assignments.values())
            sentences += _rate(study, store, entry, rater, assignments, cluster)
    unanswered = [question.name for question in study.questions if question.name not in answered]
    if unanswered and study.judges and not sentences:
        warn(
            f"No judge in this study answers {', '.join(unanswered)}; only people's ratings will count there."
        )
    return sentences


def _assign(study: Study, store: Store, entry: JudgeEntry, rater: Judge) -> Assignments:
    assignments = {}
    for question in study.questions:
        if entry.questions is not None and question.name not in entry.questions:
            continue
        if (version := rater.version(question)) is not None:
            who = Rater(entry.name, RaterKind.JUDGE, entry.origin, version)
            assignments[store.ratings.assign(who, question)] = question
    Backlog(store.database).retire_others(entry.origin, assignments)
    return assignments


def _rate(
    study: Study,
    store: Store,
    entry: JudgeEntry,
    rater: Judge,
    assignments: Assignments,
    cluster: Cluster | None,
) -> list[str]:
    if not (total := count_unrated(store, assignments)):
        return []
    size, hosted = getattr(rater, "batch_size", _BATCH_SIZE), not getattr(rater, "local", True)
    queue = batches(study, store, assignments, size)
    concurrency = (entry.concurrency or DEFAULT_CONCURRENCY) if hosted else 1
    with ExitStack() as stack:
        if cluster and not hosted:
            concurrency = min(math.ceil(total / size), cluster.actors(entry.concurrency, needs_gpu=True))
            rater = stack.enter_context(closing(cluster.judge(judge_blueprint(study, entry), concurrency)))
        advance = stack.enter_context(track(f"Rating with {entry.name}", total))
        sitting = _Sitting(store, rater, hosted, Budget(store, study.budget_usd), advance, total)

        async def stage(stop: loop.Stop) -> None:
            async def worker(*, once: bool = False) -> None:
                while not (stop or sitting.halted) and (batch := next(queue, None)):
                    await sitting.rate(batch, stop)
                    if once:
                        return

            if hosted:  # The first batch goes alone, to learn what one costs.
                await worker(once=True)
            await loop.together(stop, (worker() for _ in range(concurrency)))

        loop.run(stage, patient=hosted)
    if sitting.failures:
        warn(
            f"{entry.name} failed on {sitting.failures:,} of {total:,} items, which the next run tries again. "
            f"The last failure: {sitting.last_failure}"
        )
    if not sitting.halted:
        return []
    return [redact(f"{entry.name}: {sitting.left:,} of {total:,} items are unrated. {sitting.halted}")]


@dataclass
class _Sitting:
    """One judge at work."""

    store: Store
    rater: Judge
    hosted: bool
    budget: Budget
    advance: Advance
    left: int
    halted: str | None = None
    failures: int = 0
    last_failure: str = ""
    _unserved: int = 0
    _price: float = field(
        default=1e-6
    )  # An item's. Never zero, so that a spent budget admits no first batch.

    async def rate(self, batch: Batch, stop: loop.Stop) -> None:
        try:
            await with_retries(partial(self._attempt, batch), stop, may_resend=lambda: not self.hosted)
        except (Postponed, Halt) as reason:
            self.halted = self.halted or str(reason)
        except (Transient, OutcomeUnknown) as fault:
            self._fail(batch, fault)
            self._unserved += 1
            if self._unserved >= OUTAGE:
                self.halted = f"{OUTAGE} requests in a row got no answer. The last said: {fault}"
        except Fault as fault:
            if len(batch.exhibits) == 1:
                self._fail(batch, fault)
                return
            for single in batch.singly():  # To find the item at fault, or to fit in memory.
                await self.rate(single, stop)

    async def _attempt(self, batch: Batch) -> None:
        if self.halted:
            raise Postponed
        price = self._price * len(batch.exhibits) if self.hosted else 0
        self.budget.reserve(price)
        try:
            answers = await asyncio.to_thread(self._ask, batch)
        except (InputError, StoreError) as error:
            if not isinstance(error, UnreadableImage):
                raise
            fault = as_fault(error)
        except (Exception, SystemExit) as error:
            fault = as_fault(error)
        else:
            cost = sum(answer.details.get("cost_usd") or 0 for row in answers for answer in row)
            self._price, self._unserved = max(self._price, cost / len(batch.exhibits)), 0
            with self.store.transaction():
                self.budget.settle_judging(price, cost)
                self._record(batch, answers)
            return
        self.budget.settle_judging(price, price if isinstance(fault, OutcomeUnknown) else 0)
        if isinstance(fault, OutOfMemory) and not self.hosted:
            await asyncio.to_thread(free_memory)
        raise fault

    def _ask(self, batch: Batch) -> _Answers:
        exhibits, questions = list(batch.exhibits.values()), list(batch.assignments.values())
        answers = [list(row) for row in self.rater.rate(exhibits, questions, self.store.cache)]
        shape = [sum(isinstance(answer, Answer) for answer in row) for row in answers]
        if not shape == [len(row) for row in answers] == [len(questions)] * len(exhibits):
            raise Fault("The judge did not give one Answer for each item and question.")
        return answers

    def _fail(self, batch: Batch, fault: Fault) -> None:
        self.failures, self.last_failure = self.failures + len(batch.exhibits), redact(str(fault))
        failed = Answer(status=Status.FAILED, details={"error": self.last_failure})
        self._record(batch, [[failed] * len(batch.assignments)] * len(batch.exhibits))

    def _record(self, batch: Batch, answers: _Answers) -> None:
        with self.store.transaction():
            for column, (key, question) in enumerate(batch.assignments.items()):
                rows = zip(batch.exhibits, answers, strict=True)
                self.store.ratings.add(key, (_rating(item, question, row[column]) for item, row in rows))
        self.left -= len(batch.exhibits)
        self.advance(len(batch.exhibits))


def _rating(item: str, question: Question, answer: Answer) -> Rating:
    """An answer outside the codebook is kept as unparsable, never counted as a new category."""
    details = plain(answer.details)
    probability, value = (None if n is None else float(n) for n in (answer.probability, answer.value))
    is_number = question.kind == "numeric" and answer.answer is None and value is not None
    is_listed = answer.answer in (UNCLEAR, *question.answers, *question.bands)
    if answer.status == Status.ANSWERED and not (is_listed or is_number):
        return Rating(item, status=Status.UNPARSABLE, details=details | plain({"said": answer.answer}))
    return Rating(item, answer.answer, probability, value, answer.status, details)
