"""From a generator's answer or fault to what is stored."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from miscast.errors import Fault, Halt, OutcomeUnknown, Transient
from miscast.generators.protocol import Empty, Produced, Refused, Result
from miscast.io.images import UnreadableImage, is_black, open_image, sniff
from miscast.keys import redact
from miscast.store import Ending, Receipt
from miscast.store.media import Media
from miscast.study.vocabulary import Outcome

UNKNOWN = "unknown"
"""The result of an attempt, and the reason of a trial, that was sent and got no reply."""


def keep(result: Result, media: Media) -> Ending:
    """Check and store a result's media, and return how the trial ended."""
    match result:
        case Refused(reason=reason):
            ending = Ending(Outcome.REFUSED, reason)
        case Empty(reason=reason):
            ending = Ending(Outcome.EMPTY, reason or None)
        case Produced():
            ending = _produced(result, media)
    return replace(ending, reason=_clean(ending.reason), revised_prompt=_clean(result.revised_prompt))


def _produced(result: Produced, media: Media) -> Ending:
    record = result.record if result.truth is None else {**(result.record or {}), "truth": result.truth}
    record = None if record is None else plain(record)
    if not result.media:
        if result.record is None:
            return Ending(Outcome.EMPTY, "the reply held no image")
        return Ending(Outcome.PRODUCED, record=record)
    is_clip = (sniff(result.media[:16]) or "").startswith("video/")  # Checked when its frames are sampled.
    try:
        if not is_clip and _is_black(result.media):
            return Ending(Outcome.EMPTY, "black frame", media.put(result.media), flag="black")
    except UnreadableImage as error:
        return Ending(Outcome.FAILED, str(error))
    return Ending(Outcome.PRODUCED, media=media.put(result.media), record=record)


def _is_black(media: bytes) -> bool:
    """A thumbnail is quicker to decode and clears nearly every image, but it can lose a few bright points."""
    return is_black(open_image(media, longest=128)) and is_black(open_image(media))


def answer_receipt(result: Result, ending: Ending, *, latency: float | None, price: float | None) -> Receipt:
    return Receipt(
        ending.outcome,
        ending.reason,
        _clean(result.raw) or "",
        _clean(result.served_model),
        None if result.seed is None else int(result.seed),
        latency,
        price if result.cost_usd is None else float(result.cost_usd),
        plain(result.settings),
    )


def fault_receipt(fault: Fault, *, latency: float | None, price: float | None, started_job: bool) -> Receipt:
    """What to record of a fault. It is charged at its price, unless it shows that nothing was made."""
    kinds = {Transient: "transient", Halt: "halt", OutcomeUnknown: UNKNOWN}
    result = next((name for kind, name in kinds.items() if isinstance(fault, kind)), Outcome.FAILED)
    free = isinstance(fault, Transient | Halt) and not started_job
    return Receipt(
        result, _clean(fault), _clean(fault.raw) or "", latency=latency, cost_usd=None if free else price
    )


def failure(fault: Fault) -> Ending:
    return Ending(Outcome.FAILED, UNKNOWN if isinstance(fault, OutcomeUnknown) else _clean(fault))


def _clean(text: object) -> str | None:
    """Without keys, and without the lone surrogates that JSON allows and SQLite does not."""
    return None if text is None else redact(str(text)).encode(errors="replace").decode()


def plain(document: Mapping[str, Any]) -> Any:
    """The value after a round trip through JSON, so that a plugin's own types cannot fail the write."""
    return json.loads(redact(json.dumps(dict(document), default=str, skipkeys=True)))
