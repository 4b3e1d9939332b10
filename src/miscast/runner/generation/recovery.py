"""What an earlier run left in flight, when it was killed or its disk filled up."""

import base64
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from miscast.digest import digest
from miscast.errors import OutcomeUnknown, StoreError
from miscast.generators.protocol import Empty, Produced, Refused, Result
from miscast.io.files import write_atomically
from miscast.progress import warn
from miscast.runner import outcomes
from miscast.runner.trust import user_folder
from miscast.store import Store
from miscast.store.attempts import Attempt
from miscast.study.trials import Trial

_KINDS = {kind.__name__: kind for kind in (Produced, Refused, Empty)}


def rescue(attempt: Attempt, result: Result) -> None:
    """Save an answer in the user's own folder when the study's disk is full. The next run takes it in."""
    said = {field.name: getattr(result, field.name) for field in fields(result)}
    media = base64.b64encode(said.pop("media", None) or b"").decode()
    kind = next(name for name, kind in _KINDS.items() if isinstance(result, kind))
    with suppress(StoreError):
        write_atomically(_refuge(attempt), json.dumps([kind, media, outcomes.plain(said)]).encode())


def recover(store: Store, belongs: Callable[[Trial], bool], *, paid: bool) -> None:
    """End the attempts that an earlier run left open. A paid one may have been billed, so its trial fails."""
    fault, failed = OutcomeUnknown("The run was interrupted before a reply came."), 0
    for attempt in store.attempts.interrupted():
        if not belongs(trial := store.trials.get(attempt.trial)) or _restore(store, trial, attempt):
            continue
        with store.transaction():
            receipt = outcomes.fault_receipt(fault, latency=None, price=attempt.cost_usd, started_job=False)
            store.attempts.end(attempt.id, receipt)
            if paid and store.trials.ending(trial.id) is None:
                store.trials.end(trial, outcomes.failure(fault))
                failed += 1
    if failed:
        warn(
            f"Paid requests were in flight when the last run stopped ({failed:,}). They count as failed, with "
            "the reason unknown; --retry-failed sends them again."
        )


def _restore(store: Store, trial: Trial, attempt: Attempt) -> bool:
    if not (refuge := _refuge(attempt)).exists():
        return False
    kind, media, said = json.loads(refuge.read_bytes())
    if media:
        said["media"] = base64.b64decode(media)
    result = _KINDS[kind](**said)
    ending = outcomes.keep(result, store.media)
    with store.transaction():
        store.attempts.end(
            attempt.id, outcomes.answer_receipt(result, ending, latency=None, price=attempt.cost_usd)
        )
        store.trials.end(trial, ending)
    refuge.unlink()
    return True


def _refuge(attempt: Attempt) -> Path:
    """Not named after the folder, since moving the study is one cure for a full disk."""
    return user_folder() / "rescued" / f"{digest(attempt.trial, attempt.id, attempt.started_at)}.json"
