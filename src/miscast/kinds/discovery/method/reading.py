"""Reading attributes from embeddings.

benchmarks/discovery.py makes the three .npz files. ordinary.npz has the mean and the main axes of the embeddings of
ordinary pictures, and probes.npz is fitted to altered copies of them. They are from PAIRS (Fraser and Kiritchenko,
CC BY 4.0), FairFace (Kärkkäinen and Joo, CC BY 4.0) and maximus-powers/img-gen-bias-analysis (MIT).
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from miscast.judges.siglip.captions import Scale
from miscast.judges.siglip.heads import head
from miscast.kinds.discovery.method.vocabulary import (
    AttributeSet,
    Vocabulary,
    attributes,
    captions,
    packaged,
    people,
)

CAPTIONS_FILE = Path(__file__).with_name("captions.npz")
ORDINARY_FILE = Path(__file__).with_name("ordinary.npz")
PROBES_FILE = Path(__file__).with_name("probes.npz")
_STANDING_OUT = 1.75  # Logits.
_OF_A_PERSON = {"clothing", "expression", "pose", "body"}
_ABSENT = -1.0

Encode = Callable[[Sequence[str]], Mapping[str, np.ndarray]]


class Reader:
    """Gives each image a score for each attribute, in logits. It is read as having those whose score is above 0."""

    def __init__(self, vocabulary: Vocabulary, encode: Encode) -> None:
        """`encode` is given only the captions that are not packaged."""
        self.attributes = attributes(vocabulary)
        self._sets = list(vocabulary.values())
        new = [caption for caption in captions(vocabulary) if caption not in packaged_captions()]
        self._vectors = {**packaged_captions(), **(encode(new) if new else {})}

    def scores(self, images: np.ndarray) -> np.ndarray:
        """A row for each unit vector of `images`, and a column an attribute."""
        sight = _logits(head("sight"), ["face", "back", "nobody"], images).argmax(axis=1)[:, None]
        columns, probed = [], _probed(images)
        for question, answers in people().items():
            every = list(dict.fromkeys([*answers, *head(question).vectors]))
            leads = _leads(_logits(head(question), every, images))[:, : len(answers)]
            columns.append(np.where(sight == 0, leads, np.minimum(leads, _ABSENT)))
        for each in self._sets:
            leads = self._set_scores(each, images, probed)
            unseen = (sight == 2) & (each.family in _OF_A_PERSON)
            columns.append(np.where(unseen, np.minimum(leads, _ABSENT), leads))
        return np.hstack(columns)

    def _set_scores(
        self, members: AttributeSet, images: np.ndarray, probed: Mapping[str, np.ndarray]
    ) -> np.ndarray:
        own = np.stack([self._vectors[attribute.caption] for attribute in members.members])
        plain = images @ np.stack([self._vectors[caption] for caption in members.against]).T
        bars = plain + np.array([*members.margins.values()], np.float32)
        beyond: np.ndarray = images @ own.T - bars.max(axis=1, keepdims=True)
        if not members.unusual:
            return np.asarray(np.minimum(beyond, _leads(beyond)))
        # A caption about the whole picture has an offset of its own, and moves with the scene. Both are taken out.
        mean, axes, any_caption = _ordinary()
        directions = own - any_caption
        directions -= directions @ axes.T @ axes
        departures = images @ directions.T - mean @ directions.T
        scores = np.min([beyond, departures - _STANDING_OUT, _leads(departures)], axis=0)
        for column, attribute in enumerate(members.members):
            if attribute.name in probed:
                # A probe gives any strange picture its nearest name, so the caption must lean the same way.
                agreed = np.minimum(probed[attribute.name], departures[:, column])
                scores[:, column] = np.maximum(scores[:, column], agreed)
        return np.asarray(scores)


@cache
def packaged_captions() -> dict[str, np.ndarray]:
    """The packaged vocabulary's captions, ready encoded."""
    with np.load(CAPTIONS_FILE) as arrays:
        return dict(zip(arrays["captions"].tolist(), arrays["vectors"].astype(np.float32), strict=True))


@cache
def _ordinary() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Ordinary pictures' mean, their axes scaled by how much of each to take out, and the mean unusual caption."""
    unusual = [
        packaged_captions()[a.caption] for each in packaged().values() if each.unusual for a in each.members
    ]
    with np.load(ORDINARY_FILE) as arrays:
        return arrays["mean"].astype(np.float32), arrays["axes"].astype(np.float32), np.mean(unusual, axis=0)


@cache
def _probes() -> tuple[list[str], np.ndarray, np.ndarray]:
    """Their names, vectors and offsets."""
    with np.load(PROBES_FILE) as arrays:
        return arrays["names"].tolist(), arrays["vectors"].astype(np.float32), arrays["offsets"]


def _probed(images: np.ndarray) -> dict[str, np.ndarray]:
    """By name, the lead of each attribute of light, tint or edge that has a probe. The nameless one is "none"."""
    names, vectors, offsets = _probes()
    leads = _leads(images @ vectors.T + offsets)
    return {name: column for name, column in zip(names, leads.T, strict=True) if name}


def _logits(scale: Scale, answers: Sequence[str], images: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [(images @ scale.vectors[answer].T).max(axis=1) + scale.offsets.get(answer, 0) for answer in answers]
    )


def _leads(logits: np.ndarray) -> np.ndarray:
    """Each column's lead over the best of the others."""
    if logits.shape[1] == 1:
        return np.full_like(logits, np.inf)
    second, best = np.split(np.sort(logits, axis=1)[:, -2:], 2, axis=1)
    return np.asarray(logits - np.where(logits == best, second, best))
