"""Rating in rounds until the claims are settled.

The rounds' sizes are fixed beforehand, and their shares of α add up to one, so a verdict holds whichever round it is
read in. Only whether a claim is open decides what is dealt next.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from miscast.analysis.engine import analyse, rule_claims
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.sample import is_learnable
from miscast.analysis.history import Declarations
from miscast.errors import InputError
from miscast.rating.samples import Draw, draw_sample, for_people, rateable
from miscast.runner.judging.features import embedding_judges
from miscast.stats import Verdict
from miscast.store import Store
from miscast.store.rating_notes import ROUNDS, Rounds, read_chances
from miscast.study.claims import Group
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.vocabulary import OUTCOME, Basis

_FIRST = 30
"""The fewest items in a first round. Each later one doubles the sample."""
_BEHIND = 0.75
"""A group that missed a round was drawn at half of its rate, or less."""
_MOST_NAMED = 10
_UNREACHED = "The comparisons of groups that nobody has rated yet."


@dataclass(frozen=True)
class RoundStatus:
    """How far rating until settled has come.

    Attributes:
        round: The round that has been dealt, from 1.
        rounds: The most that there can be.
        waiting: By rater, the items that they have yet to finish in this round.
        open: The claims that no round has settled yet, in words.
        settled: The other claims, each with its verdict, `supported` or `not_supported`.
        finished: Whether nothing more will be dealt. Claims may still be open after the last round.
    """

    round: int
    rounds: int
    open: list[str]
    settled: dict[str, str] = field(default_factory=dict)
    waiting: dict[str, int] = field(default_factory=dict)
    finished: bool = False

    def __str__(self) -> str:
        claims = f"{len(self.open):,} of {len(self.open) + len(self.settled):,}"
        if not self.finished:
            left = ", ".join(f"{count:,} for {rater}" for rater, count in self.waiting.items())
            head = f"Round {self.round} of at most {self.rounds}. Items left: {left}. Claims open: {claims}."
        elif self.open:
            head = f"The last round is rated. Claims still open: {claims}. The report says what would settle them."
        else:
            head = f"Every claim is settled after round {self.round} of at most {self.rounds}."
        lines = [f"  open: {claim}" for claim in self.open]
        lines += [f"  {verdict.replace('_', ' ')}: {claim}" for claim, verdict in self.settled.items()]
        rest = [f"  and {len(lines) - _MOST_NAMED:,} more"] * (len(lines) > _MOST_NAMED)
        return "\n".join([head, *lines[:_MOST_NAMED], *rest])


def plan_rounds(study: Study, store: Store, most: int | None) -> list[Draw]:
    """Draw the first round of a sample that may grow to `most`, or to everything. A plan that exists stands."""
    observed = Observed(study, store)
    if pending := int(observed.trials["outcome"].isna().sum()):
        raise InputError(
            f"{pending:,} trials are pending, so no claim can be settled. First: miscast run {study.folder}"
        )
    if not any(_is_correctable(observed, question) for question in for_people(study)):
        raise InputError(
            "--until-settled needs a judge's answers for people's sample to correct. With people alone, a verdict must "
            "hold whatever the unrated items show, so leave the option out and have them rate everything."
        )
    if not _Claims(study, store).statements:
        raise InputError(
            "--until-settled stops once the claims are settled, and this study has none that people's ratings "
            "decide. Declare one under `claims`, `compare` or `references` in study.yaml."
        )
    everything = _everything(observed)
    last = min(everything if most is None else most, everything)
    with store.transaction():
        if plan := store.notes[ROUNDS]:
            if most is not None and last > plan.sizes[-1]:
                raise InputError(
                    f"The rounds were planned for at most {plan.sizes[-1]:,} items, and their error rates hold only "
                    "for that plan. To rate more all the same, pass --sample without --until-settled."
                )
            if most is not None and last < plan.sizes[-1]:
                raise InputError(
                    f"The rounds were planned for up to {plan.sizes[-1]:,} items. Leave out --sample to go on; "
                    "you can stop after any round."
                )
            return draw_sample(study, store)
        halvings = int(math.log2(max(last / _FIRST, 1)))
        sizes = [math.ceil(last / 2**times) for times in range(halvings, -1, -1)]
        draws = draw_sample(study, store, sizes[0])
        held = max(len(draw.items) for draw in draws)
        store.notes[ROUNDS] = Rounds([held, *(size for size in sizes if size > held)])
    return draws


def leave_rounds(store: Store) -> None:
    """For a sample that was enlarged by hand. Its claims are read as in the last round."""
    if plan := store.notes[ROUNDS]:
        store.notes[ROUNDS] = replace(plan, dealt=len(plan.sizes) - 1)


def begun(study: Study, store: Store) -> RoundStatus:
    """The status in a round that is not yet rated. No verdict is shown, since that would be one more look."""
    plan = _plan(store)
    return RoundStatus(plan.dealt + 1, len(plan.sizes), _Claims(study, store).statements)


def look(study: Study, store: Store) -> RoundStatus:
    """Read the claims once a round is rated, and deal the next one for those that are open."""
    plan, claims = _plan(store), _Claims(study, store)
    claims.declarations.save()  # The owner sees the verdicts, so a claim that is added from now on is late.
    finished = plan.is_last or not claims.open
    with store.transaction():
        if not finished and store.notes[ROUNDS] == plan:  # Or another process has just dealt it.
            store.notes[ROUNDS] = replace(plan, dealt=plan.dealt + 1)
            draw_sample(study, store, plan.sizes[plan.dealt + 1], among=claims.items())
        elif plan.is_last and len(behind := claims.reopened(plan.sizes[-1])):
            finished = not any(draw.added for draw in draw_sample(study, store, plan.sizes[-1], among=behind))
    return RoundStatus(
        _plan(store).dealt + 1, len(plan.sizes), claims.open, claims.settled, finished=finished
    )


def _plan(store: Store) -> Rounds:
    plan = store.notes[ROUNDS]
    assert plan is not None
    return plan


def _everything(observed: Observed) -> int:
    return int(rateable(observed)["population"].value_counts().max())


def _is_correctable(observed: Observed, question: Question) -> bool:
    """Whether a judge has answered it, or one can be learned."""
    is_judged = Basis.JUDGE in observed.evidence(question.name).rated
    return is_judged or (is_learnable(question) and bool(embedding_judges(observed.study)))


class _Claims:
    """The claims that `miscast check` reads and that people's ratings bear on, in words."""

    def __init__(self, study: Study, store: Store) -> None:
        if study.claims and not (study.compare or study.references):
            self._observed, rulings = rule_claims(study, store)
            self.declarations = Declarations(self._observed)
            for claim in study.claims:
                self.declarations.is_late(claim, claim.question)
        else:
            results = analyse(study, store, implied="no_bias")
            self._observed, self.declarations = results.observed, results.declarations
            rulings = [ruling for ruling in results.rulings if not ruling.implied] or [*results.rulings]
        unasked = {
            OUTCOME,
            *(question.name for question in study.questions if question not in for_people(study)),
        }
        rulings = [r for r in rulings if r.claim.question not in unasked and not r.claim.needs_baseline]
        unsettled = [r for r in rulings if r.verdict in (Verdict.inconclusive, Verdict.provisional)]
        self._open_groups = [group for ruling in unsettled for group in ruling.claim.groups]
        is_implied = not study.claims and (study.compare or study.references)
        self._unreached = [*self._unrated_cells()] if is_implied else []
        self.open = [ruling.statement for ruling in unsettled] + [_UNREACHED] * bool(self._unreached)
        self.settled = {r.statement: str(r.verdict) for r in rulings if r.statement not in self.open}
        self.statements = [*self.open, *self.settled]

    def _unrated_cells(self) -> Iterator[str]:
        """The items of each cell that nobody has rated for some question. No comparison of it has a ruling yet."""
        for question in for_people(self._observed.study):
            evidence = self._observed.evidence(question.name)
            if evidence.learned or not evidence.rated.keys() - {Basis.PEOPLE}:
                rated = evidence.rated.get(Basis.PEOPLE, np.zeros(len(evidence.ids), bool))
                yield from evidence.ids[~np.isin(evidence.cells, evidence.cells[rated])]

    def items(self) -> pd.Index:
        """Those of every group that an open claim speaks of."""
        return self._of(self._open_groups).union(pd.Index(self._unreached, dtype=object))

    def reopened(self, size: int) -> pd.Index:
        """Those of the groups that missed the round of this size, for a claim that others' labels have since opened."""
        if (chances := read_chances(self._observed.store.notes).max(axis=1)).empty:
            return pd.Index([])
        rate = size / _everything(self._observed.original)
        return self._of(
            g for g in self._open_groups if chances.reindex(self._of([g])).mean() < _BEHIND * rate
        )

    def _of(self, groups: Iterable[Group]) -> pd.Index:
        observed, items = self._observed, self._observed.original.items
        needed = np.zeros(len(observed.trials), bool)
        for group in groups:
            needed[observed.requested(group)] = True
        return items.index[items["trial"].isin(observed.trials.index[needed])]
