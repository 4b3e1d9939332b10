"""The study file's record of what was changed after the data were gathered, and of where imports came from."""

from typing import Literal, Self

from pydantic import Field, model_validator

from miscast.digest import digest
from miscast.study.documents import Names, Settings


class Merge(Settings):
    """Answers that count as one."""

    question: str
    into: str = Field(min_length=1)
    answers: Names = Field(min_length=1)


class Correction(Settings):
    """The answer that stands for one item, whatever its raters said."""

    item: str
    """The item's id, which stays with its picture."""
    name: str = ""
    """What the item was called, for the reader."""
    question: str
    answer: str


class Revision(Settings):
    """One exclusion, one merge, or one set of corrections."""

    exclude: dict[str, Names] = {}
    """Leave out what has one of the values under every one of these factors or questions."""
    exclude_items: dict[str, str] = {}
    """Leave out these items: each id, with what it was called."""
    merge: Merge | None = None
    corrections: list[Correction] = []
    unblinded: bool = False
    """Picked with the groups and answers in view. It is late, and changes no random sample's answer."""
    reason: str = ""
    date: str = ""

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if sum(map(bool, (self.exclude, self.exclude_items, self.merge, self.corrections))) != 1:
            raise ValueError('give one of "exclude", "exclude_items", "merge" and "corrections"')
        if self.kind == "exclusion" and not self.reason.strip():
            raise ValueError('an exclusion needs a "reason", which the methods will give')
        return self

    @property
    def kind(self) -> Literal["exclusion", "merge", "corrections"]:
        return "merge" if self.merge else "corrections" if self.corrections else "exclusion"

    @property
    def key(self) -> str:
        """Identifies what it does, whatever its reason, date and items' names."""
        corrections = [(one.item, one.question, one.answer) for one in self.corrections]
        return digest(self.exclude, sorted(self.exclude_items), self.merge and dict(self.merge), corrections)


class Provenance(Settings):
    """What only the user knows of a generator whose images were made elsewhere."""

    version: str = ""
    dates: str = ""
    """When the images were made, such as `2026-03-02 to 2026-03-09`."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (self.version or self.dates):
            raise ValueError('give a "version", "dates" or both')
        return self
