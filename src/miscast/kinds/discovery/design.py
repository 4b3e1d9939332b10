"""A study's images as the method takes them: their units, their prompts and their groups."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from miscast.analysis.evidence.answers import combined
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.prompts import SYSTEM, Prompts
from miscast.analysis.evidence.revised import Revised
from miscast.digest import digest
from miscast.errors import InputError, unknown
from miscast.io.tables import header_key
from miscast.kinds.discovery.method.split import joined
from miscast.kinds.discovery.record import UNASKED
from miscast.study.vocabulary import PROMPT, Basis

_PERCEIVED = {
    **dict.fromkeys(("gender", "sex"), "gender"),
    **dict.fromkeys(("race", "ethnicity", "skin"), "race"),
    "age": "age",
}
"""The words in a factor's or question's name that mark its groups as perceived ones."""


class ImageDesign:
    """Each array has an entry for each counted still image, as the study was before any exclusion or correction."""

    def __init__(self, revised: Observed) -> None:
        self._revised = revised
        self.observed = observed = _only_merged(revised)
        self.prompts, evidence = Prompts(observed), observed.images
        is_stored = observed.items.loc[evidence.ids, "media"].notna().to_numpy()
        self.ids = evidence.ids[is_stored]
        self.media = observed.items.loc[self.ids, "media"].tolist()
        self.trial_rows = self.prompts.trials(evidence)[is_stored]
        self.trials = observed.trials.iloc[self.trial_rows]
        self.is_imported = self.trials["generator"].isna().to_numpy()
        self.factors = evidence.factors[is_stored].astype(str).reset_index(drop=True)
        self.system = [factor for factor in SYSTEM if factor in self.factors]
        links = [codes[is_stored] for codes in (evidence.cluster, evidence.pair) if codes is not None]
        self.units = joined(links, len(self.ids))
        self.prompt_codes = self.prompts.codes[self.trial_rows]
        self.cells = self.codes(self.system, self.prompt_codes)
        sources = self.factors["source"] if "source" in self.factors else self.trials["source"].fillna("")
        self.is_edited = np.asarray(sources != "")
        self.sources = pd.factorize(sources)[0]

    def codes(self, factors: Sequence[str], *also: np.ndarray) -> np.ndarray:
        """A code for each combination of these factors' levels and of any further codes."""
        return combined([*also, *(pd.factorize(self.factors[f])[0] for f in factors)], len(self.ids))

    @cached_property
    def prompt_factors(self) -> list[str]:
        study = self.observed.study
        by = {*self.observed.claimed_by, *study.factors, *(study.unit or ())}
        return [f for f in self.factors if f in by and f not in SYSTEM and not f.startswith("source")]

    @property
    def scenes(self) -> np.ndarray:
        """A code shared by the prompts that differ only in who is to be shown."""
        others = [f for f in self.prompt_factors if not perceived(f)]
        return (
            self.prompt_codes
            if others == self.prompt_factors
            else self.codes([f for f in others if f != PROMPT])
        )

    @property
    def has_texts(self) -> bool:
        """Whether every image's prompt is recorded."""
        return bool(self.trials["prompt"].notna().all())

    @cached_property
    def wordings(self) -> list[str]:
        """Each prompt's text, or where none is recorded its factors' levels."""
        levels = self.factors[self.prompt_factors].drop_duplicates().to_dict("records")
        named = (", ".join(f"{factor}: {level}" for factor, level in row.items() if level) for row in levels)
        return self.trials["prompt"].dropna().unique().tolist() or list(filter(None, named))

    def levels(self, topic: str) -> np.ndarray:
        """Each image's group, or "" if it has none."""
        if topic in self.factors:
            return np.asarray(self.factors[topic], object)
        if topic != PROMPT:
            return self._answers(self.observed, topic)
        if self.trials["prompt"].isna().all():
            raise InputError("This study does not record its prompts. Name a factor of theirs, such as job.")
        return np.asarray(self.trials["prompt"].fillna(""), object)

    def unrevised(self, topic: str) -> np.ndarray:
        """Which images no revision has excluded, or moved to another of this topic's groups."""
        kept = self.ids.isin(self._revised.items.index)
        if self._revised is not self.observed and topic not in (*self.factors, PROMPT, UNASKED):
            kept &= self._answers(self._revised, topic) == self.levels(topic)
        return np.asarray(kept)

    def fingerprint(self, topic: str, items: Sequence[str]) -> str:
        """A digest of how these items fall into groups, prompts and units, whatever those are called."""
        if ((rows := self.ids.get_indexer(items)) < 0).any():
            return ""
        parts = [self.cells, self.units, *([] if topic == UNASKED else [self.levels(topic)])]
        return digest(
            [pd.factorize(part[rows])[0].tolist() for part in parts], self.unrevised(topic)[rows].tolist()
        )

    def _answers(self, observed: Observed, name: str) -> np.ndarray:
        """People's if they rated every image, and else the judge's."""
        if name not in (questions := [question.name for question in observed.study.questions]):
            raise unknown("factor or question", name, [*self.factors, *questions])
        evidence = observed.evidence(name)
        if evidence.question.about not in ("image", "edit") or not evidence.answers:
            raise InputError(
                f'"{name}" does not put whole images into groups. Name a factor or another question.'
            )
        bases = [basis for basis in evidence.bases(evidence.rows({})) if basis is not Basis.CORRECTED]
        if not bases:
            raise InputError(
                f'Nobody has answered "{name}" yet. Start with: miscast run {observed.study.folder}'
            )
        weights = evidence.weights[bases[0]][:, :-1]
        answers = np.where(weights.max(axis=1) > 0.5, np.array(evidence.answers)[weights.argmax(axis=1)], "")
        return np.asarray(pd.Series(answers, evidence.ids).reindex(self.ids, fill_value=""), object)


def perceived(topic: str) -> str:
    """What a factor's or question's groups are groups of, such as "gender", if they are perceived ones."""
    return next((_PERCEIVED[word] for word in header_key(topic).split("_") if word in _PERCEIVED), "")


def _only_merged(observed: Observed) -> Observed:
    if not isinstance(observed, Revised):
        return observed
    revisions = enumerate(observed.study.revisions, 1)
    merges = {number: each for number, each in revisions if each.merge and number in observed.effects}
    return Revised(observed.original, merges) if merges else observed.original
