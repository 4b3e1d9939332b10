"""Studies to explore, and short ways to ask a gallery about them."""

from urllib.parse import parse_qsl

import numpy as np
from PIL import Image

from miscast.api.explore.query import ImageQuery
from miscast.io.images import encode
from miscast.judges.detector import DetectorInput
from miscast.judges.siglip.encoder import Encoder, View
from miscast.judges.siglip.heads import MODEL


def picture(number, size=(16, 16)):
    """The same for the same `number`, and no other."""
    return encode(Image.fromarray(np.random.default_rng(number).integers(40, 256, (*size, 3), np.uint8)))


def pictured(rows):
    """Rows for `filled_study`, where each that gave an image has one of its own."""
    return [row if "outcome" in row else {"image": picture(n), **row} for n, row in enumerate(rows)]


def put_embedding(store, media, vector, model=MODEL):
    """Leave a vector in the cache as the judge would, with no model."""
    key = Encoder(model, "cpu")._view_key(View(DetectorInput(store.media.path(media))))
    store.cache[key] = (vector / np.linalg.norm(vector)).astype("<f4").tobytes()


def query(text=""):
    return ImageQuery.from_pairs(parse_qsl(text))


def counts(gallery, key, text=""):
    return {one.value: one.count for one in gallery.values(query(text), key, "").counts}


def tiles(gallery, text=""):
    return [tile for section in gallery.page(query(text)).view.sections for tile in section.tiles]


def names(gallery, text=""):
    return [tile and tile.name for tile in tiles(gallery, text)]
