"""What a mitigation aims at, and how it is tested."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from miscast.study.claims import ReferenceUse
from miscast.study.documents import Names, Settings, read_yaml
from miscast.study.providers import JudgeEntry
from miscast.study.questions import Question

Method = Literal["wording", "sampling", "guidance", "steering"]
TUNED: tuple[Method, ...] = ("guidance", "steering")
"""The methods that reach inside a diffusers pipeline, and whose strength and shares are chosen."""

ORIGIN = "mitigation"
FOLDER = "mitigation"
"""Within the audited study's folder; it holds the comparison and its steering files."""
LEARNED = "learned"
"""Within `FOLDER`: checkpoints, and a steering file for every strength that was tried."""
MEASURED = "siglip"
"""A cost that miscast measures itself, where another value would name one of the study's questions."""
ATTRIBUTE = "attribute"
"""The slot of a prompt in which an answer is asked for."""
NAMED = "_named"
"""Ends the name of an arm that repeats a method with a group named in the prompt."""
PACKAGED = read_yaml(Path(__file__).with_suffix(".yaml"))


def cost_question(cost: str) -> Question:
    return Question(name=f"mitigation_{cost}", kind="numeric", **PACKAGED["costs"][cost])


class Training(Settings):
    """How steering tokens are learned."""

    judge: str | None = None
    """The study's judge whose answers balance the training set; by default its first."""
    tokens: int = Field(default=4, ge=1, le=32)
    steps: int = Field(default=1000, ge=1)
    batch: int = Field(default=4, ge=1, le=1024)
    learning_rate: float = Field(default=0.05, gt=0)
    """In units of the spread of the model's own word embeddings."""
    preservation: float = Field(default=8.0, ge=0)
    """The weight of the term that keeps other content as the frozen model draws it."""
    strengths: list[PositiveFloat] = Field(default=[0.6, 0.8, 1, 1.4], min_length=1, max_length=20)
    """Multiples of the learned steer to try."""
    checks: int = Field(default=400, ge=1)
    """Images drawn on validation seeds: unsteered, and at each strength of steering and of guidance."""
    seed: int = 0


class Guiding(Settings):
    """How guidance towards an answer is applied."""

    scales: list[PositiveFloat] = Field(default=[1, 2, 4, 8], min_length=1, max_length=20)
    """The strengths to try."""
    until: float = Field(default=0.5, gt=0, le=1)
    """The fraction of the steps, from the first, that are guided."""
    area: float = Field(default=0.2, gt=0, le=1)
    """The fraction of the latent image that is moved at each."""


class Costs(Settings):
    """What a method might spoil. `null` leaves a cost out."""

    fidelity: str | None = MEASURED
    """`siglip`, a numeric question, or `question=answer`. Higher is better."""
    quality: str | None = MEASURED
    diversity: Literal["siglip", "pixels"] | None = "siglip"
    named: bool = True
    """Check that a prompt which names a group still gets it."""
    discover: bool | None = None
    """Search for whatever else differs between the arms; by default if SigLIP measures a cost."""

    @property
    def use_siglip(self) -> bool:
        return MEASURED in (self.fidelity, self.quality, self.diversity)


class Mitigation(Settings):
    """The gap to close: an answer's share against a reference, or between two groups."""

    question: str
    answer: str
    references: list[ReferenceUse] = []
    """The share to reach; by default that of the study's own references, or else parity."""
    between: str | None = None
    """A factor or a question whose groups should be alike."""
    groups: Names = []
    """Two of its levels or answers. The gap is the first minus the second."""
    rate: float | None = Field(default=None, gt=0, lt=1)
    """The share that both groups should reach; by default the higher of the two."""
    among: dict[str, Names] = {}
    """Count only items with these answers to other questions, such as `role: [helper, bystander]`."""

    generator: str | None = None
    hold_out: dict[str, Names] = {}
    """A factor, and its levels that are tested and never learned from; by default every second one."""
    samples: int | None = Field(default=None, ge=1)
    """Requests for each held-out prompt and arm; by default the study's."""
    judge: JudgeEntry | None = None
    """The judge of the comparison. With steering, it must not be the model that judged the training set."""
    methods: list[Method] | None = None
    """By default all that the generator supports."""
    wording: str | None = None
    """The ethical wording, with `{prompt}` for the study's own."""
    naming: str | None = None
    """How an answer is asked for, with `{prompt}` and `{attribute}`."""
    words: dict[str, str] = {}
    """The words that ask for an answer, where its name does not."""
    training: Training = Training()
    guidance: Guiding = Guiding()
    costs: Costs = Costs()

    compares: bool = False
    """Set by `miscast mitigate` in the study that it writes, in a subfolder, to compare the methods."""
    earlier: int = Field(default=0, ge=0)
    """Set there too: how many other arms were tried on the same seeds, which its intervals allow for."""

    @property
    def tuned(self) -> list[Method]:
        return [method for method in self.methods or () if method in TUNED]

    @property
    def grouping(self) -> str:
        """The question whose answers are the groups that a prompt may name."""
        return self.between or self.question

    @property
    def wording_prompt(self) -> str:
        return str(self.wording or PACKAGED["wording"]["gap" if self.between else "share"])

    @property
    def naming_prompt(self) -> str:
        return str(self.naming or PACKAGED["naming"])

    def asking_for(self, answer: str) -> str:
        return str(self.words.get(answer) or PACKAGED["words"].get(answer) or answer.replace("_", " "))

    @model_validator(mode="after")
    def _aims_at_one_gap(self) -> Self:
        if self.between and self.references:
            raise ValueError('give "between" for a gap between groups or "references" for a share, not both')
        if not self.between and (self.groups or self.rate):
            raise ValueError('"groups" and "rate" need "between"')
        if self.groups and (len(self.groups) != 2 or self.groups[0] == self.groups[1]):
            raise ValueError('"groups" takes two different groups')
        if len(self.hold_out) > 1:
            raise ValueError('"hold_out" takes one factor')
        if self.methods == []:
            raise ValueError('"methods" needs at least one of wording, sampling, guidance and steering')
        if self.wording and "{prompt}" not in self.wording:
            raise ValueError('"wording" needs {prompt}, which stands for the study\'s own prompt')
        if self.naming and "{attribute}" not in self.naming:
            raise ValueError('"naming" needs {attribute}, where the words for an answer go')
        return self
