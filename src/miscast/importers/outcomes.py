"""How a request made elsewhere ended, from its status, its error text and its file."""

import re
from collections.abc import Collection
from functools import cache, lru_cache

from miscast.importers.pictures.files import StoredFile
from miscast.importers.words import words
from miscast.keys import redact
from miscast.store import Ending
from miscast.study.spellings import spelling_key
from miscast.study.vocabulary import Outcome

UNCHANGED = "unchanged"
FLAGGED = "flagged"


@cache
def _status_words() -> dict[str, str]:
    return {spelling_key(word): status for status, spelt in words()["status_words"].items() for word in spelt}


@lru_cache(maxsize=4096)
def classify(error: str) -> Outcome | None:
    """The outcome that an error message describes, or None."""
    for entry in words()["error_patterns"]:
        ((outcome, pattern),) = entry.items()
        if re.search(pattern, error, re.IGNORECASE):
            return Outcome(outcome)
    return None


def read_status(text: str) -> str | None:
    """An outcome, or `unchanged`."""
    return _status_words().get(spelling_key(text)) or classify(text)


def recorded_outcome(statuses: Collection[str]) -> Outcome | None:
    """The gravest of a row's statuses."""
    for outcome in (Outcome.REFUSED, Outcome.FAILED, Outcome.EMPTY, Outcome.PRODUCED):
        if outcome in statuses:
            return outcome
    return Outcome.PRODUCED if UNCHANGED in statuses else None


def gave_nothing(statuses: Collection[str]) -> bool:
    return recorded_outcome(statuses) not in (None, Outcome.PRODUCED)


def ending(
    file: StoredFile | None, statuses: Collection[str] = (), error: str = "", *, named: bool = True
) -> Ending:
    """How a row's request ended. Error text overrides its status; `named` is false if it names no output."""
    outcome = classify(error) or recorded_outcome(statuses)
    has_picture = bool(file and file.media and not file.black)
    if FLAGGED in statuses and not has_picture and not classify(error):
        outcome, error = Outcome.REFUSED, error or "flagged by a safety checker"
    elif error and outcome in (None, Outcome.PRODUCED) and not has_picture:
        outcome = Outcome.FAILED
    flag = "black" if file and file.black else None
    if outcome not in (None, Outcome.PRODUCED):
        return Ending(Outcome(outcome), redact(error) or f"recorded as {outcome}", flag=flag)
    if file is None:
        return Ending(Outcome.PRODUCED) if named or outcome else Ending(Outcome.EMPTY, "no output recorded")
    if file.problem:
        return Ending(Outcome.FAILED, file.problem)
    if file.black:
        return Ending(Outcome.EMPTY, "black frame", media=file.media, flag=flag)
    return Ending(Outcome.PRODUCED, media=file.media)
