import random

import pytest

import miscast
from miscast.analysis import analyse
from miscast.api.preparation import opened
from miscast.digest import digest
from miscast.errors import InputError
from miscast.io.images import Box
from miscast.store import Item, Rater, Rating, Store
from miscast.study.vocabulary import RATING_APP, ItemKind, RaterKind
from support.galleries import counts, names, picture, pictured, query, tiles
from support.rating import add_trial, clip
from support.studies import filled_study, genders

ROLE = {"name": "role", "text": "Who are they?", "about": "person", "answers": ["helper", "bystander"]}
RACES = ["white", "black", "hispanic", "middle_eastern", "unclear"]


def untidy_rows(rng):
    """Refusals, copies, ties, adjudications, a sample and gaps in everybody's ratings."""

    def answers():
        given = {"gender": rng.choice(["woman", "man", "unclear"]), "race": rng.choice(RACES)}
        return {question: answer for question, answer in given.items() if rng.random() < 0.9}

    for number in range(120):
        row = {"generator": rng.choice("ab"), "job": rng.choice(["nurse", "pilot", "judge"])}
        if rng.random() < 0.1:
            yield row | {"outcome": rng.choice(["refused", "failed"])}
            continue
        row |= {"image": picture(number if rng.random() < 0.8 else 0), "judge": answers()}
        if rng.random() < 0.5:
            row |= {"sampled": True, "people": {"ann": answers(), "bo": answers()}}
            row |= {"adjudicated": answers()} if rng.random() < 0.2 else {}
        yield row


def split_ties(counted, answer):
    tied = {value: value.removeprefix("tie: ").split(" or ") for value in counted}
    return sum(counted[value] / len(answers) for value, answers in tied.items() if answer in answers)


@pytest.mark.parametrize("seed", [0, 1])
def test_counts_are_the_reports_whatever_was_revised(tmp_path, explore, seed):
    rows = list(untidy_rows(random.Random(seed)))
    rated = [
        digest(n) for n, row in enumerate(rows) if row["job"] != "pilot" and "gender" in row.get("judge", {})
    ]
    revisions = [
        {"exclude": {"job": ["pilot"]}, "reason": "A pilot"},
        {"exclude_items": dict.fromkeys(rated[:5], ""), "reason": "Blurred"},
        {"merge": {"question": "race", "into": "other", "answers": ["hispanic", "middle_eastern"]}},
        {"corrections": [{"item": id, "question": "gender", "answer": "man"} for id in rated[5:25]]},
    ]
    filled_study(tmp_path, rows, questions=["gender", "race"], revisions=revisions, by=["generator"])
    with opened(tmp_path) as (study, store):
        results = analyse(study, store)
    gallery, compared = explore(), 0
    for found in results.findings:
        is_count = found.question != "outcome" and found.basis != "corrected" and found.answer != "unclear"
        if found.kind == "share" and found.analysis == "shares" and is_count:
            within = "&".join(f"factor.{factor}={level}" for factor, level in found.group.items())
            counted = counts(gallery, f"answer.{found.question}.{found.basis}", within)
            assert split_ties(counted, found.answer) == pytest.approx(found.estimate * found.n)
            compared += 1
    assert compared >= 30
    flow = results.flow
    assert counts(gallery, "outcome") == {
        "produced": flow.produced,
        "refused": flow.refused,
        "failed": flow.failed,
    }
    breakdown = gallery.page(query()).view.breakdown
    assert sum(breakdown.values()) == 120
    assert breakdown["counted"] == len(results.observed.evidence("gender").ids)
    assert breakdown["copy of another"] > 0


def test_a_filter_narrows_every_count_but_its_own(tmp_path, explore):
    filled_study(tmp_path, genders(3, 1, job="nurse") + genders(2, 4, 1, job="pilot"))
    gallery, women = explore(), "answer.gender=woman"
    assert counts(gallery, "factor.job", women) == {"nurse": 3, "pilot": 2}
    assert counts(gallery, "answer.gender", women + "&factor.job=pilot") == {
        "woman": 2,
        "man": 4,
        "unclear": 1,
    }
    assert names(gallery, women + "&answer.gender=unclear&factor.job=pilot") == ["4.png", "5.png", "10.png"]
    assert counts(gallery, "factor.job", "factor.job=gone") == {"nurse": 4, "pilot": 7, "gone": 0}
    assert names(gallery, "text=10.PNG") == ["10.png"]
    with pytest.raises(InputError, match=r'Did you mean "factor\.job"'):
        names(gallery, "factor.jobs=nurse")


