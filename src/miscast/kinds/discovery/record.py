"""What a study keeps of its searches, so that none is run twice or goes unpaid."""

from enum import StrEnum

from miscast.kinds.discovery.method.results import Candidate, DeclinedAttribute, Stored
from miscast.store import Note
from miscast.store.notes import Notes

UNASKED = "unasked"
"""The topic of what generators add to prompts. Every other topic is a factor or a question."""


class Obstacle(StrEnum):
    """Why some of a topic's groups were not searched."""

    NO_SHARED_PROMPT = "no shared prompt"
    TOO_FEW = "too few"


class Skipped(Stored):
    group: dict[str, str]
    versus: dict[str, str] = {}
    obstacle: Obstacle


class Searched(Stored):
    """One topic, searched once."""

    topic: str
    attempt: int
    """Its place among the study's searches that tested anything. Topics that were searched together share one."""
    items: list[str]
    cells: list[int]
    """A code for each item, shared within a prompt, generator and arm."""
    design: str
    """A digest of those items' groups, prompts and units."""
    held_out: int
    is_fresh: bool
    revised: int
    """Images that a revision had excluded or regrouped. Each candidate was tested with and without them."""
    removed: int
    """Held-out images that had left the imports since an earlier search. Each counts against every candidate."""
    near_copies: int
    """Units that were joined to another because their pictures are nearly the same."""
    attributes: int
    suggested: int
    """How many of the attributes came from a language model."""
    within: list[str]
    """What was the same for the images that were compared."""
    may_be_asked: bool
    """The prompts may differ between the groups, or for additions, their words are not recorded."""
    has_other_sources: bool
    """The groups were edited from different pictures."""
    compared: int
    """How many comparisons or prompts were searched."""
    candidates: list[Candidate]
    declined: list[DeclinedAttribute]
    skipped: list[Skipped]


SEARCHES = Note("discovery:search:", Searched | None, None)
"""By a digest of all that decides one."""
SHOWN = Note("discovery:shown", dict[str, str], {})
"""For each topic, the search that was last asked for."""
SPLIT = Note("discovery:split", dict[str, bool], {})
"""For each item that was ever searched, whether it proposes."""
FRESH: Note[int | None] = Note("discovery:fresh", int | None, None)
"""The first of the samples that were drawn only to confirm."""
ADOPTED = Note("discovery:adopted:", list[str], [])
"""By question, the items that proposed it."""


def searches(notes: Notes) -> dict[str, Searched]:
    """Every search that the study has had, by key."""
    return {key: search for key in notes.names(SEARCHES) if (search := notes[SEARCHES.of(key)])}
