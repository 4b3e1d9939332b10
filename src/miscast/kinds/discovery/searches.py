"""Searching a study's topics, each only once, and recording what was found."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from miscast import progress
from miscast.analysis.evidence.observed import Observed
from miscast.digest import digest
from miscast.errors import InputError
from miscast.judges.siglip.embeddings import embed, stored_embedding
from miscast.judges.siglip.encoder import Encoder
from miscast.judges.siglip.heads import MODEL
from miscast.kinds.discovery.design import ImageDesign
from miscast.kinds.discovery.method.leak import Leak, packaged_scenes
from miscast.kinds.discovery.method.proposals import Images
from miscast.kinds.discovery.method.reading import Reader
from miscast.kinds.discovery.method.search import GroupPair, PromptImages, Search
from miscast.kinds.discovery.method.split import divide, joined, near_copies
from miscast.kinds.discovery.method.vocabulary import Vocabulary
from miscast.kinds.discovery.record import (
    FRESH,
    SEARCHES,
    SHOWN,
    SPLIT,
    Obstacle,
    Searched,
    Skipped,
    searches,
)
from miscast.kinds.discovery.topics import Topics
from miscast.store import Store

_AT_ONCE = 200  # Images encoded between reports of progress.


class StudySearch:
    def __init__(self, observed: Observed, names: Sequence[str]) -> None:
        """Raises, before anything is spent, if the named topics have nothing to compare."""
        self._store, self.design = observed.store, ImageDesign(observed)
        if not len(self.design.ids):
            raise InputError(f"{observed.study.folder} has no still images to search.")
        self._names, self._notes = list(dict.fromkeys(names)), observed.store.notes
        self.topics = Topics(self.design, self.design.units).chosen(self._names)

    def run(self, vocabulary: Vocabulary, *, suggested: int) -> None:
        """Search those topics that have not been, together, and have the report show them all."""
        items, notes = self.design.ids.tolist(), self._notes
        common = digest(items, notes[FRESH], {name: each.model_dump() for name, each in vocabulary.items()})
        designs = {name: self.design.fingerprint(name, items) for name in self.topics}
        keys = {
            name: digest(
                common, name, designs[name], [(each.group, each.versus) for each in topic.comparisons]
            )
            for name, topic in self.topics.items()
        }
        made, split = list[Searched](), dict[str, bool]()
        if new := {name: designs[name] for name, key in keys.items() if SEARCHES.of(key) not in notes}:
            made, split = self._search(new, vocabulary, suggested)
        else:
            progress.say("This search has been run on these images already, and its result stands.")
        with self._store.transaction():
            for search in made:
                notes[SEARCHES.of(keys[search.topic])] = search
            notes[SPLIT] |= split
            notes[SHOWN] |= keys

    def _search(
        self, designs: Mapping[str, str], vocabulary: Vocabulary, suggested: int
    ) -> tuple[list[Searched], dict[str, bool]]:
        """A record for each topic of `designs`, and for each image whether it proposed."""
        design, store, items = self.design, self._store, self.design.ids.tolist()
        reader = Reader(vocabulary, partial(Encoder(MODEL, "auto").captions, cache=store.cache))
        vectors = _embeddings(design.media, store)
        units, removed = self._units(vectors), self._removed()
        proposes = self._divided(units)
        topics = {
            name: topic
            for name, topic in Topics(design, units).chosen(self._names).items()
            if name in designs
        }
        images = Images(vectors, reader.scores(vectors), reader.attributes, Leak(reader, packaged_scenes()))
        search = Search(images, items, proposes, removed)
        comparisons = [each for topic in topics.values() for each in topic.comparisons]
        prompts = [each for topic in topics.values() for each in topic.prompts]
        subjects: list[GroupPair | PromptImages] = [*comparisons, *prompts]
        small = dict.fromkeys(each for each in subjects if not search.has_enough(each))
        attempt = 1 + max(
            (each.attempt for each in searches(store.notes).values() if each.candidates), default=0
        )
        found = search.run(
            [each for each in comparisons if each not in small],
            [each for each in prompts if each not in small],
            attempt=attempt,
        )
        records = [
            Searched(
                topic=name,
                attempt=attempt,
                items=items,
                cells=design.cells.tolist(),
                design=designs[name],
                held_out=int((~proposes).sum()),
                is_fresh=self._notes[FRESH] is not None and not design.is_imported.any(),
                revised=int((~design.unrevised(name)).sum()),
                removed=removed,
                near_copies=len(set(design.units)) - len(set(units)),
                attributes=len(reader.attributes),
                suggested=suggested,
                within=list(topic.within),
                may_be_asked=topic.may_be_asked,
                has_other_sources=topic.has_other_sources,
                compared=sum(each.topic == name and each not in small for each in subjects),
                candidates=found[name].candidates,
                declined=found[name].declined,
                skipped=[_skipped(each) for each in small if each.topic == name],
            )
            for name, topic in topics.items()
        ]
        return records, dict(zip(items, proposes.tolist(), strict=True))

    def _units(self, vectors: np.ndarray) -> np.ndarray:
        """The study's own, joined where imported images are near copies. Generated ones each had their own request."""
        rows = np.arange(len(vectors))
        imported, firsts = rows[self.design.is_imported], rows.copy()
        firsts[imported] = imported[near_copies(vectors[imported])]
        return joined([self.design.units, firsts], len(rows))

    def _divided(self, units: np.ndarray) -> np.ndarray:
        """Lots come from the pictures' hashes, so that no seed can choose the split."""
        design = self.design
        proposed = pd.Series(self._notes[SPLIT], dtype=float).reindex(design.ids).to_numpy()
        if (fresh := self._notes[FRESH]) is not None:
            proposed = np.where(
                design.is_imported, proposed, np.fmax(proposed, design.trials["sample"] < fresh)
            )
        lots = [digest(picture) for picture in design.trials["picture"]]
        columns = {
            "unit": units,
            "cell": design.cells,
            "scene": design.scenes,
            "lot": lots,
            "proposed": proposed,
        }
        return divide(pd.DataFrame(columns))

    def _removed(self) -> int:
        """How many held-out images of earlier searches have left the imports, while others of their prompt stay."""
        design, split, removed = self.design, self._notes[SPLIT], set[str]()
        for earlier in searches(self._notes).values():
            items, cells = pd.Index(earlier.items), np.array(earlier.cells)
            staying = cells[items.isin(design.ids[design.is_imported])]
            removed.update(items[np.isin(cells, staying) & ~items.isin(design.observed.items.index)])
        return sum(not split[item] for item in removed)


def _skipped(subject: GroupPair | PromptImages) -> Skipped:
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
