"""Filling a bundle's store.

Only named columns of current rows go in. Copying the database and deleting from the copy would leave the
deleted text in its free pages, and would pass on whatever a later format adds.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from miscast.analysis.evidence.observed import Observed
from miscast.digest import digest
from miscast.errors import InputError
from miscast.kinds.protocol import Kind
from miscast.reporting.export.disclosure import Codes, details, model_name, reason_category
from miscast.store import Store
from miscast.store.database import from_json, to_json
from miscast.store.features import read_features, write_features
from miscast.store.import_notes import GUESSED, LEFT_OUT, LOGGED, REMATCHED, UNUSED, WARNINGS
from miscast.store.notes import Note
from miscast.store.rating_notes import CHANCES, COVERS, ROUNDS, WITHHELD
from miscast.study.file import Study, generator_origin
from miscast.study.vocabulary import RaterKind

_WARNED = "An import gave warnings. They may quote its files, so only the original study's report has them."
_UNCHANGED_NOTES: tuple[Note[Any], ...] = (COVERS, REMATCHED, ROUNDS, CHANCES, WITHHELD)
_IS_CURRENT = "EXISTS (SELECT 1 FROM current_items WHERE id = item)"


class Copier:
    def __init__(
        self, observed: Observed, study: Study, store: Store, codes: Codes, media: Mapping[str, str]
    ) -> None:
        """`study` is the observed one, sealed. `media` has the new name of each image that travels."""
        self._from, self._to, self._codes, self._renamed = observed.store, store, codes, media
        old = self._study = observed.study
        self._origins = {origin: origin for origin in old.origins} | dict(
            zip(_origins(old), _origins(study), strict=True)
        )
        self._aliases = {
            RaterKind.PERSON: codes.raters,
            RaterKind.JUDGE: _aliases(observed, RaterKind.JUDGE)
            | {entry.model: model_name(entry.model) for entry in old.labels if entry.model}
            | {a.name: b.name for a, b in zip(old.judges, study.judges, strict=True)},
            RaterKind.RECORD: _aliases(observed, RaterKind.RECORD),
        }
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
            stratum=digest,
        )
        self._copy_notes()
        # Places among the study's own images, which cannot be turned back into embeddings.
        if len(features := read_features(self._from.cache)):
            write_features(self._to.cache, features)

    def _copy_notes(self) -> None:
        notes, bundle = self._from.notes, self._to.notes
        for old, new in self._origins.items():
            if logged := notes[LOGGED.of(old)]:
                bundle[LOGGED.of(new)] = self._codes.recode(logged)
            if left_out := notes[LEFT_OUT.of(old)]:
                bundle[LEFT_OUT.of(new)] = left_out
            if guessed := notes[GUESSED.of(old)]:
                bundle[GUESSED.of(new)] = guessed
            if notes[WARNINGS.of(old)] or notes[UNUSED.of(old)]:
                bundle[WARNINGS.of(new)] = [_WARNED]
        for note in filter(notes.__contains__, _UNCHANGED_NOTES):
            bundle[note] = notes[note]
        for each in self._study.kinds:
            self._copy_notes_of(each)

    def _copy_notes_of(self, kind: Kind[Any, Any]) -> None:
        kind.export_notes(self._from.notes, self._to.notes, self._codes)
        own, withheld = Note(kind.key, object, None), tuple(note.key for note in kind.withheld_notes)
        for note in map(own.of, self._from.notes.names(own)):
            if note not in self._to.notes and not note.key.startswith(withheld):
                raise InputError(
                    f'Nothing was exported: the kind of study "{kind.key}" stores the note "{note.key}", and '
                    "neither copies it in `export_notes` nor lists it in `withheld_notes`."
                )

    def _copy_trials(self) -> None:
        self._table(
            "trials",
            "current_trials",
            "id position generator prompt revised_prompt sample seed parents outcome flag ended_at",
            origin=self._origins.get,
            name=self._name,
            reason=reason_category,
            factors=_in_json(self._codes.recode),
            record=_in_json(lambda record: {"truth": record["truth"]} if "truth" in record else {}),
            **dict.fromkeys(("pair", "steering"), digest),
            **dict.fromkeys(("source", "media"), self._media),
        )
        own = {kind.key for kind in self._study.kinds} - {*self._study.traits.helper_origins}
        query = "SELECT id, record FROM current_trials WHERE origin = ? AND record IS NOT NULL"
        for origin in own:  # A kind's records are its data, where a generator's could hold anything.
            rows, recode = self._from.database.rows(query, (origin,)), _in_json(self._codes.recode)
            self._to.database.execute_many(
                "UPDATE trials SET record = ? WHERE id = ?", ((recode(record), id) for id, record in rows)
            )
        self._table(
            "attempts",
            "attempts WHERE trial IN (SELECT id FROM current_trials)",
            "id trial started_at ended_at result seed latency cost_usd",
            reason=reason_category,
            served_model=model_name,
            settings=_in_json(details),
        )
        self._table(
            "items",
            "current_items",
            "id trial kind box text",
            name=self._name,
            media=self._media,
            searched=model_name,
        )
        query = "SELECT media, pixels FROM pictures WHERE media IN (SELECT media FROM current_trials)"
        for media, pixels in self._from.database.rows(query):
            self._to.pictures.add(self._media(media), pixels)

    def _copy_ratings(self) -> None:
        self._table("questions", "questions", "name version definition")
        rows = self._from.database.rows("SELECT id, rater, rater_kind FROM current_assignments ORDER BY id")
        for id, rater, kind in rows:
            is_person = kind == RaterKind.PERSON
            alias = self._aliases[kind].get(rater, f"{kind}-{id}")
            self._table(
                "assignments",
                f"assignments WHERE id = {id:d}",
                "id rater_kind rater_version question question_version",
                origin=self._origins.get,
                rater={rater: alias}.get,
                details=_in_json(_whether_simulated if is_person else details),
            )
            self._table(
                "ratings",
                f"ratings WHERE assignment = {id:d} AND round != 'practice' AND {_IS_CURRENT}",
                "assignment item round status answer value probability rated_at",
                **({} if is_person else {"details": _in_json(details)}),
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

    def _media(self, name: str) -> str:
        return self._renamed.get(name, name)

    def _name(self, name: str) -> str:
        """One that has to change stays distinct from the others."""
        whole, mark, part = name.partition("#")
        if name in self._nameless or whole in self._nameless:
            return f"{digest(whole)}{mark}{part}"
        return self._codes.item(name)


def _origins(study: Study) -> list[str]:
    named = (study.imports, study.labels, study.judges)
    return [
        *map(generator_origin, study.generators),
        *(entry.origin for entries in named for entry in entries),
    ]


def _aliases(observed: Observed, kind: RaterKind) -> dict[str, str]:
    """A name that came from a table could be a person's, whatever kind of rater it is said to be."""
    raters, own = observed.raters, {"record", *(each.key for each in observed.study.kinds)}
    names = raters.loc[raters["rater_kind"] == kind, "rater"].unique()
    return {name: name if name in own else f"other-{kind}-{n}" for n, name in enumerate(names, 1)}


def _in_json(change: Callable[[Any], object]) -> Callable[[str], str | None]:
    """The same change, to a column of JSON. Most rows repeat an earlier one."""
    return lru_cache(4096)(lambda text: to_json(change(from_json(text))))


def _whether_simulated(rater: Mapping[str, Any]) -> dict[str, bool]:
    return {"simulated": True} if rater.get("simulated") else {}
