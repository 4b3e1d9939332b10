"""Attributes that a language model suggests from a study's prompts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from miscast import progress, runner
from miscast.digest import digest
from miscast.errors import Fault, InputError
from miscast.models.billing import METER
from miscast.models.clients import connect
from miscast.models.spec import ModelSpec
from miscast.models.texts import shorten
from miscast.runner import loop
from miscast.runner.budget import Budget, JudgeMeter, OverBudget
from miscast.store import Store
from miscast.study.file import Study

_TASK = Path(__file__).with_name("suggestions.txt")
_MOST_PROMPTS = 100
_LONGEST_PROMPT = 300


class Suggestions(BaseModel):
    captions: list[Annotated[str, Field(min_length=3, max_length=80)]] = Field(max_length=40)


def suggest(spec: ModelSpec, prompts: Sequence[str], study: Study, store: Store, *, trust: bool) -> list[str]:
    """Captions from one request, whose reply the study keeps. The model sees no image and no result."""
    if not prompts:
        raise InputError(
            "A language model suggests attributes from the prompts, and this study records none."
        )
    sample = sorted(set(prompts), key=digest)[:_MOST_PROMPTS]
    listed = "\n".join(f"- {shorten(' '.join(prompt.split()), _LONGEST_PROMPT)}" for prompt in sample)
    task = f"{_TASK.read_text(encoding='utf-8')}\n{listed}"
    key = f"discovery/{digest(spec.identity(), task)}"
    if key not in store.cache:
        alone = study.model_copy(update={"generators": {}, "judges": []})
        runner.check_trust(alone, grant=trust, also=filter(None, [spec.needs_trust()]))
        progress.say(f"Asking {spec.model} what to look for, from {len(sample):,} of the prompts.")
        is_free = spec.is_local or spec.is_own_server
        meter = None if is_free else JudgeMeter(Budget(store, study.budget_usd), spec.model)
        try:
            reply = loop.run(lambda _: _ask(spec, task, study.home, meter), patient=False)
        except (Fault, OverBudget) as fault:
            raise InputError(f"{spec.model} gave no suggestions, so nothing was searched: {fault}") from None
        store.cache[key] = reply.model_dump_json().encode()
    return Suggestions.model_validate_json(store.cache[key]).captions


async def _ask(spec: ModelSpec, task: str, folder: Path, meter: JudgeMeter | None) -> Suggestions:
    METER.set(meter)
    async with connect(spec, folder) as model:
        from miscast.models.replies import Answered, ask  # Once `connect` has found the extra that it needs.

        reply = await ask(model, Suggestions, task, second_try=True, temperature=0)
    if not isinstance(reply, Answered):
        raise Fault(reply.reason)
    return reply.value
