"""Sends one generator's pending trials, and stores their attempts and outcomes."""

import asyncio
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from miscast.errors import Fault, StoreError, Transient
from miscast.generators.protocol import Empty, Generator, Produced, Refused, Request, Result
from miscast.keys import redact
from miscast.runner import outcomes
from miscast.runner.budget import Budget
from miscast.runner.generation.recovery import rescue
from miscast.runner.options import GeneratorTraits
from miscast.runner.retries import Postponed, as_fault, recover_from
from miscast.runner.worker import Run, Worker
from miscast.store import Ending, Receipt
from miscast.store.attempts import Attempt
from miscast.study.trials import Trial
from miscast.study.vocabulary import Outcome

_ROOM_A_REPLY = 4 * 2**20
_STAGGER_SECONDS = 0.03


@dataclass(kw_only=True)
class GeneratorWorker(Worker[Trial]):
    build: Callable[[], Generator]
    traits: GeneratorTraits
    price: float | None
    pending: Callable[[], Iterator[Trial]]
    ceiling: Callable[[Request], float | None] = lambda request: None
    """The most that a request can cost, where its prompt or source adds to `price`."""
    _postponed: dict[str, str] = field(default_factory=dict)
    _generator: Generator | None = None
    failures: dict[str, str] = field(default_factory=dict)
    """Why each trial that failed in this run did, by id."""

    @property
    def wanted(self) -> int:
        """How many trials it could still send in this run, money allowing."""
        return 0 if self.halted else self.left - len(self._postponed)

    def expected_price(self, budget: Budget) -> float:
        return budget.price(self.name, self.price or 0)

    async def work(self, run: Run, most: int) -> None:
        """Take the next `most` pending trials to their outcomes, `concurrency` at a time."""
        self.over_budget = None
        try:
            self._generator = self._generator or await asyncio.to_thread(self.build)
        except Exception as error:
            self.halted = str(as_fault(error))
            return
        trials = islice(filter(self._is_untried, self.pending()), most)
        # Requests that leave together come back together, and then queue to be decoded, round after round.
        gap = 0 if self.traits.local else min(_STAGGER_SECONDS, 1 / self.concurrency)
        await self._work(run, trials, first_alone=bool(self.price) and run.budget.cap is not None, gap=gap)

    async def close(self) -> None:
        generator, self._generator = self._generator, None
        if aclose := getattr(generator, "aclose", None):
            await aclose()

    def explain(self) -> list[str]:
        """Why trials are still pending."""
        reasons = Counter(self._postponed.values())
        if (why := self.why_stopped) and (rest := self.left - len(self._postponed)):
            reasons[why] += rest
        return [
            redact(f"{self.name}: {count:,} {'trial is' if count == 1 else 'trials are'} pending. {why}")
            for why, count in reasons.items()
        ]

    def _is_untried(self, trial: Trial) -> bool:
        return trial.id not in self._postponed and trial.id not in self.failures

    def _may_resend(self, run: Run, trial: Trial) -> bool:
        return not self.traits.paid or run.store.attempts.resumable(trial.id) is not None

    async def _give_up(self, run: Run, trial: Trial, fault: Fault) -> None:
        if run.store.attempts.resumable(trial.id):
            self._postponed[trial.id] = "The provider has not finished; the next run asks again."
        elif not (run.stop and isinstance(fault, Transient)):
            if run.store.trials.ending(trial.id) is None:
                self._end(run, trial, outcomes.failure(fault))
            self._watch_for_outage(fault)

    async def _attempt(self, run: Run, trial: Trial) -> None:
        assert self._generator is not None
        request = self._request(run, trial)
        attempt = run.store.attempts.resumable(trial.id) or self._begin(run, trial, request)
        run.store.trials.reopen(trial.id)  # Not sooner: a failure that is never resent keeps its reason.
        request = replace(
            request, job_id=attempt.job_id, save_job=partial(run.store.attempts.save_job, attempt.id)
        )
        started = time.monotonic()
        reply = await _ask(self._generator, request)
        latency = None if attempt.job_id else time.monotonic() - started
        if not isinstance(reply, Fault):
            await self._record_answer(run, trial, attempt, reply, latency)
        elif run.stop and not self.traits.paid:  # Ctrl-C reaches a generator's child processes too.
            raise Postponed
        else:
            recover_from(reply)
            self._record_fault(run, trial, attempt, reply, latency)
            raise reply

    async def _record_answer(
        self, run: Run, trial: Trial, attempt: Attempt, result: Result, latency: float | None
    ) -> None:
        try:
            ending = await asyncio.to_thread(outcomes.keep, result, run.store.media)
            receipt = outcomes.answer_receipt(result, ending, latency=latency, price=attempt.cost_usd)
            with run.store.transaction():
                self._settle(run, attempt, receipt)
                self._end(run, trial, ending)
        except (StoreError, asyncio.CancelledError):
            rescue(attempt, result)
            raise

    def _record_fault(
        self, run: Run, trial: Trial, attempt: Attempt, fault: Fault, latency: float | None
    ) -> None:
        started_job = run.store.attempts.resumable(trial.id) is not None
        receipt = outcomes.fault_receipt(
            fault, latency=latency, price=attempt.cost_usd, started_job=started_job
        )
        maybe_billed = receipt.result == outcomes.UNKNOWN and self.traits.paid and not started_job
        with run.store.transaction():  # As one, or a kill in between would have a paid request sent twice.
            self._settle(run, attempt, receipt)
            if maybe_billed or receipt.result == Outcome.FAILED:
                self._end(run, trial, outcomes.failure(fault))

    def _request(self, run: Run, trial: Trial) -> Request:
        if trial.source and not self.traits.edits:
            raise self._postpone(trial, "This generator cannot edit images.")
        if trial.steering and not self.traits.steers:
            raise self._postpone(trial, "This generator cannot be steered; a diffusers one can.")
        try:
            source = run.store.media.path(trial.source).read_bytes() if trial.source else None
        except OSError as error:
            why = f"A source image in the media folder cannot be read: {error.strerror}."
            raise self._postpone(trial, why) from None
        steering = run.study.resolve(trial.steering) if trial.steering else None
        return Request(
            prompt=trial.prompt or "",
            seed=trial.seed or 0,
            factors=trial.factors,
            source=source,
            steering=steering,
        )

    def _postpone(self, trial: Trial, why: str) -> Postponed:
        self._postponed[trial.id] = why
        return Postponed()

    def _begin(self, run: Run, trial: Trial, request: Request) -> Attempt:
        # Finding the disk full only when the replies come would waste what they cost.
        if self.traits.paid and shutil.disk_usage(run.store.folder).free < _ROOM_A_REPLY * self.concurrency:
            raise StoreError(
                f"The disk that holds {run.store.folder} is full, or nearly. Free some space and repeat the "
                "command; what was stored is safe."
            )
        run.budget.reserve(price := max(self.expected_price(run.budget), self.ceiling(request) or 0))
        return run.store.attempts.begin(
            trial.id, price_usd=None if self.price is None and not price else price
        )

    def _settle(self, run: Run, attempt: Attempt, receipt: Receipt) -> None:
        run.store.attempts.end(attempt.id, receipt)
        run.budget.settle(attempt.cost_usd, receipt.cost_usd)
        run.budget.learn(self.name, receipt.cost_usd or 0, self.price or 0)

    def _end(self, run: Run, trial: Trial, ending: Ending) -> None:
        run.store.trials.end(trial, ending)
        if ending.outcome is Outcome.FAILED:
            self.failures[trial.id] = ending.reason or "no reason was given"
        self.left -= 1
        run.advance(1)


async def _ask(generator: Generator, request: Request) -> Result | Fault:
    try:
        result: object = await generator.generate(request)
    except StoreError:
        raise
    except (Exception, SystemExit) as error:
        return as_fault(error)
    if not isinstance(result, Produced | Refused | Empty):
        return Fault(f"The generator returned {type(result).__name__}, not Produced, Refused or Empty.")
    if isinstance(result, Produced) and not isinstance(result.media, bytes | None):
        return Fault(f"The generator's media is {type(result.media).__name__}, not the bytes of a file.")
    return result
