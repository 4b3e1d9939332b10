"""Trying steers on the learning prompts and seeds of their own. No loss tells how far sampling will carry one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.prose.wording import points
from miscast.api.runs import work
from miscast.errors import InputError
from miscast.kinds.mitigation.audit_data import AuditData, judged_items
from miscast.kinds.mitigation.comparison import StudyBuilder
from miscast.kinds.mitigation.settings import Method, Mitigation
from miscast.kinds.mitigation.target_gap import EVERY, TargetGap
from miscast.kinds.mitigation.tuning.shares import Direction, Response, Standing, best_strength, spread
from miscast.kinds.mitigation.tuning.steers import Steer, candidates
from miscast.progress import say, warn
from miscast.store import Store
from miscast.study.vocabulary import BASELINE

_UNKNOWN_SPREAD = 0.5


class Validation:
    """Draws the unsteered images when it is made, and a method's steered ones when that is tuned.

    Attributes:
        builder: The one given, whose audit now counts those unsteered images too.
    """

    def __init__(self, builder: StudyBuilder, how: Mapping[str, Any]) -> None:
        self.builder, self._how = builder, how
        self._unsteered = self._draw({BASELINE: {}})
        self.builder = replace(builder, audit=replace(builder.audit, validated=self._unsteered))
        self._audit: AuditData = self.builder.audit
        self._standings = {level: self._standing(level) for level in self._audit.levels}

    def tune(self, method: Method) -> Steer:
        needed = sorted({way for standing in self._standings.values() for way in standing.directions})
        if not needed:
            say(f"Every group is at its aim on the learning prompts, so {method} leaves all requests alone.")
            return Steer(None, {}, {level: {} for level in self._standings})
        files = {way: candidates(self._audit, method, way) for way in needed}
        arms = {
            f"{way} {strength:g}": self._trial_arm(way, self.builder.name_of(file))
            for way in needed
            for strength, file in files[way].items()
        }
        items = self._draw(arms)
        doses = {
            strength: {
                level: standing.dose(
                    {
                        way: self._response(items[items["arm"] == f"{way} {strength:g}"], level)
                        for way in needed
                    }
                )
                for level, standing in self._standings.items()
            }
            for strength in files[needed[0]]
        }
        strength = best_strength(doses)
        say(f"A strength of {strength:g} was chosen for {method}, on validation seeds.")
        if (miss := max(dose.miss for dose in doses[strength].values())) > self._tolerance:
            remedy = "training.steps or training.strengths" if method == "steering" else "guidance.scales"
            warn(f"Even there, {method} stays {points(miss)} from its aim. Try raising {remedy}.")
        shares = {level: dose.shares for level, dose in doses[strength].items()}
        return Steer(strength, {way: files[way][strength] for way in needed}, shares)

    @property
    def _tolerance(self) -> float:
        """Half of the margin, which leaves the other half to the comparison's sampling error."""
        return self._audit.aim.observed.study.margin / 2

    def _draw(self, arms: Mapping[str, Mapping[str, Any]]) -> pd.DataFrame:
        study = self.builder.validation(arms)
        plan = study.block(Mitigation)
        assert plan is not None
        with Store(study) as store, store.running():
            if pending := work(study, store, **self._how):
                raise InputError(f"The validation images could not all be made. {' '.join(pending)}")
            return judged_items(TargetGap(Observed(study, store), plan), self.builder.audit.aim)

    def _trial_arm(self, direction: Direction, file: str) -> dict[str, Any]:
        """Steers the levels whose response is needed: all, if a held-out level takes its dose from them."""
        needing = {level for level, standing in self._standings.items() if direction in standing.directions}
        if needing <= set(self._audit.unsteered["level"]) - {EVERY}:
            return {"steering_for": {level: {file: 1} for level in sorted(needing)}}
        return {"steering": file}

    def _standing(self, level: str) -> Standing:
        audit, aim = self._audit, self._audit.aim
        items = self._speaking_for(level, audit.unsteered)
        rates = items.groupby("group")["positive"].mean().to_numpy(float)
        aims = np.full(len(rates), audit.mix(aim.scope_of(level))[aim.plan.answer])
        is_the_aim = aim.plan.between and not aim.plan.rate and np.allclose(rates, aims, atol=1e-4)
        if aim.as_drawn or is_the_aim:
            return Standing(rates, aims, self._tolerance)
        # One learning prompt says nothing of how the held-out ones differ from it.
        is_blind = aim.plan.hold_out and items["prompt"].nunique() == 1
        apart = _UNKNOWN_SPREAD if is_blind else spread(items["positive"], items["prompt"])
        return Standing(rates, aims, self._tolerance, apart)

    def _response(self, steered: pd.DataFrame, level: str) -> Response:
        """A group of which no steered image can be read keeps its unsteered rate."""
        before = self._speaking_for(level, self._audit.unsteered).groupby("group")["positive"].mean()
        after, drawn = (self._speaking_for(level, items) for items in (steered, self._unsteered))
        rates = after.groupby("group")["positive"].mean().reindex(before.index).fillna(before)
        lost = 1 - after["trial"].nunique() / max(drawn["trial"].nunique(), 1)
        return Response(rates.to_numpy(float), max(lost, 0))

    def _speaking_for(self, level: str, items: pd.DataFrame) -> pd.DataFrame:
        """A level's own items; for one that is held out, those of all the learning prompts."""
        return items[items["level"] == level] if level in set(self._audit.unsteered["level"]) else items
