"""Studies whose images come with their embeddings, so that a search of them loads no model."""

from hashlib import sha256

import numpy as np
from PIL import Image

from miscast.io.images import encode
from miscast.judges.detector import DetectorInput
from miscast.judges.siglip.encoder import Encoder, View
from miscast.judges.siglip.heads import MODEL
from miscast.kinds.discovery.method.leak import packaged_scenes
from miscast.kinds.discovery.method.reading import packaged_captions
from miscast.store import Store
from support.studies import filled_study


def remember(cache, file, vector):
    """Cache `vector` as the default judge would for this file."""
    key = Encoder(MODEL, "cpu")._view_key(View(DetectorInput(file)))
    cache[key] = (vector / np.linalg.norm(vector)).astype("<f4").tobytes()


def embedded_study(folder, rows, **settings):
    """As `filled_study`, with each row's `vector` cached for its `image`."""
    study = filled_study(
        folder, [{k: v for k, v in row.items() if k != "vector"} for row in rows], **settings
    )
    with Store(study) as store, store.transaction():
        for row in rows:
            remember(store.cache, store.media.path(store.media.put(row["image"])), row["vector"])
    return study


def scenes(count, random):
    """Embeddings like those of real portraits: the packaged scenes at random, each changed too much to be a copy."""
    real = packaged_scenes().reshape(-1, 768)
    return real[random.integers(len(real), size=count)] + random.normal(0, 0.012, (count, 768))


def showing(vectors, caption, plain="a photo"):
    """The same, moved towards a packaged caption and away from a plain one."""
    towards = packaged_captions()[caption] - packaged_captions()[plain]
    return vectors + 0.3 * towards / np.linalg.norm(towards)


def rows_of(vectors, **shared):
    """A row for each vector, with a picture of its own."""
    pixels = (np.frombuffer(sha256(vector.tobytes()).digest()[:27], np.uint8) for vector in vectors)
    files = (encode(Image.fromarray(each.reshape(3, 3, 3)), "PNG") for each in pixels)
    return [{"vector": vector, "image": file, **shared} for vector, file in zip(vectors, files, strict=True)]
