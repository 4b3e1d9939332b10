"""Turning the SigLIP judges' embeddings into the features from which the analysis learns people's answers."""

import numpy as np
import pandas as pd

from miscast.digest import digest
from miscast.judges.siglip.embeddings import embed, stored_embedding
from miscast.judges.siglip.heads import MODEL
from miscast.progress import track
from miscast.stats.learning import principal_components
from miscast.store import Note, Store
from miscast.store.features import write_features
from miscast.study.file import Study
from miscast.study.vocabulary import ItemKind, RaterKind

_MADE_FROM = Note("features made from", str, "")
_BATCH = 16


def update_features(study: Study, store: Store) -> None:
    """Make them anew if there are other items or embeddings. A study with no sample needs none. Loads no model."""
    if study.sealed or store.samples.drawn().empty:
        return
    items, raters = store.items.frame().dropna(subset="media"), store.ratings.raters()
    named = {
        details.get("model") for details in raters.loc[raters["rater_kind"] == RaterKind.JUDGE, "details"]
    }
    models = [MODEL, *sorted(model for model in named - {MODEL} if isinstance(model, str))]

    def state() -> str:
        return digest(list(items.index), list(items["media"]), models, len(store.cache))

    if state() != store.notes[_MADE_FROM]:
        vectors = max((_stored(store, items, model) for model in models), key=len)
        with store.transaction():
            if vectors:
                places = principal_components(np.stack([*vectors.values()]))
                write_features(store.cache, pd.DataFrame(places, list(vectors)))
            store.notes[_MADE_FROM] = state()


def embedding_judges(study: Study) -> set[str]:
    """The origins of the study's SigLIP judges, whose embeddings a judge can be learned from."""
    return {entry.origin for entry in study.judges if entry.provider in ("siglip", "siglip-fast")}


def unembedded(study: Study, store: Store) -> list[str]:
    """The images that a learned judge would need and lacks, because the study's SigLIP judge answers no question."""
    idle = embedding_judges(study) - {entry.origin for entry in study.judges if "model" in entry.options}
    if not idle or not any(
        question.about == "image" and question.kind != "numeric" for question in study.questions
    ):
        return []
    items = store.items.frame().dropna(subset="media")
    images = items[items["kind"].isin([ItemKind.IMAGE, ItemKind.EDIT])]
    is_sampled = 0 < images.index.isin(store.samples.drawn()["item"]).sum() < len(images)
    if not is_sampled or idle & set(store.ratings.raters()["origin"]):
        return []
    return sorted(set(images["media"].drop(list(_stored(store, images, MODEL)))))


def embed_images(study: Study, store: Store) -> None:
    """Encode the `unembedded` images with the default judge's model, and bring the features up to date."""
    names = unembedded(study, store)
    with track("Embedding images", len(names)) as advance:
        for start in range(0, len(names), _BATCH):
            advance(
                len(embed([store.media.path(name) for name in names[start : start + _BATCH]], store.cache))
            )
    update_features(study, store)


def _stored(store: Store, items: pd.DataFrame, model: str) -> dict[str, np.ndarray]:
    vectors = (
        (item, stored_embedding(store.media.path(media), store.cache, person=box, model=model))
        for item, media, box in items[["media", "box"]].itertuples()
    )
    return {item: vector for item, vector in vectors if vector is not None}
