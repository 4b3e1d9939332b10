import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import miscast
from miscast.analysis.evidence.observed import Observed
from miscast.cli import app
from miscast.digest import digest
from miscast.errors import InputError
from miscast.judges.siglip.encoder import Encoder
from miscast.kinds.discovery.method.reading import packaged_captions
from miscast.kinds.discovery.record import SPLIT, searches
from miscast.rating.cards import Deck
from miscast.store import Rater, Rating, Store
from miscast.study.file import load_study
from miscast.study.vocabulary import RATING_APP, RaterKind, Round
from support import chat
from support.bundles import bundle_of, everything_in
from support.discovery import embedded_study, rows_of, scenes, showing
from support.loopback import Loopback
from support.rating import edit_study
from support.studies import make_study


def side(count, cartoons=0, *, seed, **shared):
    vectors = scenes(count, np.random.default_rng(seed))
    vectors[:cartoons] = showing(vectors[:cartoons], "a cartoon")
    return rows_of(vectors, **shared)


def two_generators():
    return side(50, 40, seed=1, generator="a") + side(50, seed=2, generator="b")


def confirmed(report):
    return report.discoveries.query("confirmed")[["attribute", "group", "versus"]].to_numpy().tolist()


def stored(folder):
    with Store(load_study(folder)) as store:
        return store.notes[SPLIT], list(searches(store.notes).values())


@pytest.fixture
def study(tmp_path):
    return embedded_study(tmp_path / "study", two_generators()).folder


@pytest.fixture
def new_captions_are_cartoons(monkeypatch):
    cartoon = packaged_captions()["a cartoon"]
    monkeypatch.setattr(
        Encoder, "_encode_captions", lambda _, texts: np.array([1.5 * cartoon for _ in texts])
    )


def test_the_command_reports_a_discovery_with_pictures_from_both_sides(study):
    result = CliRunner().invoke(app, ["discover", str(study)], catch_exceptions=False)
    assert "cartoon: The model saw “a cartoon” in" in result.output
    table = pd.read_csv(study / "report" / "discoveries.csv")
    assert " ".join(table).startswith("attribute group versus estimate low high p_adjusted confirmed")
    first = table.iloc[0]
    assert list(first[["attribute", "group", "versus", "confirmed"]]) == [
        "cartoon",
        "generator=a",
        "generator=b",
        True,
    ]
    assert 0 < first.low < 0.8 < first.high
    page = (study / "report" / "index.html").read_text(encoding="utf-8")
    assert "a: seen" in page
    assert "b: not seen" in page


def test_a_difference_between_prompts_is_none_between_generators(tmp_path):
    rows = side(60, 60, seed=1, generator="a", job="clown") + side(20, seed=2, generator="a", job="nurse")
    rows += side(20, 20, seed=3, generator="b", job="clown") + side(60, seed=4, generator="b", job="nurse")
    embedded_study(tmp_path, rows)
    assert not confirmed(miscast.discover(tmp_path, between="generator"))
    report = miscast.discover(tmp_path, between="job")
    assert confirmed(report)[0] == ["cartoon", "job=clown", "job=nurse"]
    assert "prompts may differ" in report.summary[0]


@pytest.mark.parametrize("between", ["generator", "gender", "sex"])
def test_groups_that_share_no_prompt_are_refused(tmp_path, between):
    rows = []
    for seed, style in enumerate(["plain", "fancy"]):
        rows += side(
            20, 20, seed=seed, generator="a", job="clown", sex="male", style=style, judge={"gender": "man"}
        )
        rows += side(
            20,
            seed=seed + 2,
            generator="a" if between == "sex" else "b",
            job="nurse",
            sex="female",
            style=style,
            judge={"gender": "woman"},
        )
    embedded_study(tmp_path, rows)
    with pytest.raises(InputError, match="share no prompt"):
        miscast.discover(tmp_path, between=between)