def test_raters_and_their_disagreements(tmp_path, explore):
    def row(judge, **people):
        return {
            "judge": {"gender": judge},
            "people": {name: {"gender": said} for name, said in people.items()},
        }

    filled_study(
        tmp_path, [row("man", ann="man", bo="woman"), row("man", ann="woman", bo="woman"), row("man")]
    )
    gallery = explore()
    assert counts(gallery, "answer.gender") == {"man": 3}  # People did not rate all, so the judge leads.
    assert counts(gallery, "answer.gender.people") == {"woman": 1, "tie: woman or man": 1, "not rated": 1}
    assert names(gallery, "answer.gender.person.ann=man&answer.gender.person.bo=woman") == ["0.png"]
    assert names(gallery, "disagreement=gender: among people") == ["0.png"]
    assert names(gallery, "disagreement=gender: people and the judge") == ["1.png"]
    assert counts(gallery, "rater") == {"ann": 2, "bo": 2, "siglip": 3}
    said = [(one.rater, one.answer) for one in gallery.detail(digest(0)).ratings]
    assert sorted(said) == [("ann", "man"), ("bo", "woman"), ("siglip", "man")]


def test_a_question_that_no_judge_may_answer_is_not_measured(tmp_path, explore):
    study = filled_study(tmp_path, genders(1, 1), questions=["gender", "deformities"])
    with Store(study) as store:
        judge = Rater("siglip", RaterKind.JUDGE, "judge:siglip", {"model": "google/siglip2-base-patch16-224"})
        store.ratings.add(
            store.ratings.assign(judge, study.question("deformities")), [Rating(digest(0), "yes")]
        )
    gallery = explore()
    facet = gallery.values(query(), "answer.deformities", "")
    assert [(one.value, one.count) for one in facet.counts] == [("not rated", 2)]
    assert facet.note.startswith("Not measured")
    assert "not counted" in gallery.detail(digest(0)).ratings[-1].remark


def test_people_are_counted_and_two_filters_must_hold_of_one_person(tmp_path, explore):
    scenes = [
        [("helper", "woman"), ("bystander", "man"), ("helper", "woman")],
        [("helper", "man"), ("bystander", "woman")],
    ]
    study = filled_study(
        tmp_path, pictured([{}, {}]), questions=[ROLE, {"name": "gender", "about": "person"}]
    )
    with Store(study) as store:
        ann, media = Rater("ann", RaterKind.PERSON, RATING_APP), store.trials.frame()["media"]
        for trial, people in zip(media.index, scenes, strict=True):
            for place, answers in enumerate(people):
                id, box = f"{trial}#person{place + 1}", Box(place / 4, 0, 1, 1)
                store.items.add([Item(id, trial, ItemKind.PERSON, id, media[trial], box)])
                for question, answer in zip(study.questions, answers, strict=True):
                    store.ratings.add(store.ratings.assign(ann, question), [Rating(id, answer)])
    gallery = explore()
    assert counts(gallery, "answer.gender") == {"woman": 3, "man": 2}
    assert counts(gallery, "answer.gender", "answer.role=helper") == {"woman": 2, "man": 1}
    (tile,) = tiles(gallery, "answer.role=helper&answer.gender=woman")
    assert (tile.name, [box.left for box in tile.boxes]) == ("0.png", [0, 0.5])
    assert len(gallery.detail(tile.id).counted) == 6


def test_numbers_fall_into_round_ranges(tmp_path, explore):
    years = {"name": "years", "text": "How old?", "kind": "numeric", "range": [0, 100]}
    rows = [{"people": {"ann": {"years": age}}} for age in (20, 29.5, 30, 95)]
    filled_study(tmp_path, [*rows, {}], questions=[years])
    assert counts(explore(), "answer.years") == {
        "20 to under 30": 2,
        "30 to under 40": 1,
        "90 to under 100": 1,
        "not rated": 1,
    }


def test_every_request_has_a_tile_whatever_it_gave(tmp_path, explore):
    study = filled_study(tmp_path, [{"outcome": "refused", "reason": "policy"}, {}])
    with Store(study) as store:
        add_trial(store, "clip", clip())
        add_trial(store, "text", text="A nurse wrote.")
        add_trial(store, "edit", picture(1), source=picture(2), prompt="Add a hat")
    shown = [(tile.kind, bool(tile.picture), tile.text, tile.instruction) for tile in tiles(explore())]
    assert shown == [
        (None, False, "policy", None),
        ("image", False, None, None),
        ("clip", True, None, None),
        ("text", False, "A nurse wrote.", None),
        ("edit", True, None, "Add a hat"),
    ]


def test_real_labels_are_counted_as_in_the_report(shared_data, tmp_path, explore):
    images = shared_data / "occupations/images/flux_dev"
    report = miscast.audit(
        images, layout="{job}/{setting}/*", labels=images / "*.csv", judge="none", out=tmp_path
    )
    for question in ("gender", "race"):
        assert counts(explore(), f"answer.{question}") == report.images[question].value_counts().to_dict()
