import numpy as np

import miscast
from miscast.api.guided.discoveries import discoveries
from miscast.digest import content_hash
from support.discovery import embedded_study, rows_of, scenes, showing


def test_the_app_is_given_the_pictures_of_each_side_and_which_side_has_the_attribute(tmp_path):
    random = np.random.default_rng(0)
    rows = {"a": scenes(40, random), "b": showing(scenes(40, random), "a cartoon")}
    rows = {name: rows_of(vectors, generator=name) for name, vectors in rows.items()}
    study = embedded_study(tmp_path, [*rows["a"], *rows["b"]]).folder
    assert discoveries(study) == []
    miscast.discover(study)
    found = discoveries(study)[0]
    assert (found.name, found.is_asked) == ("cartoon", False)
    assert {side.group: side.has_it for side in found.sides} == {"a": False, "b": True}
    for side in found.sides:
        own = {f"{content_hash(row['image'])}.png" for row in rows[side.group]}
        assert len(own.intersection(side.pictures.values())) == 6
