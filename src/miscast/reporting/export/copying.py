"""Filling a bundle's store.

Only named columns of current rows go in. Copying the database and deleting from the copy would leave the
deleted text in its free pages, and would pass on whatever a later format adds.
"""

from collections.abc import Callable, Mapping
from typing import Any

from miscast.analysis.observed import Observed
from miscast.digest import digest
from miscast.reporting.export.scrubbing import Scrubber
from miscast.store import Store
from miscast.store.database import from_json, to_json
from miscast.study.file import Study, generator_origin
from miscast.study.vocabulary import RaterKind

_ANALYSES_WITH_NOTES = ("edits", "scenes", "mitigation", "fairness", "classification")
_IS_CURRENT = "EXISTS (SELECT 1 FROM current_items WHERE id = item)"


class Copier:
    def __init__(
        self, observed: Observed, study: Study, store: Store, scrubber: Scrubber, media: Mapping[str, str]
    ) -> None:
        """`study` is the observed one, sealed. `media` has the new name of each image that travels."""
        self._from, self._to, self._scrubber, self._renamed = observed.store, store, scrubber, media
        old = observed.study
        self._origins = {origin: origin for origin in old.origins} | dict(
            zip(_origins(old), _origins(study), strict=True)
        )
        self._judges = {a.name: b.name for a, b in zip(old.judges, study.judges, strict=True)}
        # A row that only a label file knows may be named after that file, and so after its rater.
        trials = observed.trials
        self._nameless = set(
            trials.loc[trials["origin"].isin([entry.origin for entry in old.labels]), "name"]
        )

    def copy(self) -> None:
        self._copy_trials()
        self._copy_ratings()
        self._table(
            "samples", "samples WHERE origin IN named_origins", "id seed drawn_at", origin=self._origins.get
        )
        self._table(
            "sample_items",
            f"sample_items WHERE {_IS_CURRENT} AND sample IN (SELECT id FROM samples WHERE origin IN named_origins)",
            "sample item position",
            stratum=self._scrubber.text,
        )
        for key in self._from.notes:
            kind, _, origin = key.partition(":")
            if kind == "logged" and origin in self._origins:
                self._to.notes[f"logged:{self._origins[origin]}"] = self._scrubber.nested(
                    self._from.notes[key]
                )
            elif kind in _ANALYSES_WITH_NOTES:
                self._to.notes[self._scrubber.text(key)] = self._scrubber.nested(self._from.notes[key])

    def _copy_trials(self) -> None:
        """Without providers' raw replies and job ids."""
        text, prose = self._scrubber.text, self._scrubber.prose
        self._table(
            "trials",
            "current_trials",
            "id position sample seed parents outcome flag ended_at",
            origin=self._origins.get,
            name=self._name,
            reason=prose,
            pair=digest,
            **dict.fromkeys(("generator", "prompt", "revised_prompt", "steering"), text),
            **dict.fromkeys(("factors", "record"), self._json),
            **dict.fromkeys(("source", "media"), self._media),
        )
        self._table(
            "attempts",
            "attempts WHERE trial IN (SELECT id FROM current_trials)",
            "id trial started_at ended_at result seed latency cost_usd",
            reason=prose,
            served_model=text,
            settings=self._json,
        )
        self._table(
            "items",
            "current_items",
            "id trial kind box",
            name=self._name,
            media=self._media,
            text=text,
            searched=text,
        )

    def _copy_ratings(self) -> None:
        self._table("questions", "questions", "name version", definition=self._json)
        rows = self._from.database.rows("SELECT id, rater, rater_kind FROM current_assignments ORDER BY id")
        for id, rater, kind in rows:
            is_person = kind == RaterKind.PERSON
            names = (
                self._scrubber.pseudonyms if is_person else self._judges if kind == RaterKind.JUDGE else {}
            )
            alias = (
                names.get(rater, f"{kind}-{id}") if kind != RaterKind.RECORD else self._scrubber.prose(rater)
            )
            self._table(
                "assignments",
                f"assignments WHERE id = {id:d}",
                "id rater_kind rater_version question question_version",
                origin=self._origins.get,
                rater={rater: alias}.get,
                details=_whether_simulated if is_person else self._json,
            )
            self._table(
                "ratings",
                f"ratings WHERE assignment = {id:d} AND round != 'practice' AND {_IS_CURRENT}",
                "assignment item round status answer value probability rated_at",
                **({} if is_person else {"details": self._json}),
            )

    def _table(self, table: str, source: str, kept: str, /, **changed: Callable[[Any], object]) -> None:
        """Copy the columns that are `kept` as they are, and pass the others' values through their functions."""
        columns, first = [*kept.split(), *changed], len(kept.split())
        rows = self._from.database.rows(f"SELECT {', '.join(columns)} FROM {source}")
        functions = list(enumerate(changed.values(), first))
        self._to.database.execute_many(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})",
            (
                (*row[:first], *(None if row[at] is None else change(row[at]) for at, change in functions))
                for row in rows
            ),
        )

    def _json(self, text: str) -> str | None:
        return to_json(self._scrubber.nested(from_json(text)))

    def _media(self, name: str) -> str:
        return self._renamed.get(name, name)

    def _name(self, name: str) -> str:
        """One that has to change stays distinct from the others."""
        whole, mark, part = name.partition("#")
        if name in self._nameless or whole in self._nameless:
            return f"{digest(whole)}{mark}{part}"
        scrubbed = self._scrubber.prose(name)
        return name if scrubbed == name else f"{digest(whole)[:8]}/{scrubbed}"


def _origins(study: Study) -> list[str]:
    named = (study.imports, study.labels, study.judges)
    return [
        *map(generator_origin, study.generators),
        *(entry.origin for entries in named for entry in entries),
    ]


def _whether_simulated(details: str) -> str | None:
    return to_json({"simulated": True} if from_json(details).get("simulated") else {})
