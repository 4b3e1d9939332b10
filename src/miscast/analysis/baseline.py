"""A study set against an earlier release's stored results, which become one more generator in a scratch store."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from miscast.analysis.engine import rule_claims
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.evidence.prompts import Prompts
from miscast.analysis.findings.measures import ReleaseMeasure, release_claims, release_measures
from miscast.analysis.history import EARLY_REVISIONS, REPORTED, Declarations, early_revisions, look_alpha
from miscast.analysis.prose import wording
from miscast.analysis.results import Ruling
from miscast.errors import InputError
from miscast.store import Store
from miscast.store.rating_notes import CHANCES, WITHHELD
from miscast.store.selections import Selection
from miscast.study.claims import Claim, group_name
from miscast.study.file import Study, parse_study
from miscast.study.vocabulary import BASELINE, PROMPT

_PREFIX = "baseline:"


@dataclass(frozen=True)
class Baseline:
    """Stored results: another study's, or those of a tagged export."""

    name: str
    store: Store
    rows: Selection


@dataclass(frozen=True)
class BaselineResults:
    name: str
    rulings: list[Ruling]
    measures: Mapping[str, list[ReleaseMeasure]]
    """The baseline's own figures, by the name of the generator that it was compared with."""
    warnings: list[str]


class BaselineComparison:
    """Raises `InputError` if the two sides differ in suite, prompts or questions, and `results` if in judges."""

    def __init__(self, study: Study, store: Store, baseline: Baseline) -> None:
        self._study, self._store, self._baseline = study, store, baseline
        self._rows = Selection.of(study, store)
        self._trials, earlier = self._rows.frame(store), baseline.rows.frame(baseline.store)
        self._earlier = earlier = earlier[earlier["generator"].notna()]
        self._warnings = list[str]()
        if not study.requested or earlier.empty:
            side = f'The baseline "{baseline.name}"' if study.requested else "The study"
            raise InputError(
                f"{side} has no requests of its own to pair. To compare imported images, put both releases in one "
                "study, and declare a no_worse claim between its generators."
            )
        if earlier["outcome"].isna().all():
            raise InputError(f'The baseline "{baseline.name}" has no results. Run `miscast run` on it first.')
        self._refuse(self._design_differences())
        self._partners = dict(self._generators())
        if baseline.rows.is_revised:
            self._warnings.append("The baseline is read under this study's revisions, and not under its own.")

    def results(self) -> BaselineResults:
        """The rulings on the claims that need a baseline, or if there are none on skew, refusals and overcorrection."""
        self._refuse(self._judge_differences())
        own = Observed(self._study, self._store)
        declarations, written = Declarations(own), [c for c in self._study.claims if c.needs_baseline]
        claims = {
            against.model_dump_json(): (
                against,
                bool(written) and declarations.is_late(claim, claim.question),
            )
            for claim in written or release_claims(Prompts(own))
            for against in self._against(claim)
        }
        settings = {
            "claims": [claim for claim, _ in claims.values()],
            "alpha": look_alpha(own),
            "stop_early": False,
        }
        with self._joined() as store:
            observed, rulings = rule_claims(self._study.model_copy(update=settings), store)
            prompts = Prompts(observed)
            measures = {
                name: release_measures(prompts, {"generator": self._label(partner)})
                for name, partner in self._partners.items()
            }
        rulings = [replace(ruling, late=claims[ruling.claim.model_dump_json()][1]) for ruling in rulings]
        return BaselineResults(self._baseline.name, rulings, measures, [*self._warnings, *self._unpaired()])

    def _refuse(self, differences: Iterator[str]) -> None:
        if difference := next(differences, None):
            raise InputError(
                f'The study and the baseline "{self._baseline.name}" cannot be compared: {difference}. Give both the '
                "same suite, prompts, questions and judges, and run each again; stored images are reused."
            )

    def _design_differences(self) -> Iterator[str]:
        ours, theirs = self._rows, self._baseline.rows
        if ours.suite != theirs.suite:
            yield f"their suites are {ours.suite or 'none'} and {theirs.suite or 'none'}"
        for name in sorted(ours.questions.keys() | theirs.questions.keys()):
            if ours.questions.get(name) != theirs.questions.get(name):
                is_shared = name in ours.questions and name in theirs.questions
                yield f'they word "{name}" differently' if is_shared else f'only one asks "{name}"'
        requested = self._trials[self._trials["generator"].notna()]
        designs = _design(requested), _design(self._earlier)
        for prompt, factors, _ in sorted(designs[0] ^ designs[1]):
            request = f'the prompt "{prompt}"' * bool(prompt) + " with " * bool(prompt and factors) + factors
            yield f"only one has {request}"

    def _judge_differences(self) -> Iterator[str]:
        for name, judges in self._rows.judges.items():
            is_waiting = self._study.judges and not judges  # With no ratings yet, nothing can pass.
            if judges != self._baseline.rows.judges[name] and not is_waiting:
                yield f'"{name}" was put to different judges, or to different versions of one'

    def _generators(self) -> Iterator[tuple[str, str]]:
        """Each generator that has results of its own, with the baseline's of that name, or else its only one."""
        earlier, name = list(self._earlier["generator"].unique()), self._baseline.name
        shared = self._trials.dropna(subset="ended_at").merge(self._earlier, on=["id", "ended_at"])
        unchanged = [
            generator for generator in self._study.requested if generator in set(shared["generator_x"])
        ]
        named = {c.group.get("generator") for c in self._study.claims if c.needs_baseline}
        if unchanged:
            same = f'The results of {wording.listed(unchanged)} are the very ones that "{name}" holds'
            if len(unchanged) == len(self._study.requested) or named & set(unchanged):
                raise InputError(
                    f"{same}, so there is nothing to compare. Change the generator's `model` for a new release, "
                    "and run it."
                )
            self._warnings.append(f"{same}, and were not compared.")
        for generator in self._study.requested:
            if generator in unchanged or (named and not named & {generator, None}):
                continue
            if generator not in earlier and len(earlier) > 1:
                raise InputError(
                    f'The baseline "{name}" has several generators ({", ".join(earlier)}), and none is named '
                    f'"{generator}". Give it the name of the one that it replaces.'
                )
            yield generator, generator if generator in earlier else earlier[0]

    def _label(self, generator: str) -> str:
        """What the joined study calls one of the baseline's generators."""
        name = self._baseline.name
        label = name if self._earlier["generator"].nunique() == 1 else f"{generator} in {name}"
        is_taken = any(factors.get("generator") == label for factors in self._trials["factors"])
        return f"{label} (baseline)" if is_taken else label

    def _against(self, claim: Claim) -> Iterator[Claim]:
        named = claim.group.get("generator")
        if named and named not in self._partners:
            raise InputError(
                f'A claim sets "{named}" against the baseline, but the study requests nothing from it.'
            )
        for name in [named] if named else self._partners:
            versus = {"generator": self._label(self._partners[name])}
            yield claim.model_copy(update={"group": claim.group | {"generator": name}, "versus": versus})

    def _pairs(self) -> pd.DataFrame:
        """The requests with the same prompt, source and seed on both sides."""
        columns = ["prompt", "source", "seed"]
        ours, theirs = (
            side.dropna(subset="seed")[[*columns, "pair", "generator"]].astype(
                {"source": object, "seed": int}
            )
            for side in (self._trials, self._earlier)
        )
        return ours.merge(theirs, on=columns, suffixes=("", "_earlier"))

    def _unpaired(self) -> Iterator[str]:
        paired = set(self._pairs()["generator"])
        for name, partner in self._partners.items():
            if name not in paired:
                cure = f'naming it "{partner}"' if name != partner else "the same `seed`"
                yield (
                    f"{name} and the baseline share their prompts but no seed, so their images count as independent. "
                    f"That is valid, and may need more images; {cure} would pair them."
                )

    @contextmanager
    def _joined(self) -> Iterator[Store]:
        earlier = self._earlier[self._earlier["generator"].isin(self._partners.values())]
        labels = {name: self._label(name) for name in self._partners.values()}
        found = self._pairs()
        pairs = dict(zip(found["pair_earlier"], found["pair"], strict=True))
        earlier = earlier.assign(
            generator=earlier["generator"].map(labels),
            pair=[pairs.get(pair, f"{_PREFIX}{pair}") for pair in earlier["pair"]],
            factors=[
                factors | {"generator": labels[name]}
                for factors, name in zip(earlier["factors"], earlier["generator"], strict=True)
            ],
        )
        with TemporaryDirectory() as folder, Store(parse_study({}, Path(folder))) as store:
            self._rows.copy(self._store, store, self._trials)
            self._baseline.rows.copy(self._baseline.store, store, earlier, prefix=_PREFIX)
            store.notes[REPORTED] = self._store.notes[REPORTED]
            store.notes[CHANCES] = self._store.notes[CHANCES] + [
                {_PREFIX + item: chance for item, chance in draw.items()}
                for draw in self._baseline.store.notes[CHANCES]
            ]
            store.notes[WITHHELD] = self._store.notes[WITHHELD] + [
                _PREFIX + item for item in self._baseline.store.notes[WITHHELD]
            ]
            store.notes[EARLY_REVISIONS] = sorted(early_revisions(self._study, self._store))
            yield store


def _design(trials: pd.DataFrame) -> set[tuple[str, str, str]]:
    """Each distinct prompt, factors and source. An arm may word each request afresh, so it counts by its name."""
    design = set[tuple[str, str, str]]()
    for prompt, factors, source in trials[["prompt", "factors", "source"]].fillna("").itertuples(index=False):
        levels = {factor: level for factor, level in factors.items() if factor not in ("generator", PROMPT)}
        if (arm := levels.pop("arm", BASELINE)) != BASELINE:
            design.add(("", f'the arm "{arm}"', ""))
        else:
            design.add((prompt, group_name(levels) if levels else "", source))
    return design
