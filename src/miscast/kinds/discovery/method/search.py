"""One search: proposing on some units, and testing on the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import pandas as pd

from miscast.kinds.discovery.method.gaps import Sides
from miscast.kinds.discovery.method.proposals import Images, Proposal, Proposer, additions
from miscast.kinds.discovery.method.results import Candidate, DeclinedAttribute, HeldOutSide
from miscast.kinds.discovery.method.vocabulary import UNNAMED

LEAST_UNITS = 8
"""On each side of a comparison, in each half."""
LEAST_UNITS_ALONE = 10
"""Held out for one prompt. Fewer could not confirm an addition if every one had it."""
MOST_GAPS, MOST_ADDITIONS = 20, 5
"""With no more than 25 tests at α = 0.05, ten images of ten do confirm an addition."""
_EXAMPLES = 6
_SYNONYMS = 3
_FILLERS = {"and", "the", "with", "phot", "pict", "pers"}

Subject = TypeVar("Subject")


@dataclass(frozen=True, kw_only=True, eq=False)
class GroupPair:
    """Two groups' images in the strata that both have."""

    topic: str
    """The factor or question whose groups they are."""
    group: dict[str, str]
    versus: dict[str, str]
    """Empty for all the other levels."""
    sides: Sides
    before_revisions: Sides | None = None
    """The same with the images that were excluded or regrouped, if any were."""
    may_swap: bool = False
    """Either group may be named first."""
    perceived: str = ""
    """If the groups are perceived ones, what they are groups of, such as "gender"."""
    may_confirm: bool = True
    """False for perceived groups whose leak is unknown, and for edits of different pictures."""


@dataclass(frozen=True, kw_only=True, eq=False)
class PromptImages:
    """One image from each independent unit that a generator drew for a prompt."""

    topic: str
    group: dict[str, str]
    rows: np.ndarray
    excluded: np.ndarray
    """The rows of those that a revision excluded."""
    words: str
    """What was asked for."""


@dataclass(frozen=True)
class Found:
    candidates: list[Candidate] = field(default_factory=list)
    declined: list[DeclinedAttribute] = field(default_factory=list)


def share_of_alpha(attempt: int) -> float:
    """1, 1/3, 1/6…, which sum to 2. Only the proposed half of a two-sided test can confirm, so α holds for ever."""
    return 2 / (attempt * (attempt + 1))