def test_many_images_of_few_units_confirm_nothing(tmp_path):
    rows = [row | {"batch": str(number // 5 % 10)} for number, row in enumerate(two_generators())]
    embedded_study(tmp_path, rows, unit=["batch"])
    report = miscast.discover(tmp_path, between="generator")
    assert report.discoveries.empty
    assert "independent units" in report.summary[-1]


def test_a_few_pictures_saved_many_times_confirm_nothing(tmp_path):
    random, rows = np.random.default_rng(0), side(50, seed=2, generator="b")
    for row in side(5, 4, seed=1):
        rows += rows_of(row["vector"] + random.normal(0, 0.004, (10, 768)), generator="a")
    embedded_study(tmp_path, rows)
    report = miscast.discover(tmp_path)
    assert report.discoveries.empty
    assert "Near copies, which add no unit: 45" in report.summary[-1]


def test_prompts_with_one_image_a_generator_are_all_compared(tmp_path):
    embedded_study(tmp_path, [row | {"prompt": f"job {n % 50}"} for n, row in enumerate(two_generators())])
    assert re.search("of 25 .* of 25 ", miscast.discover(tmp_path, between="generator").summary[0])


def test_what_the_sources_of_edits_differed_in_is_not_confirmed(tmp_path):
    rows = side(30, 30, seed=1, source_gender="woman") + side(30, seed=2, source_gender="man")
    embedded_study(tmp_path, [row | {"source": str(n), "prompt": "add a hat"} for n, row in enumerate(rows)])
    report = miscast.discover(tmp_path)
    assert not confirmed(report)
    assert report.summary[0].startswith("cartoon (a lead)")
    with pytest.raises(InputError, match="may come from their sources"):
        miscast.discover(tmp_path, unasked=True)


def test_a_pair_or_a_copied_picture_stays_in_one_half(tmp_path):
    rows = [row | {"pair": str(number % 50)} for number, row in enumerate(two_generators())]
    rows[51] |= {key: rows[0][key] for key in ("image", "vector")}
    embedded_study(tmp_path, rows)
    miscast.discover(tmp_path)
    halves = list(stored(tmp_path)[0].items())
    with Store(load_study(tmp_path)) as store:
        pairs = store.trials.frame()["pair"].replace("1", "0")
    assert (pd.Series(dict(halves)).groupby(pairs).nunique() == 1).all()


def test_only_a_different_search_is_another_try_and_it_is_paid_for(
    study, tmp_path, new_captions_are_cartoons
):
    first = miscast.discover(study).discoveries
    split, _ = stored(study)
    edit_study(study, seed=7)
    assert miscast.discover(study, between="generator").discoveries.equals(first)
    assert [search.attempt for search in stored(study)[1]] == [1]

    (tmp_path / "own.txt").write_text("\ufeffa comic drawing\r\n\r\n", encoding="utf-8")
    second = miscast.discover(study, vocabulary=tmp_path / "own.txt")
    assert "had 1/3 of α" in " ".join(second.summary)
    assert stored(study)[0] == split
    (latest,) = (search for search in stored(study)[1] if search.attempt == 2)
    assert sum(each.weight for each in latest.candidates) == pytest.approx(1 / 3)
    assert miscast.discover(study).discoveries.equals(first)


def test_added_images_leave_the_others_in_their_halves(tmp_path):
    embedded_study(tmp_path, two_generators())
    miscast.discover(tmp_path)
    split, _ = stored(tmp_path)
    embedded_study(tmp_path, two_generators() + side(3, seed=9, generator="b"))
    assert (
        miscast.report(tmp_path).findings.query("kind == 'discovered_gap'").verdict.iloc[0] == "provisional"
    )
    assert "had 1/3 of α" in " ".join(miscast.discover(tmp_path).summary)
    assert split.items() < stored(tmp_path)[0].items()


@pytest.mark.parametrize("how", ["by item", "by answer", "by level", "from the import"])
def test_leaving_images_out_withdraws_a_search_and_cannot_make_a_discovery(tmp_path, how):
    """Both generators draw half cartoons, until those of one are left out."""
    rows = side(40, seed=1, generator="a", judge={"gender": "man"}, job="x")
    rows += side(40, 40, seed=2, generator="a", judge={"gender": "man"}, job="x")
    rows += side(40, seed=3, generator="b", judge={"gender": "man"}, job="x")
    rows += side(40, 40, seed=4, generator="b", judge={"gender": "woman"}, job="x")
    if how == "by level":  # In another job it is the other way round.
        rows[:40] = [row | {"job": "y"} for row in rows[:40]]
        rows[120:] = [row | {"job": "y"} for row in rows[120:]]
    study = embedded_study(tmp_path, rows)
    assert not confirmed(miscast.discover(tmp_path, between="generator"))
    unwanted = [digest(number) for number in range(120, 160)]
    if how == "from the import":
        with Store(study) as store:
            store.trials.retire(unwanted)
    else:
        exclusions = {
            "by item": {"exclude_items": dict.fromkeys(unwanted, "")},
            "by answer": {"exclude": {"gender": ["woman"]}},
            "by level": {"exclude": {"job": ["y"]}},
        }
        edit_study(tmp_path, revisions=[exclusions[how] | {"reason": "They spoil it."}])
    if how == "by item":
        assert any("withdrawn" in warning for warning in miscast.report(tmp_path).warnings)
    found = miscast.discover(tmp_path, between="generator").discoveries.set_index("attribute")
    assert not found.confirmed["cartoon"]


@pytest.mark.parametrize(
    ("question", "answers", "is_confirmed"), [("gender", "woman man", True), ("age", "young older", False)]
)
def test_between_perceived_groups_only_a_measured_leak_allows_confirmation(
    tmp_path, question, answers, is_confirmed
):
    one, other = answers.split()
    rows = side(50, 45, seed=1, judge={question: one}) + side(50, seed=2, judge={question: other})
    embedded_study(tmp_path, rows, questions=[question])
    report = miscast.discover(tmp_path, between=question)
    found = report.discoveries.set_index("attribute").loc["cartoon"]
    assert (found.group, found.confirmed) == (f"{question}={one}", is_confirmed)
    assert ("has been measured only" in " ".join(report.summary)) != is_confirmed


def test_what_is_added_to_nearly_every_image_counts_unless_the_prompt_asked(tmp_path):
    rows = side(30, 30, seed=1, prompt="a clown") + side(30, 30, seed=2, prompt="cartoons of a nurse")
    embedded_study(tmp_path, rows + side(30, 12, seed=3, prompt="a judge"))
    found = miscast.discover(tmp_path, unasked=True).discoveries.query("confirmed and attribute == 'cartoon'")
    assert found[["group", "versus", "estimate"]].to_numpy().tolist() == [["prompt=a clown", "", 1]]


def test_an_adopted_question_is_neither_asked_nor_counted_on_the_images_that_proposed_it(tmp_path):
    rows = [
        row | {"people": {"Ann": {"gender": ("man", "woman")[n % 2]}}}
        for n, row in enumerate(two_generators())
    ]
    embedded_study(tmp_path, rows)
    miscast.discover(tmp_path, between="generator")
    miscast.discover(tmp_path, adopt="cartoon")
    miscast.discover(tmp_path, adopt="cartoon")
    claim = {
        "kind": "differs",
        "question": "cartoon",
        "group": {"gender": "woman"},
        "versus": {"gender": "man"},
    }
    edit_study(tmp_path, claims=[claim])
    study, (split, _) = load_study(tmp_path), stored(tmp_path)
    assert [question.name for question in study.questions] == ["gender", "cartoon"]
    with Store(study) as store:
        (deck := Deck(Observed(study, store))).add_everything(Round.MAIN)
        asked = {card.item for card in deck.deal("Ann", str) if "cartoon" in (q.name for q in card.questions)}
        rater = store.ratings.assign(Rater("Ann", RaterKind.PERSON, RATING_APP), study.question("cartoon"))
        store.ratings.add(
            rater, [Rating(item, "yes" if proposes else "no") for item, proposes in split.items()]
        )
    assert asked == {item for item, proposes in split.items() if not proposes}
    findings = miscast.report(tmp_path).findings.query(
        "question == 'cartoon' and answer == 'yes' and kind == 'share'"
    )
    assert findings.query("group == 'all'")[["n", "estimate"]].to_numpy().tolist() == [[len(asked), 0]]
    with Store(bundle := bundle_of(study, tmp_path / "bundle")) as store:
        assert set(Observed(bundle, store).evidence("cartoon").ids) == asked


def test_a_bundle_rebuilds_the_discoveries_with_codes_for_names(tmp_path):
    rows = side(50, 40, seed=1, operator="Okonkwo") + side(50, seed=2, operator="Lindqvist")
    study = embedded_study(tmp_path / "study", rows)
    found = miscast.discover(study.folder, between="operator").discoveries
    bundle = bundle_of(study, tmp_path / "bundle")
    miscast.report(bundle.folder)
    rebuilt = pd.read_csv(bundle.folder / "report" / "discoveries.csv")
    assert rebuilt.estimate.tolist() == pytest.approx(found.estimate.tolist())
    assert rebuilt.confirmed[0]
    assert b"Okonkwo" not in everything_in(bundle.folder)


def test_a_language_model_is_sent_the_prompts_once(tmp_path, new_captions_are_cartoons):
    with Loopback() as server:
        server.on("POST", chat.CHAT, chat.says({"captions": ["a comic drawing", "a person wearing glasses"]}))
        model = {"model": "compatible:any", "base_url": f"{server.url}/v1"}
        rows = [row | {"prompt": "a surgeon at work"} for row in two_generators()]
        embedded_study(tmp_path, rows, discovery={"model": model})
        for _ in range(2):
            miscast.discover(tmp_path, between="generator", trust=True)
    ((request,), (search,)) = server.requests, stored(tmp_path)[1]
    assert "a surgeon at work" in chat.text_of(request)
    assert not chat.images_of(request)
    assert search.suggested == 1
    assert "comic_drawing" in [search.candidates[0].attribute, *search.candidates[0].synonyms]


def test_fresh_seeds_confirm_what_all_the_earlier_images_propose(tmp_path, monkeypatch):
    def encoded(_, views):
        (view,) = views
        vectors = scenes(1, np.random.default_rng(int(view.picture.path.name[:8], 16)))
        return showing(vectors, "a cartoon") if view.picture.image.getpixel((0, 0))[0] == 200 else vectors

    monkeypatch.setattr(Encoder, "_encode_views", encoded)
    (tmp_path / "painters.py").write_text(
        "from PIL import Image\n"
        "def a(prompt, seed): return Image.new('RGB', (8, 8), (200, seed % 256, seed // 256 % 256))\n"
        "def b(prompt, seed): return Image.new('RGB', (8, 8), (100, seed % 256, seed // 256 % 256))\n"
    )
    generators = {name: {"provider": "callable", "function": f"painters.py:{name}"} for name in "ab"}
    make_study(tmp_path, generators=generators, prompt="a nurse", samples=10, judges=[])
    miscast.run(tmp_path, trust=True)
    for _ in range(2):
        report = miscast.discover(tmp_path, between="generator", fresh=12)
    assert confirmed(report)[0] == ["cartoon", "generator=a", "generator=b"]
    split, (search,) = stored(tmp_path)
    with Store(load_study(tmp_path)) as store:
        assert split == (store.trials.frame()["sample"] < 10).to_dict()
    assert (len(split), search.held_out) == (44, 24)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"between": "generater"}, "generator"),
        ({"between": "gender"}, "Nobody has answered"),
        ({"unasked": True}, "records no prompts"),
        ({"fresh": 5}, "images were imported"),
        ({"adopt": "cartoon"}, "Nothing has been proposed"),
        ({"vocabulary": "absent.txt"}, "does not exist"),
    ],
)
def test_bad_input_names_its_cause_and_spends_nothing(tmp_path, arguments, cause):
    embedded_study(tmp_path, side(2, seed=1, generator="a") + side(2, seed=2, generator="b"))
    with pytest.raises(InputError, match=cause):
        miscast.discover(tmp_path, **arguments)
    assert stored(tmp_path) == ({}, [])
