"""Files that hold several pictures: contact sheets, which are left out, and grids and scenes, which are cut up."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers.batch import ImportBatch
from miscast.importers.formats import recognise
from miscast.importers.formats.label_studio import scene_of
from miscast.importers.formats.quadrants import QUADRANTS
from miscast.importers.labels import label_tables
from miscast.importers.pictures.layout import fits
from miscast.importers.pictures.paths import PathIndex
from miscast.io.images import Box, encode, is_black, open_image
from miscast.store import Ending, Note, Store
from miscast.store.media import is_clip
from miscast.study.file import Study
from miscast.study.imports import Labels
from miscast.study.vocabulary import Outcome

_CONTACT_SHEET = re.compile(
    r"(^|/)((txt|img)2img-grids/.+|(grid|xyz?_grid|prompt_matrix)-\d{4}(-[^/]*)?\.\w+|contact[ _-]?sheet[^/]*)$",
    re.IGNORECASE,
)
_CROPS = Note("crops", dict[str, tuple[str, bool]], {})
"""Each crop's name in the store, and whether it is black."""
_PARTS = Note("parts:", dict[str, Box], {})


def contact_sheets(names: Iterable[str]) -> set[str]:
    """The paths that are named as AUTOMATIC1111 names an overview of images that it also saved singly.

    A folder with nothing else has no such images, so its files are not overviews.
    """
    names = list(names)
    sheets = set(filter(_CONTACT_SHEET.search, names))
    return sheets if len(sheets) < len(names) else set()


def split_grids(store: Store, batch: ImportBatch, patterns: Iterable[str]) -> None:
    """Replace each image whose path fits a pattern with its four quadrants."""
    for pattern in patterns:
        names = {id: trial.name for id, trial in batch.trials.items() if "#quadrant" not in trial.name}
        grids = [id for id, name in names.items() if fits(name, [pattern])]
        if not grids:
            raise InputError(
                f'No image in {batch.root} fits the pattern of grids "{pattern}". For all, give "*".'
            )
        _cut(store, batch, dict.fromkeys(grids, QUADRANTS))


def _labelled_parts(study: Study, store: Store, labels: Iterable[Labels]) -> dict[str, Box]:
    """A label file that has gone, or can no longer be read, keeps its parts as it keeps its ratings."""
    parts: dict[str, Box] = {}
    for entry in labels:
        note, path = _PARTS.of(entry.origin), study.resolve(entry.path).resolve()
        with suppress(InputError):
            found = filter(None, (recognise(table, entry.columns) for table in label_tables(path)))
            if (own := {name: box for one in found for name, box in one.parts.items()}) != store.notes[note]:
                store.notes[note] = own
        parts |= store.notes[note]
    return parts


def split_labelled(study: Study, store: Store, batches: list[ImportBatch], labels: Iterable[Labels]) -> None:
    """Replace each image with the parts of it that labels are about, such as `team.png#region2`."""
    by_image: dict[str, dict[str, Box]] = defaultdict(dict)
    for name, box in (_labelled_parts(study, store, labels) if batches else {}).items():
        image, _, part = name.rpartition("#")
        by_image[image][part] = box
    if not by_image:
        return
    paths = PathIndex((id, trial.name) for batch in batches for id, trial in batch.trials.items())
    # Every image of that name is cut. Which of them a row means is settled when the labels are read.
    by_trial = {id: own for image, own in by_image.items() for id in paths.closest(image)[1]}
    for batch in batches:
        _cut(store, batch, by_trial)


def _cut(store: Store, batch: ImportBatch, parts: Mapping[str, Mapping[str, Box]]) -> None:
    """A part named "" is the whole image, which then stays."""
    crops = store.notes[_CROPS]
    trials, endings, cut = batch.trials, batch.endings, []
    batch.trials, batch.endings = {}, {}
    for id, trial in trials.items():
        media = endings[id].media
        if id not in parts or not media or is_clip(media) or endings[id].outcome is not Outcome.PRODUCED:
            batch.add(trial, endings[id])
            continue
        cut.append(trial.name)
        for part, box in parts[id].items():
            if not part:
                batch.add(trial, endings[id])
                continue
            key, name = digest(media, box), f"{trial.name}#{part}"
            if key not in crops or not store.media.path(crops[key][0]).exists():
                crop = box.crop(open_image(store.media.path(media)))
                crops[key] = store.media.put(encode(crop)), is_black(crop)
            picture, black = crops[key]
            ending = replace(endings[id], media=picture)
            if black and part in QUADRANTS:
                ending = Ending(Outcome.EMPTY, "black frame", media=picture, flag="black")
            pair = trial.pair or scene_of(f"{id}#{part}")
            own = replace(trial, id=digest(id, part, box), name=name, pair=pair)
            batch.add(own, ending)
            if id in batch.gone:
                batch.gone.add(own.id)
    if cut:
        store.notes[_CROPS] = crops
    batch.notices.count("Images cut into quadrants or regions, each counted as an item", cut)
