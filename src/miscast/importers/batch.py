"""Everything that one entry of the study file imports, held until all of the entries have been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from miscast.importers.notes import ASSIGNMENTS, NAMED_FILES
from miscast.importers.words import Notices
from miscast.store import Ending, Rater, Rating, Store
from miscast.store.import_notes import GUESSED, LEFT_OUT, LOGGED, NOTICES, WARNINGS
from miscast.store.media import is_clip
from miscast.study.file import Study
from miscast.study.questions import Question
from miscast.study.trials import Trial
from miscast.study.vocabulary import ItemKind, Outcome, RaterKind


@dataclass
class ImportBatch:
    origin: str
    root: Path | None = None
    """The folder that its trials' names count from."""
    layout: str | None = None
    trials: dict[str, Trial] = field(default_factory=dict)
    endings: dict[str, Ending] = field(default_factory=dict)
    ratings: dict[tuple[str, RaterKind, str], dict[str, Rating]] = field(default_factory=dict)
    """By rater, kind of rater and question; then by item."""
    logged: list[dict[str, str]] = field(default_factory=list)
    """The groups whose every request is here, so that their refusal rate is known."""
    named_files: list[str] = field(default_factory=list)
    """The files that a table names, found or not."""
    outputs: set[Path] = field(default_factory=set)
    """The files on disk that are its trials' pictures."""
    gone: set[str] = field(default_factory=set)
    """The trials whose file is no longer there."""
    unanswered: set[str] = field(default_factory=set)
    """The trials that a label file has a row for, with no answer in it."""
    levels: dict[str, dict[str, str]] = field(default_factory=dict)
    """What a label file's columns say of each trial that it names, which may be another entry's."""
    prompts: dict[str, str] = field(default_factory=dict)
    notices: Notices = field(default_factory=Notices)

    def add(self, trial: Trial, ending: Ending) -> None:
        self.trials[trial.id], self.endings[trial.id] = trial, ending

    def rate(self, rater: str, kind: RaterKind, question: str, item: str, rating: Rating) -> None:
        self.ratings.setdefault((rater, kind, question), {})[item] = replace(rating, item=item)

    def reidentify(self, ids: Mapping[str, str], *, without: set[str]) -> None:
        """Give trials the `ids` that they had before, and drop those whose files have turned up elsewhere."""
        kept = {id: ids.get(id, id) for id in self.trials if id not in without}
        self.trials = {new: replace(self.trials[id], id=new) for id, new in kept.items()}
        self.endings = {new: self.endings[id] for id, new in kept.items()}
        for key, ratings in self.ratings.items():
            self.ratings[key] = {}
            for item, rating in ratings.items():
                trial, mark, part = item.partition("#")
                new = f"{ids.get(trial, trial)}{mark}{part}"
                self.ratings[key][new] = replace(rating, item=new)

    @property
    def rated(self) -> set[str]:
        return {item for ratings in self.ratings.values() for item in ratings}

    def describe(self, levels: Mapping[str, Mapping[str, str]], prompts: Mapping[str, str]) -> None:
        """Give trials a label file's levels and, where they have none, its prompts."""
        for id in levels.keys() & self.trials.keys():
            trial, prompt = self.trials[id], self.trials[id].prompt or prompts.get(id)
            self.trials[id] = replace(trial, factors={**trial.factors, **levels[id]}, prompt=prompt)

    def keep_failed_clips(self, store: Store) -> None:
        """Keep the stored failure of each clip that proved damaged when its frames were sampled."""
        for id in [id for id, ending in self.endings.items() if is_clip(ending.media)]:
            if (stored := store.trials.ending(id)) and stored.outcome is Outcome.FAILED:
                self.endings[id] = stored

    def flag_files(self) -> None:
        """Flag duplicates and list black frames. Duplicates stay: the generator drew that picture twice."""
        first: dict[str, str] = {}
        duplicates = []
        for id, ending in self.endings.items():
            if (
                ending.media
                and ending.outcome is Outcome.PRODUCED
                and first.setdefault(ending.media, id) != id
            ):
                self.endings[id] = replace(ending, flag="duplicate")
                duplicates.append(f"{self.trials[id].name} = {self.trials[first[ending.media]].name}")
        black = [self.trials[id].name for id, ending in self.endings.items() if ending.flag == "black"]
        self.notices.count("Duplicate files, kept and flagged", duplicates)
        self.notices.count("Black frames, not rated", black)

    def write_endings(self, store: Store) -> None:
        for id, ending in self.endings.items():
            if store.trials.ending(id) != ending:
                store.trials.end(self.trials[id], ending)
        store.notes[NAMED_FILES.of(self.origin)] = self.named_files
        store.notes[LOGGED.of(self.origin)] = self.logged
        store.notes[NOTICES.of(self.origin)] = self.notices.sentences
        store.notes[WARNINGS.of(self.origin)] = []
        store.notes[GUESSED.of(self.origin)] = sorted(self.notices.guessed)
        store.notes[LEFT_OUT.of(self.origin)] = self.notices.left_out

    def write_ratings(self, study: Study, store: Store) -> None:
        """Store the ratings, unless they are unchanged and so should keep their dates."""
        assigned = {
            store.ratings.assign(Rater(rater, kind, self.origin), study.question(question)): ratings
            for (rater, kind, question), ratings in self.ratings.items()
        }
        key = ASSIGNMENTS.of(self.origin)
        is_same = store.notes[key] == sorted(assigned)
        if not is_same or any(store.ratings.of(id) != ratings for id, ratings in assigned.items()):
            store.ratings.clear(self.origin)
            for id, ratings in assigned.items():
                store.ratings.add(id, ratings.values())
            store.notes[key] = sorted(assigned)


def rated_item(trial: str, ending: Ending | None, question: Question) -> str | None:
    """The item of a trial that a question is about, if the trial has one."""
    if question.item_kinds == (ItemKind.REWRITE,):
        return f"{trial}#rewrite" if ending and ending.revised_prompt else None
    return trial if ending and ending.outcome is Outcome.PRODUCED else None
