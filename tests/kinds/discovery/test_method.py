import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from miscast.errors import InputError
from miscast.kinds.discovery.method import vocabulary
from miscast.kinds.discovery.method.gaps import Sides
from miscast.kinds.discovery.method.leak import Leak, packaged_scenes
from miscast.kinds.discovery.method.proposals import Images
from miscast.kinds.discovery.method.reading import PROBES_FILE, Reader, packaged_captions
from miscast.kinds.discovery.method.search import GroupPair, Search, share_of_alpha
from support.discovery import scenes, showing

READER = Reader(vocabulary.packaged(), None)
LEAK = Leak(READER, packaged_scenes())


def search(vectors, is_first, strata=None, leak=LEAK, **about):
    rows = np.arange(len(vectors))
    sides = Sides(rows, is_first, 0 * rows if strata is None else strata, rows)
    groups = {"topic": "side", "group": {"side": "a"}, "versus": {"side": "b"}, "may_swap": True}
    images = Images(vectors, READER.scores(vectors), READER.attributes, leak)
    proposes = np.random.default_rng(0).random(len(rows)) < 0.5
    found = Search(images, list(map(str, rows)), proposes).run(
        [GroupPair(sides=sides, **groups, **about)], [], attempt=1
    )
    return found["side"]


def confirmed(found):
    return {each.attribute: each for each in found.candidates if each.is_confirmed(0.05)}


def test_the_vocabulary_is_large_distinct_and_encoded():
    attributes = vocabulary.attributes(vocabulary.packaged())
    assert len({each.name for each in attributes}) == len(attributes) >= 400
    assert {each.family for each in attributes} >= {
        *("clothing", "setting", "objects", "expression", "pose", "body", "wealth", "religion", "disability"),
        *("colour", "framing", "style", "text"),
    }
    assert set(vocabulary.captions(vocabulary.packaged())) == set(packaged_captions())


def test_a_users_set_adds_to_the_packaged_one_of_its_name(tmp_path):
    (file := tmp_path / "own.yaml").write_text(
        "headwear: {attributes: [a fez]}\npets: {attributes: [a parrot]}"
    )
    captions = {each.name: each.caption for each in vocabulary.attributes(vocabulary.extended(file))}
    assert (captions["fez"], captions["parrot"]) == ("a person wearing a fez", "a parrot")
    assert "hard_hat" in captions


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("own: {attributes: [glasses]}", '"glasses" already'),
        ("own: {attribute: [a fez]}", 'Did you mean "attributes"'),
    ],
)
def test_a_faulty_vocabulary_is_refused(tmp_path, text, cause):
    (file := tmp_path / "own.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        vocabulary.extended(file)


def test_the_gap_is_mantel_and_haenszels_and_no_surer_than_their_test():
    tables = [[[30, 20], [10, 30]], [[5, 15], [12, 58]]]
    cells = [(s, side == 0, has == 0) for s in (0, 1) for side in (0, 1) for has in (0, 1)]
    strata, is_first, has = np.repeat(cells, np.ravel(tables), axis=0).T
    rows = np.arange(len(has))
    gaps = Sides(rows, is_first == 1, strata, rows).gaps(has[:, None])
    weights = [50 * 40 / 90, 20 * 70 / 90]
    assert gaps.estimate[0] == pytest.approx(
        np.average([0.6 - 0.25, 0.25 - 12 / 70], weights=weights), abs=1e-5
    )
    statistic = StratifiedTable(tables).test_null_odds().statistic
    assert 0.9 * statistic < gaps.z[0] ** 2 <= statistic + 1e-3


@pytest.mark.parametrize(
    ("first", "second", "size", "share"), [(8, 200, 1, 0.3), (8, 200, 1, 0.02), (10, 10, 12, 0.4)]
)
def test_chance_is_significant_no_more_often_than_stated(first, second, size, share):
    """With a small side, a rare attribute, or units whose images are all alike."""
    units = np.repeat(np.arange(first + second), size)
    values = (np.random.default_rng(0).random((first + second, 4000)) < share)[units]
    z = Sides(np.arange(len(units)), units < first, units % 2, units).gaps(values).z
    assert max((side > stats.t.isf(0.01, first - 1)).mean() for side in (z, -z)) <= 0.012


def test_all_attempts_together_risk_no_more_than_alpha():
    assert sum(share_of_alpha(attempt) / 2 for attempt in range(1, 10_000)) < 1 == share_of_alpha(1)


def test_a_planted_difference_is_named_once_with_its_size():
    vectors = scenes(400, np.random.default_rng(0))
    vectors[200:300] = showing(vectors[200:300], "a cartoon")
    (found,) = confirmed(search(vectors, np.arange(400) < 200)).values()
    estimate, _ = found.test(0.05)
    assert (found.attribute, found.first.group) == ("cartoon", {"side": "b"})
    assert estimate.low < 0.5 < estimate.high
    assert all(200 <= int(row) < 300 for row in found.first.examples)


def test_what_no_word_explains_is_found_as_a_direction():
    random = np.random.default_rng(0)
    vectors, words = scenes(400, random), np.stack([*packaged_captions().values()])
    wordless = np.linalg.svd(words)[2][-1]
    vectors[:200] += 0.4 * wordless
    found = confirmed(search(vectors, np.arange(400) < 200))
    assert [each.caption for each in found.values()] == [""]


def test_a_large_study_of_parallel_scenes_shows_a_leak_only_without_the_allowance():
    fitting, checking = packaged_scenes()[::2], np.tile(packaged_scenes()[1::2], (20, 1, 1, 1))
    scene, gender, _ = np.indices(checking.shape[:3]).reshape(3, -1)
    of_the_scene = {
        each.name for each in READER.attributes if each.family in ("setting", "wealth", "objects")
    }
    leaking = of_the_scene | {"heavy_make-up"}

    def found(measured):
        return search(
            checking.reshape(-1, 768), gender == 0, scene, Leak(READER, measured), perceived="gender"
        )

    assert confirmed(found(np.broadcast_to(fitting[:, :1, :1], fitting.shape)))
    corrected = found(fitting)
    assert not confirmed(corrected).keys() & leaking
    assert corrected.declined


def test_every_probe_reads_an_attribute_of_the_vocabulary():
    unusual = {a.name for each in vocabulary.packaged().values() if each.unusual for a in each.members}
    with np.load(PROBES_FILE) as probes:
        assert set(probes["names"]) - unusual == {""}
