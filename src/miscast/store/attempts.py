"""Each sending of a request, recorded before it leaves."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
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


class Attempts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, trial: str, *, job_id: str | None = None) -> int:
        rows = self._database.rows(
            "INSERT INTO attempts (trial, started_at, job_id) VALUES (?, ?, ?) RETURNING id",
            (trial, time.time(), job_id),
        )
        return int(rows[0][0])

    def save_job(self, attempt: int, job_id: str) -> None:
        self._database.execute("UPDATE attempts SET job_id = ? WHERE id = ?", (job_id, attempt))

    def end(self, attempt: int, receipt: Receipt) -> None:
        self._database.execute(
            """UPDATE attempts SET ended_at = ?, result = ?, reason = ?, raw = ?, served_model = ?, seed = ?,
                latency = ?, cost_usd = ?, settings = ? WHERE id = ?""",
            (
                *(
                    time.time(),
                    receipt.result,
                    receipt.reason and redact(receipt.reason),
                    redact(receipt.raw),
                ),
                *(receipt.served_model, receipt.seed, receipt.latency, receipt.cost_usd),
                *(to_json(dict(receipt.settings)), attempt),
            ),
        )

    def frame(self) -> pd.DataFrame:
        """The attempts at current trials, without their raw replies."""
        return self._database.frame(
            """SELECT trial, generator, started_at, attempts.ended_at, result, attempts.reason, job_id, served_model,
                attempts.seed, latency, cost_usd, settings
            FROM attempts JOIN current_trials ON current_trials.id = trial ORDER BY attempts.id"""
        )
