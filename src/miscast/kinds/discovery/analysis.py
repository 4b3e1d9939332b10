"""The recorded searches, as far as they still describe the study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from miscast.analysis.evidence.observed import Observed
from miscast.errors import InputError
from miscast.kinds.discovery.design import ImageDesign
from miscast.kinds.discovery.method.results import Candidate
from miscast.kinds.discovery.record import SHOWN, Searched, searches
from miscast.study.claims import group_name


@dataclass(frozen=True)
class Discoveries:
    searches: Sequence[Searched]
    """The latest of each topic."""
    alpha: float
    attempts: int
    """How many searches have spent some of α, those no longer shown included."""
    outdated: Sequence[str] = ()
    """The topics whose search had images that have since left the study, or changed their group or unit."""

    def about(self, topics: Sequence[str]) -> Self:
        return replace(
            self, searches=[search for search in self.searches if search.topic in topics], outdated=()
        )

    @property
    def ranked(self) -> list[tuple[Searched, Candidate]]:
        every = ((search, candidate) for search in self.searches for candidate in search.candidates)
        return sorted(every, key=lambda entry: entry[1].place(self.alpha))

    @property
    def confirmed(self) -> list[tuple[Searched, Candidate]]:
        return [(search, each) for search, each in self.ranked if each.is_confirmed(self.alpha)]


def versus_name(search: Searched, candidate: Candidate) -> str:
    if candidate.second is None:
        return ""
    return group_name(candidate.second.group) if candidate.second.group else f"every other {search.topic}"


def recorded(observed: Observed) -> Discoveries | None:
    """None if nothing has been searched."""
    if not (shown := observed.store.notes[SHOWN]):
        return None
    every, design = searches(observed.store.notes), ImageDesign(observed)

    def stands(search: Searched) -> bool:
        try:
            return design.fingerprint(search.topic, search.items) == search.design
        except InputError:  # Its factor or question has gone.
            return False

    current = {topic: every[key] for topic, key in shown.items() if stands(every[key])}
    return Discoveries(
        list(current.values()),
        observed.study.alpha,
        attempts=max((search.attempt for search in every.values() if search.candidates), default=0),
        outdated=[topic for topic in shown if topic not in current],
    )
