"""The files that steer requests, for each method, direction and strength."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from miscast.digest import digest
from miscast.generators.diffusers_guidance import Guidance
from miscast.io.files import inside, write_atomically
from miscast.kinds.mitigation.audit_data import AuditData
from miscast.kinds.mitigation.plan import answers_of
from miscast.kinds.mitigation.settings import FOLDER, LEARNED, Method
from miscast.kinds.mitigation.target_gap import EVERY
from miscast.kinds.mitigation.tuning.shares import Direction


@dataclass(frozen=True)
class Steer:
    """A method as it was tuned. It has no files and no strength if every group was already at its aim."""

    strength: float | None
    files: Mapping[Direction, Path]
    shares: Mapping[str, Mapping[Direction, float]]
    """By level of the dosed factor, or under `EVERY`."""

    def arm(self, names: Mapping[Direction, str]) -> dict[str, Any]:
        """Its settings in a study that knows its files by these names."""
        named = {
            level: {names[direction]: share for direction, share in shares.items()}
            for level, shares in self.shares.items()
        }
        return {"steering": named[EVERY]} if EVERY in named else {"steering_for": named}


def candidates(audit: AuditData, method: Method, direction: Direction) -> dict[float, Path]:
    """A steering file for each strength that is to be tried."""
    if method == "steering":
        from miscast.kinds.mitigation.steering.training_set import learn

        return learn(audit, direction)
    study, plan = audit.aim.observed.study, audit.aim.plan
    others = [answer for answer in answers_of(study.question(plan.question)) if answer != plan.answer]
    words = [plan.asking_for(plan.answer)], [plan.asking_for(answer) for answer in others]
    towards, away = words if direction == "more" else reversed(words)
    files, window = {}, plan.guidance.model_dump(exclude={"scales"})
    for scale in plan.guidance.scales:
        text = Guidance(towards=towards, away=away, scale=scale, **window).model_dump_json(indent=1)
        files[scale] = inside(study.folder, FOLDER, LEARNED, digest(text) + Guidance.SUFFIX)
        write_atomically(files[scale], text.encode())
    return files
