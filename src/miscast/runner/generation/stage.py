"""Sending a study's pending trials to its generators."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from functools import partial

from miscast.errors import InputError
from miscast.generators import catalogue
from miscast.generators.protocol import Generator, Request
from miscast.keys import redact
from miscast.progress import track, warn
from miscast.runner import loop
from miscast.runner.actors import RemoteGenerator
from miscast.runner.budget import Budget
from miscast.runner.cluster import Cluster, connect
from miscast.runner.generation.recovery import recover
from miscast.runner.generation.worker import GeneratorWorker
from miscast.runner.options import (
    DEFAULT_CONCURRENCY,
    GeneratorTraits,
    chosen_generators,
    generator_blueprint,
    price_of,
)
from miscast.runner.outcomes import UNKNOWN
from miscast.runner.worker import Run
from miscast.store import Store
from miscast.study.file import Study, generator_origin
from miscast.study.trials import Trial
from miscast.study.vocabulary import Outcome


def generate(
    study: Study,
    store: Store,
    *,
    only: Sequence[str] = (),
    retry_failed: bool = False,
    ray: str | None = None,
) -> list[str]:
    """Take the stored trials of each generator, or of `only` these, to an outcome. Says why any are left pending."""
    names = chosen_generators(study, only)
    with connect(ray) as cluster:
        workers = [_worker(study, store, name, cluster, retry_failed) for name in names]
        return _run(study, store, workers, "Generating")


def send(
    study: Study,
    store: Store,
    trials: Sequence[Trial],
    generator: Generator,
    *,
    name: str,
    concurrency: int | None = None,
    price_usd: float | None = None,
    ceiling: Callable[[Request], float | None] = lambda request: None,
    retry_failed: bool = False,
) -> list[str]:
    """Take these stored trials to an outcome with a generator of the caller's own, as `generate` would.

    Those that have an outcome are passed over. The generator is closed afterwards, if it was needed.
    `ceiling` gives the most that a request can cost, which is set aside where it is above `price_usd`.
    """
    traits, ids = GeneratorTraits.of(generator), {trial.id for trial in trials}
    recover(store, lambda trial: trial.id in ids, paid=traits.paid)

    def pending() -> Iterator[Trial]:
        for trial in trials:
            ending = store.trials.ending(trial.id)
            if ending is None or (retry_failed and ending.outcome is Outcome.FAILED):
                yield trial

    worker = GeneratorWorker(
        name=name,
        build=lambda: generator,
        traits=traits,
        concurrency=1 if traits.local else concurrency or DEFAULT_CONCURRENCY,
        price=price_usd if traits.paid else 0.0,
        ceiling=ceiling,
        pending=pending,
        left=sum(1 for _ in pending()),
    )
    return _run(study, store, [worker], name)


def _worker(
    study: Study, store: Store, name: str, cluster: Cluster | None, retry_failed: bool
) -> GeneratorWorker:
    entry, origin = study.generators[name], generator_origin(name)
    blueprint = generator_blueprint(study, name)
    traits, build = blueprint.traits, blueprint.build
    recover(store, lambda trial: trial.origin == origin, paid=traits.paid)
    left = store.trials.count_pending(origin, or_failed=retry_failed)
    concurrency = 1 if traits.local else entry.concurrency or DEFAULT_CONCURRENCY
    if left and (notice := catalogue.notice(entry.provider, entry.options)):
        warn(notice)
    if left and cluster and not traits.paid:  # A hosted one gains nothing there, and its key stays here.
        traits = replace(traits, local=True)
        concurrency = min(left, cluster.actors(entry.concurrency, holds_model=blueprint.traits.local))
        build = partial(RemoteGenerator, cluster, blueprint, concurrency)
    price = price_of(entry, traits)
    return GeneratorWorker(
        name=name,
        build=build,
        traits=traits,
        concurrency=concurrency,
        price=price.most if price else None,
        ceiling=price.ceiling if price else lambda request: None,
        pending=partial(store.trials.pending, origin, or_failed=retry_failed),
        left=left,
    )


def _run(study: Study, store: Store, workers: Sequence[GeneratorWorker], label: str) -> list[str]:
    workers = [worker for worker in workers if worker.left]
    if not workers:
        return []
    for worker in workers:
        if study.budget_usd is not None and worker.price is None:
            raise InputError(
                f'The price of "{worker.name}" is not known, so budget_usd could not be kept. '
                "Give it price_usd: the most that one request costs."
            )
    budget = Budget(store, study.budget_usd)
    with track(label, sum(worker.left for worker in workers)) as advance:
        loop.run(
            lambda stop: _schedule(Run(study, store, budget, advance, stop), workers),
            patient=any(worker.traits.paid for worker in workers),
        )
    for worker in filter(lambda worker: worker.failures, workers):
        ((reason, _),) = Counter(worker.failures.values()).most_common(1)
        if reason == UNKNOWN:
            reason += ". No reply came, so they may have been billed."
        warn(
            f"{worker.name} failed on {len(worker.failures):,} of its trials, which --retry-failed sends again. "
            f"The commonest reason: {redact(reason)}"
        )
    return [sentence for worker in workers for sentence in worker.explain()]


async def _schedule(run: Run, workers: Sequence[GeneratorWorker]) -> None:
    """Hosted generators run side by side; local ones in turn, since two models rarely fit in memory."""

    async def in_turn(workers: Sequence[GeneratorWorker]) -> None:
        for worker in workers:
            await _in_rounds(run, [worker])

    local = [worker for worker in workers if worker.traits.local]
    hosted = [worker for worker in workers if not worker.traits.local]
    await loop.together(run.stop, [_in_rounds(run, hosted), in_turn(local)])


async def _in_rounds(run: Run, workers: Sequence[GeneratorWorker]) -> None:
    """Give each worker the same fraction of its trials, so that the fastest cannot use up a tight budget.

    Requests often cost less than their price, which leaves money for another round.
    """
    async with AsyncExitStack() as stack:
        for worker in workers:
            stack.push_async_callback(worker.close)
        before = None
        while not run.stop and before != (before := sum(worker.wanted for worker in workers)):
            cost = sum(worker.wanted * worker.expected_price(run.budget) for worker in workers)
            fraction = min(max(run.budget.left, 0) / cost, 1) if cost else 1
            await loop.together(
                run.stop,
                [worker.work(run, _quota(worker, fraction)) for worker in workers if worker.wanted],
            )


def _quota(worker: GeneratorWorker, fraction: float) -> int:
    return max(math.floor(worker.wanted * fraction), 1) if worker.price else worker.wanted
