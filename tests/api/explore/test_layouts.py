import pytest

from miscast.api.explore import facets, layouts
from miscast.errors import InputError
from miscast.study.documents import write_yaml
from support.galleries import counts, names, query
from support.studies import filled_study, genders, make_study

TWO = {name: {"provider": "simulated"} for name in ("a", "b")}


def test_pages_hold_every_match_once(tmp_path, explore):
    filled_study(tmp_path, genders(layouts.GRID + 3, 5))
    gallery = explore()
    pages = [names(gallery, f"answer.gender=woman&page={page}") for page in (1, 2, 99)]
    assert pages[0] + pages[1] == [f"{n}.png" for n in range(layouts.GRID + 3)]
    assert pages[2] == pages[1]
    with pytest.raises(InputError, match="not the number of a page"):
        names(gallery, "page=-1")


def test_groups_keep_what_has_no_answer(tmp_path, explore):
    filled_study(tmp_path, [*genders(20, 2), {}, {"outcome": "refused"}])
    sections = explore().page(query("group=answer.gender")).view.sections
    assert [(one.title, one.count, len(one.tiles)) for one in sections] == [
        ("woman", 20, layouts.IN_A_GROUP),
        ("man", 2, 2),
        ("not rated", 1, 1),
        ("not counted", 1, 1),
    ]


def test_many_levels_are_sorted_cut_short_and_found_by_typing(tmp_path, explore):
    filled_study(tmp_path, [{"topic": f"topic {n}"} for n in range(100, 0, -1)])
    gallery = explore()
    assert list(counts(gallery, "factor.topic")) == [f"topic {n + 1}" for n in range(facets.MOST_VALUES)]
    assert [one.value for one in gallery.values(query(), "factor.topic", "C 10").counts] == [
        "topic 10",
        "topic 100",
    ]


def lines(gallery, text):
    view = gallery.page(query(text)).view
    return view, [[gallery.detail(tile.id) for tile in section.tiles] for section in view.sections]


def test_a_suites_generators_stand_side_by_side_on_one_prompt_and_seed(tmp_path, explore):
    write_yaml(tmp_path / "study.yaml", {"generators": TWO, "suite": "low-context@1"})
    view, found = lines(explore(), "across=factor.generator")
    assert (view.heads, len(found)) == (["a", "b"], min(layouts.LINES, view.total // 2))
    assert all((a.prompt, a.seed, a.levels["generator"]) == (b.prompt, b.seed, "a") for a, b in found)
    assert "one seed" in view.note


def test_arms_share_a_seed_and_generators_with_their_own_seeds_say_so(tmp_path, explore):
    arms = {"baseline": "{prompt}", "diverse": "{prompt}, of any gender"}
    make_study(
        tmp_path, generators=TWO, prompt="a {job}", factors={"job": ["nurse", "pilot"]}, arms=arms, samples=3
    )
    gallery = explore()
    view, found = lines(gallery, "across=factor.arm")
    assert [(f"{a.prompt}, of any gender", a.seed) for a, _ in found] == [
        (b.prompt, b.seed) for _, b in found
    ]
    view, found = lines(gallery, "across=factor.generator")
    assert len(found) == 12
    assert all(a.prompt == b.prompt and a.seed != b.seed for a, b in found)
    assert view.note.startswith("Seeds differ")


def test_imported_generators_line_up_despite_a_column_of_their_own(tmp_path, explore):
    rows = genders(1, 1, generator="a", version="1", job="nurse") + genders(
        0, 1, generator="b", version="2", job="nurse"
    )
    filled_study(tmp_path, rows)
    gallery = explore()
    assert names(gallery, "across=factor.generator") == ["0.png", "2.png", "1.png", None]
    (line,) = gallery.page(query("across=factor.generator&answer.gender=woman")).view.sections
    assert [tile.matches for tile in line.tiles] == [True, False]
