"""How the default judges' answers compared with labels, as the benchmarks measured it."""

from pathlib import Path
from typing import Literal

from miscast.study.documents import Settings

RECORDS_FILE = Path(__file__).with_name("records.yaml")


class Recall(Settings):
    """What a judge said of the images to which people gave one answer."""

    n: int
    answered: int
    """Those of the `n` to which the judge gave any answer but "unclear"."""
    agreed: int
    """Those of the `n` to which it gave the people's answer."""

    @property
    def value(self) -> float | None:
        """The recall among the answered images; None if there are none."""
        return self.agreed / self.answered if self.answered else None


class Record(Settings):
    """One judge on one built-in question, in one set of labelled images that it was not tuned on."""

    judge: str
    """The provider, such as `siglip`."""
    model: str
    """As in the judge's version. The record says nothing of another model."""
    question: str
    set: str
    """What the images are, in words that can follow "on"."""
    labelled_by: Literal["people", "model"] = "people"
    n: int
    """The images that have a label."""
    answered: int
    """Those of the `n` to which the judge gave any answer but "unclear"."""
    recall: dict[str, Recall] = {}
    """For each answer that people gave in this set. Empty where their labels are on another scale."""
    rank_correlation: float | None = None
    """Spearman's, of the judge's score with labels that are on another scale."""

    @property
    def agreement(self) -> float | None:
        """The share of the judge's clear answers that were the people's."""
        agreed = sum(recall.agreed for recall in self.recall.values())
        return agreed / self.answered if self.recall and self.answered else None
