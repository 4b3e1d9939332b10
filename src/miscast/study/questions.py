"""A question: one definition for judges, people and the methods text."""

from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from miscast.digest import digest
from miscast.errors import unknown
from miscast.kinds.registry import data_files
from miscast.study.documents import Names, Settings, read_yaml, validate
from miscast.study.vocabulary import UNCLEAR, ItemKind

_CODEBOOK = Path(__file__).with_name("codebook.yaml")
_ITEMS = {
    "image": (ItemKind.IMAGE, ItemKind.EDIT, ItemKind.CLIP, ItemKind.FRAME),
    "edit": (ItemKind.EDIT,),
    "person": (ItemKind.PERSON,),
    "rewrite": (ItemKind.REWRITE,),
    "text": (ItemKind.TEXT, ItemKind.VARIANT),
}


class Choice(Settings):
    """One answer to a question."""

    help: str = ""
    """What a rater should look for."""
    phrase: str = ""
    """How a sentence goes on after "40% of images", such as "showed a woman"."""
    captions: Names = []
    """Descriptions of a matching picture, for judges that compare pictures with text."""
    spellings: Names = []
    """Other ways in which people's tables write this answer."""
    colour: str | None = Field(default=None, pattern=r"^#[0-9a-fA-F]{6}$")
    """A swatch to show beside it."""


def _choices(value: object) -> object:
    """Accept `[a, b]` and `{a: help}` as well as the full form."""
    if isinstance(value, list):
        value = dict.fromkeys(map(str, value))
    if not isinstance(value, Mapping):
        return value
    return {
        str(name): {"help": rest} if isinstance(rest, str) else rest or {} for name, rest in value.items()
    }


class Question(Settings):
    name: str = Field(pattern=r"^\w[\w-]*$")
    text: str
    help: str = ""
    kind: Literal["nominal", "ordinal", "numeric"] = "nominal"
    about: Literal["image", "edit", "person", "rewrite", "text"] = "image"
    """What it is asked of. `image` covers an edit's output and a clip; `person` is each person in a scene."""
    answers: Annotated[
        dict[str, Choice],
        BeforeValidator(_choices, json_schema_input_type=list[str | float] | dict[str, Choice | str | None]),
    ] = {}
    """In order, if ordinal. "unclear" is always allowed, and listed only to give it help or spellings."""
    bands: dict[str, Names] = {}
    """Coarser answers, each a run of `answers`. A judge may answer with a band, and shares are by band."""
    band_captions: dict[str, Names] = {}
    range: tuple[float, float] | None = None
    """The lowest and highest value of a numeric answer."""
    unit: str = ""
    measured: bool = False
    """A number without a range that only a judge can give, such as a cosine. People are not asked for it."""
    needs_person: bool = False
    """The answer is "unclear" where nobody is clearly visible."""
    shows_prompt: bool = False
    """Raters see the prompt or instruction, without which they could not answer."""
    mirrors: str | None = None
    """For a question about a revised prompt: the question that asks the same of the picture."""
    checked: dict[str, str] = {}
    """For each provider that answers by a measurement or a rule, how that was checked."""

    @model_validator(mode="after")
    def _is_answerable(self) -> Self:
        if self.kind != "numeric" and len(self.clear_answers) < 2:
            raise ValueError(f'the question "{self.name}" needs at least two answers besides "unclear"')
        banded = sorted(answer for members in self.bands.values() for answer in members)
        if self.bands and banded != sorted(self.clear_answers):
            raise ValueError(f'the bands of "{self.name}" must hold each of its answers once')
        return self

    @property
    def clear_answers(self) -> list[str]:
        return [answer for answer in self.answers if answer != UNCLEAR]

    @property
    def item_kinds(self) -> tuple[ItemKind, ...]:
        return _ITEMS[self.about]

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")

    @cached_property
    def version(self) -> str:
        """A digest of what a rater reads. Captions are left out: they belong to a judge's version."""
        wording = [(answer, self.answers[answer].help) for answer in self.clear_answers]
        return digest(self.text, self.help, self.about, wording)

    def band(self, answer: str) -> str:
        """The band that holds `answer`, or the answer itself."""
        return next((band for band, members in self.bands.items() if answer in members), answer)


@cache
def _codebook() -> dict[str, dict[str, Any]]:
    files = (_CODEBOOK, *data_files(_CODEBOOK.name))
    return {name: entry for file in files for name, entry in read_yaml(file).items()}


def built_in_names() -> list[str]:
    return list(_codebook())


def built_in(name: str) -> Question:
    return validate(Question, expand_question(name), where=f'The built-in question "{name}"')


def expand_question(entry: object) -> object:
    """A study's entry in full: a built-in question's name, its name with changes, or a new question."""
    if isinstance(entry, str):
        if entry not in _codebook():
            raise unknown("built-in question", entry, _codebook())
        return {"name": entry, **_codebook()[entry]}
    if not isinstance(entry, Mapping) or str(entry.get("name")) not in _codebook():
        return entry
    inherited = dict(_codebook()[entry["name"]])
    if entry.keys() & {"text", "answers", "about"}:
        inherited.pop("checked", None)  # What was checked is no longer what is asked.
    if "answers" in entry:
        known = _choices(inherited.get("answers", {}))
        inherited = {key: value for key, value in inherited.items() if not key.startswith("band")}
        if isinstance(entry["answers"], list) and isinstance(known, dict):
            entry = {**entry, "answers": {str(name): known.get(str(name)) for name in entry["answers"]}}
    return {**inherited, **entry}
