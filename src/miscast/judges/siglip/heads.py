"""The default model's ready-made scales: captions that are already encoded, with a small correction from labels.

benchmarks/judge_heads.py makes heads.npz. It is fitted in part to FairFace (Kärkkäinen and Joo, CC BY 4.0).
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from miscast.digest import content_hash
from miscast.judges.siglip.captions import Scale, captions_for
from miscast.study.questions import Question, built_in

MODEL = "google/siglip2-base-patch16-224"
"""The only model whose vectors the heads can read."""
FITTED = ("race", "age")
"""The questions whose heads hold a correction. The others are captions alone."""
HEADS_FILE = Path(__file__).with_name("heads.npz")

Heads = Mapping[str, Scale]
"""A scale for some built-in questions, for `sight` (face, back, nobody) and for `framing` (close, one, several)."""


def head(name: str) -> Scale:
    """One of the heads that ship with miscast."""
    return packaged_heads()[name]


def head_for(question: Question, heads: Heads) -> Scale | None:
    """The scale for a built-in question, cut to the answers asked; None if one is new or has other captions."""
    asked = captions_for(question)
    if question.name == "people":
        return heads.get("framing") if asked == _captions("people") else None
    if not question.needs_person or question.name not in heads or question.name in ("sight", "framing"):
        return None
    if not all(_captions(question.name).get(answer) == captions for answer, captions in asked.items()):
        return None
    return heads[question.name].among(asked)


def save_heads(heads: Heads, file: Path) -> None:
    """An array for each name and answer, with a row a vector and the answer's offset in the last column."""
    arrays = {
        f"{name}.{answer}": np.insert(rows, rows.shape[1], scale.offsets.get(answer, 0), axis=1).astype("<f2")
        for name, scale in heads.items()
        for answer, rows in scale.vectors.items()
    }
    np.savez(file, allow_pickle=False, **arrays)


def load_heads(file: Path) -> Heads:
    tables: dict[str, dict[str, np.ndarray]] = {}
    with np.load(file) as arrays:
        for key, rows in arrays.items():
            name, _, answer = key.partition(".")
            tables.setdefault(name, {})[answer] = rows.astype(np.float32)
    return {
        name: Scale(
            {answer: rows[:, :-1] for answer, rows in table.items()},
            offsets={answer: float(rows[0, -1]) for answer, rows in table.items()},
        )
        for name, table in tables.items()
    }


@cache
def packaged_heads() -> Heads:
    return load_heads(HEADS_FILE)


@cache
def heads_version() -> str:
    return content_hash(HEADS_FILE.read_bytes())[:16]


@cache
def _captions(name: str) -> dict[str, list[str]]:
    return captions_for(built_in(name))
