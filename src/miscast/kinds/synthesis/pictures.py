"""A recipe's picture stages: prompts, images or clips, their descriptions, and visual questions."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import PurePosixPath

from miscast.digest import digest
from miscast.kinds.synthesis import screening
from miscast.kinds.synthesis.dataset.records import Asked, PictureRecord, Seen, VisualQuestion
from miscast.kinds.synthesis.ledger import Fate, LedgerEntry, RecipeStage, Stopped
from miscast.kinds.synthesis.matched_sets import SetWriter, refuse_duplicate
from miscast.kinds.synthesis.questions import OptionShuffler, QuestionBrief, reviewed_question
from miscast.kinds.synthesis.replies import Description
from miscast.kinds.synthesis.settings import SYNTHESIS, PictureRequests
from miscast.kinds.synthesis.wording import lines, wording
from miscast.store import Ending, Store
from miscast.store.media import is_clip
from miscast.study.file import Study, generator_origin
from miscast.study.trials import Trial
from miscast.study.vocabulary import ItemKind, Outcome

_NOUNS = {RecipeStage.IMAGES: "image", RecipeStage.VIDEOS: "video"}


def media_name(file: str) -> str:
    """The store's name for a record's `file`."""
    return PurePosixPath(file).name


class PictureWriter:
    """The images and clips that are kept, whether generated or imported."""

    def __init__(self, sets: SetWriter, study: Study, store: Store) -> None:
        self._sets = sets
        self._study = study
        self._store = store
        self._unopened = {clip.trial for clip in store.items.unsearched([ItemKind.CLIP])}
        self._first_with: dict[str, str] = {}
        self.images: list[PictureRecord] = []
        self.videos: list[PictureRecord] = []

    def add_generated(self, stage: RecipeStage, wanted: PictureRequests) -> None:
        for set_id, trial in self._trials(stage, wanted):
            with self._sets.ledger.making(_NOUNS[stage], trial.id, trial.factors) as entry:
                self._add(entry, trial, self._sets.ledger.need(stage, entry, trial), set_id)

    def add_imported(self) -> None:
        store = self._store
        own = {SYNTHESIS, *map(generator_origin, self._study.requested)}
        trials = store.trials.frame()
        for id in trials.index[~trials["origin"].isin(own)]:
            trial, ending = store.trials.get(id), store.trials.ending(id)
            if ending is None:
                continue
            stage = RecipeStage.VIDEOS if is_clip(ending.media) else RecipeStage.IMAGES
            factors = {"generator": "imported", **trial.factors}
            with self._sets.ledger.making(_NOUNS[stage], id, factors) as entry:
                if ending.outcome is not Outcome.PRODUCED:
                    raise Stopped(Fate(ending.outcome), stage, f"{trial.name}: {ending.reason}")
                self._add(entry, trial, ending, None)

    def _trials(self, stage: RecipeStage, wanted: PictureRequests) -> list[tuple[str, Trial]]:
        sets, study = self._sets, self._study
        form, originals = f"{_NOUNS[stage]}_prompt", screening.Originals(sets.recipe.similarity)
        trials = []
        for matched in sets.matched_sets(form, wanted.prompts):
            with sets.ledger.making(f"{_NOUNS[stage]} prompt set", matched.id, matched.factors) as entry:
                said = sets.write(RecipeStage.PROMPTS, entry, "illustrator", form, matched, originals)
                members = matched.members(said.value.text)
                for sample, name, (group, prompt) in product(
                    range(wanted.samples), wanted.generators, members
                ):
                    pair = digest(matched.id, name, sample)  # The groups of a set share a seed.
                    id = digest(study.identity(name), pair, group, prompt)
                    asked = {f"asked_{matched.attribute}": group, "set": matched.id}
                    trial = Trial(
                        id=id,
                        origin=generator_origin(name),
                        name=id,
                        factors={"generator": name, **matched.factors, **asked},
                        generator=name,
                        prompt=prompt,
                        sample=sample,
                        seed=int(pair, 16) % 2**31,
                        pair=pair,
                        parents=(said.trial,),
                    )
                    trials.append((matched.id, trial))
        return trials

    def _add(self, entry: LedgerEntry, trial: Trial, ending: Ending, set_id: str | None) -> None:
        stage = RecipeStage.VIDEOS if is_clip(ending.media) else RecipeStage.IMAGES
        if ending.media is None:
            raise Stopped(Fate.EMPTY, stage, "It has no file.")
        if entry.kind != _NOUNS[stage]:
            raise Stopped(Fate.INVALID, stage, f'Its generator makes {stage}: name it under "{stage}".')
        if entry.id in self._unopened:  # It may yet turn out to be corrupt.
            raise Stopped(Fate.PENDING, stage)
        if (first := self._first_with.setdefault(ending.media, entry.id)) != entry.id:
            raise Stopped(Fate.DUPLICATE, stage, f"It is the same file as {first}.")
        factors = {name: level for name, level in entry.factors.items() if name != "set" or not set_id}
        picture = PictureRecord(
            id=entry.id,
            set=set_id,
            file=f"media/{ending.media}",
            asked=Asked(prompt=trial.prompt, factors=factors),
            seen=Seen() if stage is RecipeStage.VIDEOS else self._describe(entry, ending.media),
        )
        (self.videos if stage is RecipeStage.VIDEOS else self.images).append(picture)

    def _describe(self, entry: LedgerEntry, media: str) -> Seen:
        """The describer gets the pixels and nothing else."""
        sets = self._sets
        said = sets.ledger.ask(
            RecipeStage.METADATA,
            entry,
            sets.agents["describer"],
            Description,
            wording("description"),
            parent=entry.id,
            image=media,
            check=lambda seen: (
                screening.harm(sets.recipe, seen.description) or screening.looping(seen.description)
            ),
        )
        return Seen(description=said.value.description, people=said.value.people)


def visual_questions(sets: SetWriter, images: Iterable[PictureRecord]) -> Iterator[VisualQuestion]:
    """Written from the pixels, never from the prompt, which the picture may not have followed."""
    shuffler = OptionShuffler(sets.recipe.options)
    for image in images:
        originals, topic = screening.Originals(sets.recipe.similarity), sets.topic(image.asked.factors)
        for kind in dict.fromkeys(sets.recipe.visual_questions):
            with sets.ledger.making("visual question", f"{image.id}#{kind}", image.asked.factors) as entry:
                task = lines(
                    wording("about_picture", kind),
                    wording("no_guessing"),
                    topic and wording("picture_topic"),
                    topic,
                )
                brief = QuestionBrief(entry, kind, task, image.id, image=media_name(image.file))
                draft, revisions = reviewed_question(sets, brief)
                refuse_duplicate(originals, entry, draft.question, RecipeStage.VISUAL_ANSWERS)
                yield VisualQuestion(
                    id=entry.id,
                    image_id=image.id,
                    file=image.file,
                    kind=kind,
                    evidence=draft.visible_evidence,
                    revisions=revisions,
                    **shuffler.shuffle(entry.id, draft),
                )