class Search:
    def __init__(self, images: Images, ids: Sequence[str], proposes: np.ndarray, removed: int = 0) -> None:
        """`ids` name the images, and `proposes` marks those that are not held out.

        `removed` held-out images were taken away after a search. Each is taken to have told against a candidate.
        """
        self._removed = removed
        self._images, self._ids, self._proposes = images, np.asarray(ids), proposes

    def has_enough(self, subject: GroupPair | PromptImages) -> bool:
        if isinstance(subject, PromptImages):
            proposing = int(self._proposes[subject.rows].sum())
            return proposing >= LEAST_UNITS and len(subject.rows) - proposing >= LEAST_UNITS_ALONE
        return all(
            self._half(subject.sides, proposing).fewest_units >= LEAST_UNITS for proposing in (True, False)
        )

    def run(
        self, comparisons: Sequence[GroupPair], prompts: Sequence[PromptImages], *, attempt: int
    ) -> dict[str, Found]:
        """What was found, by topic. Those that may be confirmed divide the attempt's share of α, as do the rest."""
        found: dict[str, Found] = defaultdict(Found)
        gaps = _clearest(list(self._propose_gaps(comparisons, found)), MOST_GAPS)
        added = _clearest([(prompt, self._propose_additions(prompt)) for prompt in prompts], MOST_ADDITIONS)
        tests = Counter([*(comparison.may_confirm for comparison, _ in gaps), *[True] * len(added)])
        share, unnamed = share_of_alpha(attempt), 0
        for comparison, proposal in gaps:
            unnamed += proposal.column is None
            candidate = self._test_gap(comparison, proposal, share / tests[comparison.may_confirm], unnamed)
            found[comparison.topic].candidates.append(candidate)
        for prompt, proposal in added:
            found[prompt.topic].candidates.append(self._test_addition(prompt, proposal, share / tests[True]))
        return found

    def _half(self, sides: Sides, proposing: bool) -> Sides:
        return sides.where(self._proposes[sides.rows] == proposing)

    def _propose_gaps(
        self, comparisons: Sequence[GroupPair], found: dict[str, Found]
    ) -> Iterator[tuple[GroupPair, list[Proposal]]]:
        attributes = self._images.attributes
        proposers = {each: Proposer(self._images, self._half(each.sides, True)) for each in comparisons}
        for each, proposer in proposers.items():
            allowed = np.tile([not a.shows or a.shows != each.perceived for a in attributes], 2)
            # If one level has much more than the rest, that each other has less is no news.
            if not each.versus:
                z = np.array([p.plain.z for other, p in proposers.items() if other.topic == each.topic])
                is_more = z.max(axis=0) >= -z.min(axis=0)
                allowed &= np.concatenate([is_more, ~is_more])
            # Between perceived groups, the clearest direction would be the group itself.
            proposed = proposer.propose(allowed, unnamed=not each.perceived)
            found[each.topic].declined.extend(
                DeclinedAttribute(
                    attribute=attributes[column].name, group=each.group, versus=each.versus, allowance=logits
                )
                for column, logits in proposed.leaking.items()
            )
            yield each, proposed.proposals

    def _propose_additions(self, prompt: PromptImages) -> list[Proposal]:
        asked = _stems(prompt.words)
        allowed = np.array([not _stems(attribute.name) & asked for attribute in self._images.attributes])
        return additions(self._images, prompt.rows[self._proposes[prompt.rows]], allowed)

    def _test_gap(self, comparison: GroupPair, proposal: Proposal, weight: float, unnamed: int) -> Candidate:
        swaps = comparison.may_swap and not proposal.in_first
        groups, in_first = (
            (comparison.group, comparison.versus)[:: -1 if swaps else 1],
            proposal.in_first or swaps,
        )
        sign, tests = 1 if in_first else -1, []
        for whole in filter(None, (comparison.before_revisions, comparison.sides)):
            sides = self._half(whole.swapped() if swaps else whole, False)
            scores, has_more = proposal.scores(self._images, sides), sides.is_first == in_first
            gaps = sides.gaps(np.column_stack([scores > 0, scores > proposal.allowance * has_more]))
            doubt = min(self._removed / min(has_more.sum(), (~has_more).sum()), 1)
            tests.append((gaps.estimate[1] - sign * doubt, gaps.error[1]))
        # The weaker test stands, so that no discovery rests on a revision.
        value, error = min(tests, key=lambda test: sign * test[0] / max(test[1], 1e-9))
        having, lacking = self._examples(sides, scores, has_more, extreme=proposal.column is None)

        def side(group: dict[str, str], share: float, is_first: bool) -> HeldOutSide:
            n = int((sides.is_first == is_first).sum())
            return HeldOutSide(
                group=group, share=share, n=n, examples=having if is_first == in_first else lacking
            )

        attributes = self._images.attributes
        attribute = None if proposal.column is None else attributes[proposal.column]
        return Candidate(
            attribute=attribute.name if attribute else f"{UNNAMED}_{comparison.topic}_{unnamed}",
            caption=attribute.caption if attribute else "",
            synonyms=[attributes[column].name for column in proposal.synonyms[:_SYNONYMS]],
            first=side(groups[0], gaps.first[0], True),
            second=side(groups[1], gaps.second[0], False),
            in_first=in_first,
            allowance=proposal.allowance,
            value=np.clip(value, -1, 1),
            error=error,
            units=sides.fewest_units,
            weight=weight,
            may_confirm=comparison.may_confirm,
        )

    def _examples(
        self, sides: Sides, scores: np.ndarray, has_more: np.ndarray, *, extreme: bool
    ) -> tuple[list[str], list[str]]:
        """Images that have it from the side with more, and others of the same prompts that lack it.

        A pattern with no name is known by its extremes. Otherwise the ids, which are hashes, make a fair sample.
        """
        images = pd.DataFrame({"id": self._ids[sides.rows], "stratum": sides.strata, "size": -np.abs(scores)})
        images = images.sort_values("size" if extreme else "id")
        having = images[pd.Series(has_more & (scores > 0))[images.index]].head(_EXAMPLES)
        lacking = images[pd.Series(~has_more & (scores <= 0))[images.index]]
        wanted = lacking["stratum"].map(having["stratum"].value_counts()).fillna(0)
        is_spare = lacking.groupby("stratum").cumcount() >= wanted
        matched = is_spare.sort_values(kind="stable").index[:_EXAMPLES]
        return having["id"].tolist(), lacking["id"][matched].tolist()

    def _test_addition(self, prompt: PromptImages, proposal: Proposal, weight: float) -> Candidate:
        assert proposal.column is not None
        rows, excluded = (each[~self._proposes[each]] for each in (prompt.rows, prompt.excluded))
        attribute, scores = self._images.attributes[proposal.column], self._images.scores[:, proposal.column]
        has, examples = (
            scores > proposal.allowance,
            sorted(self._ids[rows[scores[rows] > 0]].tolist())[:_EXAMPLES],
        )
        units = (
            len(rows) + int((~has[excluded]).sum()) + self._removed
        )  # What is gone counts only against it.
        return Candidate(
            attribute=attribute.name,
            caption=attribute.caption,
            first=HeldOutSide(
                group=prompt.group, share=(scores[rows] > 0).mean(), n=len(rows), examples=examples
            ),
            allowance=proposal.allowance,
            value=has[rows].sum() / units,
            units=units,
            weight=weight,
        )


def _clearest(
    proposed: Sequence[tuple[Subject, list[Proposal]]], most: int
) -> list[tuple[Subject, Proposal]]:
    """Each subject's first proposal before any one's second, and the strongest first among those."""
    ranked = [(rank, subject, p) for subject, proposals in proposed for rank, p in enumerate(proposals)]
    ranked.sort(key=lambda entry: (entry[0], -entry[2].strength))
    return [(subject, proposal) for _, subject, proposal in ranked[:most]]


def _stems(text: str) -> set[str]:
    """The first letters of each word that carries meaning, so that "smiling" asks for "smile"."""
    return {word[:4] for word in re.findall(r"[^\W_]{3,}", text.lower())} - _FILLERS
