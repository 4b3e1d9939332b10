"""What the audited study says: the shares to aim for, and the judged images that steering may learn from."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from miscast.errors import InputError
from miscast.kinds.mitigation.target_gap import EVERY, TargetGap
from miscast.study.claims import Group
from miscast.study.vocabulary import BASELINE


def judged_items(aim: TargetGap, audited: TargetGap) -> pd.DataFrame:
    """The items that count and have a clear answer, outside the held-out prompts. `audited` has every reference.

    Columns: `trial`, `image`, `prompt`, `arm`, `level` of the dosed factor, `group`, `answer`, and `positive`.
    """
    plan, observed = aim.plan, aim.observed
    stored = observed.items.loc[observed.evidence(plan.question).ids]
    factors = observed.factors.loc[stored["trial"]].set_axis(stored.index).astype(str)
    if plan.between and aim.as_drawn:
        factors[plan.between] = aim.answers(plan.between)
    usable = factors["generator"] == plan.generator
    for factor, levels in plan.hold_out.items():
        usable &= ~factors[factor].isin(levels)
    for question, answers in plan.among.items():
        usable &= aim.answers(question).isin(answers)
    items = pd.DataFrame(
        {
            "trial": stored["trial"],
            "image": stored["media"],
            "prompt": stored["prompt"],
            "arm": factors.get("arm", BASELINE),
            "level": factors[audited.dosed] if audited.dosed else EVERY,
            "group": factors[plan.between] if plan.between else "",
            "answer": aim.answers(plan.question),
        }
    )
    items = items[usable & (items["answer"] != "") & items["group"].isin(plan.groups or [""])]
    counted = {level: audited.counted(level) for level in set(items["level"])}
    positive = [answer in counted[level] for level, answer in items[["level", "answer"]].to_numpy()]
    return items.assign(positive=pd.Series(positive, items.index, bool))


@dataclass(frozen=True)
class AuditData:
    aim: TargetGap
    included: pd.Index
    """The items that no revision excludes."""
    validated: pd.DataFrame | None = None
    """Unsteered items on the validation seeds, once there are some."""

    @cached_property
    def items(self) -> pd.DataFrame:
        """The study's own `judged_items` of the baseline that are not excluded."""
        plan, items = self.aim.plan, judged_items(self.aim, self.aim)
        items = items[(items["arm"] == BASELINE) & items.index.isin(self.included)]
        if set(items["group"]) != set(plan.groups or [""]):
            raise InputError(
                f'The study has no images to learn from: it needs clear answers to "{plan.question}"'
                f'{" for both groups" if plan.between else ""} in an arm named "{BASELINE}", outside the '
                "held-out prompts and any exclusions. Check `miscast status`, and raise its samples."
            )
        return items

    @cached_property
    def unsteered(self) -> pd.DataFrame:
        """All the items that tell what the learning prompts give by themselves."""
        return pd.concat([self.items, self.validated])

    @property
    def levels(self) -> list[str]:
        """Those of the dosed factor, held out or not, or else `EVERY`."""
        aim = self.aim
        return (aim.plan.groups or aim.observed.levels(aim.dosed)) if aim.dosed else [EVERY]

    def mix(self, group: Group) -> dict[str, float]:
        """The share of each answer that these prompts should get. The others keep their proportions."""
        plan = self.aim.plan
        if plan.between:
            others = dict(self.unsteered["answer"].value_counts().sort_index())
            share = plan.rate or float(self.unsteered.groupby("group")["positive"].mean().max())
        else:
            published = self.aim.reference_for(group)[0].shares[plan.question]
            others = {answer: figure.value or 0.0 for answer, figure in published.items()}
            share = others[plan.answer]
        others.pop(plan.answer, None)
        total = sum(others.values())
        rest = {answer: (1 - share) * amount / total for answer, amount in others.items() if amount}
        return {answer: round(float(weight), 4) for answer, weight in ({plan.answer: share} | rest).items()}
