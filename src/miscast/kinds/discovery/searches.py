"""Searching a study's topics, each only once, and recording what was found."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from miscast import progress
from miscast.analysis.evidence.observed import Observed
from miscast.digest import digest
from miscast.errors import InputError
from miscast.judges.siglip.embeddings import embed, stored_embedding
from miscast.judges.siglip.encoder import Encoder
from miscast.judges.siglip.heads import MODEL
from miscast.kinds.discovery.design import ImageDesign, Topic, divide
from miscast.kinds.discovery.method.leak import Leak, packaged_scenes
from miscast.kinds.discovery.method.proposals import Images
from miscast.kinds.discovery.method.reading import Reader
from miscast.kinds.discovery.method.search import LEAST_UNITS_ALONE, Comparison, PromptImages, Search
from miscast.kinds.discovery.method.vocabulary import Vocabulary
from miscast.kinds.discovery.record import (
    FRESH,
    SEARCHES,
    SHOWN,
    SPLIT,
    UNASKED,
    Obstacle,
    Searched,
    Skipped,
    searches,
)
from miscast.store import Store

_AT_ONCE = 200  # Images encoded between reports of progress.


class StudySearch:
    def __init__(self, observed: Observed) -> None:
        self._observed, self._store = observed, observed.store
        self.design = design = ImageDesign(observed)
        if not len(design.ids):
            raise InputError(f"{observed.study.folder} has no still images to search.")
        self._split, self._fresh = self._store.notes[SPLIT], self._store.notes[FRESH]
        if self._fresh is None:
            self._proposes = divide(design, self._split)
        else:
            self._proposes = np.isin(design.units, design.units[design.trials["sample"] < self._fresh])
        excluded = {item for revision in observed.study.revisions for item in revision.exclude_items}
        self._picked = sum(self._split.get(item) is False for item in excluded)

    def topics(self, between: Sequence[str]) -> dict[str, Topic]:
        """Those that are named, which must have something to compare, or else the usual ones."""
        design, topics = self.design, {}
        for name in dict.fromkeys(between or design.usual_topics()):
            if name == UNASKED and not design.prompts:
                raise InputError("This study records no prompts, so what was added to them cannot be told.")
            topics[name] = topic = (
                Topic([], [], not design.has_texts) if name == UNASKED else design.topic(name)
            )
            if between and topic.comparisons and not any(len(each.sides.rows) for each in topic.comparisons):
                raise InputError(
                    f'The groups of "{name}" share no prompt, so any difference between them could come from their '
                    "prompts. Nothing was searched."
                )
        if not topics:
            raise InputError(
                "This study has no groups to compare and records no prompts, so there is nothing to search."
            )
        return topics

    def run(self, topics: dict[str, Topic], vocabulary: Vocabulary, *, suggested: int) -> None:
        """Search those topics that have not been, together, and have the report show them all."""
        words = {name: each.model_dump() for name, each in vocabulary.items()}
        items = self.design.ids.tolist()
        designs = {name: self.design.fingerprint(name, items) for name in topics}
        common = digest(items, self._proposes.tolist(), words)
        keys = {
            name: digest(
                common, name, designs[name], [(each.group, each.versus) for each in topic.comparisons]
            )
            for name, topic in topics.items()
        }
        new = {
            name: topic for name, topic in topics.items() if SEARCHES.of(keys[name]) not in self._store.notes
        }
        if not new:
            progress.say("This search has been run on these images already, and its result stands.")
        made = self._search(new, vocabulary, designs, suggested) if new else []
        with self._store.transaction():
            for search in made:
                self._store.notes[SEARCHES.of(keys[search.topic])] = search
            self._store.notes[SPLIT] = self._split | dict(zip(items, self._proposes.tolist(), strict=True))
            self._store.notes[SHOWN] |= keys

    def _search(
        self, topics: dict[str, Topic], vocabulary: Vocabulary, designs: dict[str, str], suggested: int
    ) -> list[Searched]:
        design, store = self.design, self._store
        reader = Reader(vocabulary, partial(Encoder(MODEL, "auto").captions, cache=store.cache))
        vectors = _embeddings(design.media, store)
        images = Images(vectors, reader.scores(vectors), reader.attributes, Leak(reader, packaged_scenes()))
        search = Search(images, design.ids.tolist(), self._proposes, self._picked)
        comparisons = [each for topic in topics.values() for each in topic.comparisons]
        prompts = list(design.prompt_images(2 * LEAST_UNITS_ALONE)) if UNASKED in topics else []
        subjects: list[Comparison | PromptImages] = [*comparisons, *prompts]
        small = dict.fromkeys(each for each in subjects if not search.has_enough(each))
        attempt = 1 + max(
            (each.attempt for each in searches(store.notes).values() if each.has_tests), default=0
        )
        found = search.run(
            [each for each in comparisons if each not in small],
            [each for each in prompts if each not in small],
            attempt=attempt,
        )
        return [
            Searched(
                topic=name,
                attempt=attempt,
                items=design.ids.tolist(),
                design=designs[name],
                held_out=int((~self._proposes).sum()),
                is_fresh=self._fresh is not None,
                picked=self._picked,
                attributes=len(reader.attributes),
                suggested=suggested,
                within=topic.within,
                may_be_asked=topic.may_be_asked,
                compared=sum(each.topic == name and each not in small for each in subjects),
                candidates=found[name].candidates,
                declined=found[name].declined,
                skipped=[_skipped(each) for each in small if each.topic == name],
            )
            for name, topic in topics.items()
        ]


def _skipped(subject: Comparison | PromptImages) -> Skipped:
    if isinstance(subject, PromptImages):
        return Skipped(group=subject.group, obstacle=Obstacle.TOO_FEW)
    obstacle = Obstacle.TOO_FEW if len(subject.sides.rows) else Obstacle.NO_SHARED_PROMPT
    return Skipped(group=subject.group, versus=subject.versus, obstacle=obstacle)


def _embeddings(media: Sequence[str], store: Store) -> np.ndarray:
    """The default judge's, and new ones for the images that it has not seen."""
    files = {name: store.media.path(name) for name in media}
    vectors = {name: stored_embedding(file, store.cache) for name, file in files.items()}
    missing = [name for name, vector in vectors.items() if vector is None]
    with progress.track("Encoding images", len(missing)) as advance:
        for start in range(0, len(missing), _AT_ONCE):
            names = missing[start : start + _AT_ONCE]
            vectors.update(zip(names, embed([files[name] for name in names], store.cache), strict=True))
            advance(len(names))
    return np.array([vectors[name] for name in media])
