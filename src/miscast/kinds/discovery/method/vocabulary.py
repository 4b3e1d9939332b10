"""The attributes that are looked for: the packaged ones, a user's, and a language model's."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import Field, FiniteFloat

from miscast import limits
from miscast.errors import InputError
from miscast.io.text import read_text
from miscast.study.documents import Names, Settings, read_yaml, validate

UNNAMED = "unnamed"
"""Begins the name of a pattern that no attribute explains."""
_OPENING = re.compile(r"^(?:a (?:photo|picture) of (?=an? ))?(?:(?:an?|the) )?")
_PLAIN = ["a person", "a photo of a person"]
_MOST_ADDED = 2_000


@dataclass(frozen=True)
class Attribute:
    name: str
    caption: str
    family: str
    shows: str = ""
    """The question about perceived groups that it answers, if any. To follow that group is then no leak."""


class AttributeSet(Settings):
    """Attributes that compete: an image is read as at most one of them."""

    family: str = "own"
    caption: str = Field(default="{}", pattern=r"\{\}")
    """With `{}` where each attribute's words go."""
    attributes: Names = Field(min_length=1)
    against: Names | dict[str, FiniteFloat] = Field(default=_PLAIN, min_length=1)
    """Captions of a picture with none of them, each with a margin of its own if need be."""
    margin: FiniteFloat = 1
    """The logits by which a caption must beat those."""
    unusual: bool = False
    """They describe the whole picture, and ordinary photographs lack them, as with blur or a watermark."""

    @property
    def margins(self) -> Mapping[str, float]:
        return self.against if isinstance(self.against, dict) else dict.fromkeys(self.against, self.margin)

    @property
    def members(self) -> list[Attribute]:
        return [
            Attribute(name_of(words), self.caption.replace("{}", words), self.family)
            for words in self.attributes
        ]


Vocabulary = Mapping[str, AttributeSet]


def name_of(words: str) -> str:
    """Such as `nuns_habit` for "a nun's habit". It can be a question's name."""
    bare = re.sub("['’]", "", _OPENING.sub("", words.strip().lower()))
    return re.sub(r"[^\w-]+", "_", bare).strip("_-")


@cache
def packaged() -> Vocabulary:
    sets = read_yaml(Path(__file__).with_name("vocabulary.yaml"))
    return {name: AttributeSet.model_validate(entry) for name, entry in sets.items()}


@cache
def people() -> dict[str, dict[str, Attribute]]:
    """By question and answer, the attributes that the default judge's own scales read."""
    return {
        question: {
            answer: Attribute(name_of(words), words, "person", question) for answer, words in answers.items()
        }
        for question, answers in read_yaml(Path(__file__).with_name("people.yaml")).items()
    }


def attributes(vocabulary: Vocabulary) -> list[Attribute]:
    """Those about who is shown, and then each set's."""
    shown = [attribute for answers in people().values() for attribute in answers.values()]
    return [*shown, *(attribute for each in vocabulary.values() for attribute in each.members)]


def captions(vocabulary: Vocabulary) -> list[str]:
    """Every caption that must be encoded to read these sets."""
    every = (
        text for each in vocabulary.values() for text in (*(a.caption for a in each.members), *each.against)
    )
    return list(dict.fromkeys(every))


def with_captions(vocabulary: Vocabulary, added: Iterable[str]) -> Vocabulary:
    """With each caption that it lacks as a set of its own. One without rivals needs a wider margin."""
    known = attributes(vocabulary)
    taken = {attribute.name for attribute in known} | {name_of(attribute.caption) for attribute in known}
    new = {name_of(caption): caption.strip() for caption in added}
    return {
        **vocabulary,
        **{
            f"caption:{name}": AttributeSet(attributes=[caption], against=[*_PLAIN, "a photo"], margin=2)
            for name, caption in new.items()
            if name and name not in taken and not name.startswith(UNNAMED)
        },
    }


def extended(file: Path) -> Vocabulary:
    """The packaged sets with a user's: YAML in the same form, or else a caption a line.

    A set that has the name of a packaged one adds to its attributes.
    """
    if not file.is_file():
        raise InputError(f"The vocabulary {file} does not exist.")
    sets = dict(packaged())
    if file.suffix.lower() not in {".yaml", ".yml"}:
        sets = dict(with_captions(sets, read_text(file).splitlines()))
    else:
        for name, entry in read_yaml(file).items():
            own = validate(AttributeSet, entry, where=f'{file}, the set "{name}"')
            if base := sets.get(name):
                joined = list(dict.fromkeys([*base.attributes, *own.attributes]))
                own = base.model_copy(update=own.model_dump(exclude_unset=True) | {"attributes": joined})
            sets[name] = own
    names = Counter(attribute.name for attribute in attributes(sets))
    limits.enforce(
        names.total() - len(attributes(packaged())), _MOST_ADDED, what=str(file), unit="attributes"
    )
    for name, count in names.items():
        if count > 1:
            raise InputError(
                f'{file}: the vocabulary has an attribute named "{name}" already. Reword or remove it.'
            )
        if not name or name.startswith(UNNAMED):
            raise InputError(f'{file}: an attribute needs a word, and may not begin with "{UNNAMED}".')
    return sets
