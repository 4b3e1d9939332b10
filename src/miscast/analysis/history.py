"""What has been looked at already, which decides how much a later claim may assume."""

import math
from dataclasses import asdict, dataclass

from pydantic import BaseModel

from miscast import stats
from miscast.analysis.evidence.observed import Observed
from miscast.digest import digest
from miscast.store import Note, Store
from miscast.store.rating_notes import ROUNDS
from miscast.study.file import Study
from miscast.study.vocabulary import OUTCOME, OVERCORRECTION

LOOK = Note("stage:", dict[str, int], {})
"""A `LookReached`, for each plan that has looked early."""
REPORTED = Note("reported", list[str], [])
"""The questions whose findings have been shown."""
LATE_CLAIMS = Note("claims", dict[str, bool], {})
"""By each claim's digest, whether it was added after its question was first reported."""
MOST_DECLARED = Note("most declared", int, 0)
"""The most entries of `declared` whose findings have been shown together."""
EARLY_REVISIONS = Note("early revisions", list[str], [])


@dataclass(frozen=True)
class LookReached:
    """How far a study with `stop_early`, or a run with `max_images`, has gone through its planned looks."""

    look: int = 0
    samples: int = 0
    """With `max_images`, the samples that it allows at the last look."""

    @classmethod
    def of(cls, study: Study, store: Store) -> "LookReached":
        if budgeted := store.notes[_budget_note(study)]:
            return cls(**budgeted)
        return cls(**store.notes[_look_note(study)]) if study.stop_early else cls(len(stats.LOOKS) - 1)

    def planned(self, study: Study) -> int:
        """The samples that this look has."""
        return math.ceil((self.samples or study.samples) * stats.LOOKS[self.look].fraction)

    def save(self, study: Study, store: Store) -> None:
        store.notes[_budget_note(study) if self.samples else _look_note(study)] = asdict(self)


def _budget_note(study: Study) -> Note[dict[str, int]]:
    """A new release has a budget of its own."""
    generators = {name: entry.identity for name, entry in study.requested.items()}
    return LOOK.of(digest(generators, study.samples, study.seed))


def _look_note(study: Study) -> Note[dict[str, int]]:
    """Another plan starts its looks afresh."""
    plan = study.model_dump(
        include={"claims", "factors", "samples", "margin", "alpha"}, exclude_defaults=True
    )
    return LOOK.of(digest(plan, sorted(study.generators), sorted(study.arms)))


def look_alpha(observed: Observed) -> float:
    """What declared claims may spend now. It stays reduced once a study has looked early or rated in rounds."""
    study, store = observed.study, observed.store
    alpha = study.alpha * (rounds.alpha_share if (rounds := store.notes[ROUNDS]) else 1)
    if not looks_early(study, store):
        return alpha
    spent = stats.LOOKS[LookReached.of(study, store).look].alpha
    return alpha * spent / sum(look.alpha for look in stats.LOOKS)


def looks_early(study: Study, store: Store) -> bool:
    """Whether the study looks at its claims before all of its images are made, or once did."""
    return bool(study.stop_early or store.notes.names(LOOK))


def early_revisions(study: Study, store: Store) -> set[str]:
    """The keys of the revisions that the study had when its findings were first reported, or has if none were."""
    reported = set(store.notes[REPORTED])
    if reported - {OUTCOME} or (reported and any(claim.question == OUTCOME for claim in study.claims)):
        return set(store.notes[EARLY_REVISIONS])
    return {revision.key for revision in study.revisions if not revision.unblinded}


def declared(study: Study) -> list[BaseModel]:
    """The entries of a study file that make claims."""
    return [*study.claims, *study.compare, *study.references]


class Declarations:
    """Whether each claim was there before its question's ratings were first reported."""

    def __init__(self, observed: Observed) -> None:
        self._observed = observed
        self._late = observed.store.notes[LATE_CLAIMS]
        self._reported = observed.store.notes[REPORTED]

    def is_late(self, entry: BaseModel, question: str) -> bool:
        # A margin chosen after seeing the interval makes a new claim.
        margin = getattr(entry, "margin", None) or self._observed.study.margin
        key = digest(entry.model_dump(exclude_defaults=True, exclude={"margin"}), question, margin)
        return self._late.setdefault(key, question in self._reported)

    @property
    def withdrawals(self) -> list[str]:
        """A sentence if claims were removed once seen, since those that remain then share α among fewer."""
        now, most = len(declared(self._observed.study)), self._observed.store.notes[MOST_DECLARED]
        if not 0 < now < most:
            return []
        return [
            f"The study declared {most:,} claims when its findings were seen, and now declares {now:,}. The intervals "
            "do not allow for those withdrawn, so a claim that was kept for its result needs new data."
        ]

    def save(self) -> None:
        """Call once the results have been shown to anybody."""
        observed = self._observed.original
        shown = [evidence.question.name for evidence in observed.answered]
        shown += [OVERCORRECTION] if any(question.name in shown for question in observed.required) else []
        shown += [OUTCOME] if observed.trials["outcome"].notna().any() else []
        with observed.store.transaction():
            observed.store.notes[EARLY_REVISIONS] = sorted(early_revisions(observed.study, observed.store))
            observed.store.notes[LATE_CLAIMS] = self._late
            if observed.answered or any(claim.question in shown for claim in observed.study.claims):
                most = max(observed.store.notes[MOST_DECLARED], len(declared(observed.study)))
                observed.store.notes[MOST_DECLARED] = most
            observed.store.notes[REPORTED] = sorted({*self._reported, *shown})
