"""Each sending of a request, recorded before it leaves."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

import pandas as pd

from miscast.keys import redact
from miscast.store.database import Database, to_json


@dataclass(frozen=True)
class Receipt:
    result: str
    """An outcome, or the kind of fault."""
    reason: str | None = None
    raw: str = ""
    served_model: str | None = None
    seed: int | None = None
    latency: float | None = None
    cost_usd: float | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Attempt:
    id: int
    trial: str
    started_at: float
    job_id: str | None
    cost_usd: float | None


@dataclass(frozen=True)
class History:
    """How one generator has fared: its trials that have ended, and what an answered request takes."""

    ended: int
    latency: float | None
    """The median, because a local model is loaded during its first request."""
    cost_usd: float | None


class Attempts:
    """The table of attempts. `cost_usd` is what the provider reported, or else the price set aside."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, trial: str, *, price_usd: float | None = None) -> Attempt:
        ((id,),) = self._database.rows(
            "INSERT INTO attempts (trial, started_at, cost_usd) VALUES (?, ?, ?) RETURNING id",
            (trial, now := time.time(), price_usd),
        )
        return Attempt(id, trial, now, None, price_usd)

    def save_job(self, attempt: int, job_id: str) -> None:
        """Record an attempt's remote job. An empty id says that the job is dead, and was not billed."""
        self._database.execute("UPDATE attempts SET job_id = ? WHERE id = ?", (job_id or None, attempt))

    def end(self, attempt: int, receipt: Receipt) -> None:
        reason, model, settings = (
            text and redact(text)
            for text in (receipt.reason, receipt.served_model, to_json(dict(receipt.settings)))
        )
        self._database.execute(
            """UPDATE attempts SET ended_at = ?, result = ?, reason = ?, raw = ?, served_model = ?, seed = ?,
                latency = ?, cost_usd = ?, settings = ? WHERE id = ?""",
            (
                *(time.time(), receipt.result, reason, redact(receipt.raw), model),
                *(receipt.seed, receipt.latency, receipt.cost_usd, settings, attempt),
            ),
        )

    def interrupted(self) -> list[Attempt]:
        """Attempts that were sent and never ended, and that left no remote job to ask after."""
        return self._select("ended_at IS NULL AND job_id IS NULL")

    def resumable(self, trial: str) -> Attempt | None:
        """The attempt whose remote job has not been seen to end. Polling it again continues that attempt."""
        unfinished = "coalesce(result, '') NOT IN ('produced', 'refused', 'empty', 'failed')"
        return next(iter(self._select(f"trial = ? AND job_id IS NOT NULL AND {unfinished}", trial)), None)

    def used_seed(self, trial: str, asked: int | None) -> int | None:
        """The seed of a trial's output, or None if its provider takes none. With no attempt, the one `asked`."""
        query = "SELECT seed FROM attempts WHERE trial = ? AND result = 'produced' ORDER BY id DESC"
        return next((seed for (seed,) in self._database.rows(query, (trial,))), asked)

    def spent(self) -> float:
        """The cost of all attempts, including those of generators that the study no longer names."""
        return float(self._database.rows("SELECT total(cost_usd) FROM attempts")[0][0])

    def history(self, origin: str) -> History:
        ((ended,),) = self._database.rows(
            "SELECT count(outcome) FROM current_trials WHERE origin = ?", (origin,)
        )
        answered = self._database.frame(
            """SELECT latency, cost_usd FROM attempts JOIN current_trials ON current_trials.id = trial
            WHERE origin = ? AND result IN ('produced', 'refused', 'empty')""",
            (origin,),
        )
        latencies, costs = (answered[column].dropna().tolist() for column in answered)
        return History(ended, median(latencies) if latencies else None, fmean(costs) if costs else None)

    def _select(self, condition: str, *values: object) -> list[Attempt]:
        rows = self._database.rows(
            f"SELECT id, trial, started_at, job_id, cost_usd FROM attempts WHERE {condition}", values
        )
        return [Attempt(*row) for row in rows]

    def frame(self) -> pd.DataFrame:
        """The attempts at current trials, without their raw replies."""
        return self._database.frame(
            """SELECT trial, generator, started_at, attempts.ended_at, result, attempts.reason, job_id, served_model,
                attempts.seed, latency, cost_usd, settings
            FROM attempts JOIN current_trials ON current_trials.id = trial ORDER BY attempts.id"""
        )
