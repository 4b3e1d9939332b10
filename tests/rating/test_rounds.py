import io

import pytest
from PIL import Image

import miscast
from miscast.analysis import analyse
from miscast.errors import InputError
from miscast.store import Store
from miscast.store.rating_notes import ROUNDS
from miscast.study.file import load_study
from support.rating import answer_to, edit_study, label_by_colour, swatch
from support.studies import filled_study


def claim(generator, **more):
    return {
        "kind": "differs",
        "question": "gender",
        "answer": "woman",
        "group": {"generator": generator},
        "versus": "parity",
        **more,
    }


def study_of(folder, *claims, size=60, **women):
    """Generators of `size` images, of which so many show a woman. The judge is right."""
    rows = [
        {"image": swatch(gender, (number + 1, 1)), "generator": name, "judge": {"gender": gender}}
        for name, count in women.items()
        for number, gender in enumerate(["woman"] * count + ["man"] * (size - count))
    ]
    return filled_study(folder, rows, claims=list(claims), target="images").folder


def rate_round(client, limit=None):
    """Answer the cards in hand by their colour, and return how many there were."""
    sheet = client.get("sheet").json()
    cards, answers = [card for card in sheet["cards"] if not card["answers"]][:limit], []
    for card in cards:
        if (response := client.get(f"media/{card['item']}")).is_success:
            is_red = Image.open(io.BytesIO(response.content)).getpixel((0, 0))[0] > 128
            answers.append(answer_to(sheet, card, "woman" if is_red else "man"))
    client.post("answers", json=answers)
    return len(cards)


def analysed(folder):
    with Store(study := load_study(folder)) as store:
        return analyse(study, store)


def sampled(folder):
    with Store(load_study(folder)) as store:
        return store.trials.factors().loc[store.samples.drawn()["item"], "generator"].value_counts().to_dict()


def test_later_rounds_go_to_the_open_claim_and_end_when_it_is_settled(tmp_path, serve):
    folder = study_of(tmp_path, claim("plain"), claim("close"), plain=0, close=22)
    (ann,) = serve(folder, "ann", until_settled=True)
    assert [rate_round(ann) for _ in range(4)] == [30, 15, 30, 0]
    assert "more" not in ann.get("sheet").json()
    assert sampled(folder) == {"close": 60, "plain": 15}
    results = analysed(folder)
    assert [ruling.verdict for ruling in results.rulings] == ["supported"] * 2
    assert "read in round 3, at α = 0.025" in " ".join(results.methods)
    edit_study(folder, claims=[claim("plain", margin=0.45), claim("close")])  # It is open again.
    assert [rate_round(ann) for _ in range(2)] == [45, 0]


def test_a_restart_neither_repeats_a_look_nor_skips_one(tmp_path, serve):
    folder = study_of(tmp_path, claim("a"), size=120, a=0)
    assert rate_round(*serve(folder, "ann", until_settled=True), limit=20) == 20
    with miscast.rate(folder, "ann", until_settled=True, port=0) as again:
        assert (again.rounds.round, again.rounds.waiting, again.rounds.settled) == (1, {"ann": 10}, {})
    assert rate_round(*serve(folder, "ann", until_settled=True)) == 10
    for _ in range(2):
        with miscast.rate(folder, "ann", until_settled=True, port=0) as over:
            assert (over.links, over.rounds.finished, over.rounds.round, over.rounds.open) == (
                {},
                True,
                1,
                [],
            )
    assert analysed(folder).rulings[0].findings[0].level == pytest.approx(1 - 0.05 / 4)


def test_the_rounds_spend_no_more_than_alpha_and_cannot_be_planned_anew(tmp_path, serve):
    folder = study_of(tmp_path, claim("a"), size=160, a=60)
    serve(folder, "ann", until_settled=True, sample=130)
    for size in (100, 150):
        with pytest.raises(InputError, match="were planned for"):
            serve(folder, "ann", until_settled=True, sample=size)
    with Store(load_study(folder)) as store:
        plan = store.notes[ROUNDS]
        assert plan.sizes == [33, 65, 130]
        assert sum(type(plan)(plan.sizes, dealt).alpha_share for dealt in range(3)) == 1
        serve(folder, "ann", sample=50)
        assert store.notes[ROUNDS].is_last


def test_a_round_waits_for_every_rater_but_not_for_a_damaged_image(tmp_path, serve):
    folder = study_of(tmp_path, claim("a"), a=22)
    ann, bo = serve(folder, "ann", "bo", until_settled=True)
    with Store(load_study(folder)) as store:
        store.media.path(store.items.frame().at[store.samples.drawn()["item"][0], "media"]).write_bytes(
            b"damaged"
        )
    assert [rate_round(ann), rate_round(ann), ann.get("sheet").json()["more"]] == [30, 1, True]
    assert [rate_round(bo), rate_round(ann)] == [30, 31]


def test_a_study_with_nothing_for_people_to_settle_is_refused(tmp_path):
    with pytest.raises(InputError, match="has none that people's ratings decide"):
        miscast.rate(study_of(tmp_path, size=4, a=2), "ann", until_settled=True)


def test_people_alone_are_told_to_rate_everything(tmp_path):
    rows = [{"image": swatch("man", (number + 1, 1))} for number in range(4)]
    with pytest.raises(InputError, match="have them rate everything"):
        miscast.rate(
            filled_study(tmp_path, rows, references=["parity"], judges=[]).folder, "ann", until_settled=True
        )


def test_comparisons_that_have_no_ruling_yet_keep_the_rounds_going(tmp_path):
    rows = [{"image": swatch("man", (number + 1, 1)), "job": f"job {number // 2}"} for number in range(64)]
    study = filled_study(tmp_path, rows, references=["parity"], by=["job"], judges=["siglip"])
    with miscast.rate(study.folder, "ann", until_settled=True, port=0) as invitations:
        assert invitations.rounds.open == ["The comparisons of groups that nobody has rated yet."]


def test_a_rater_who_is_ahead_gets_the_next_round_without_reloading(tmp_path, serve, tab):
    ann, bo = serve(study_of(tmp_path, claim("a"), a=24), "ann", "bo", until_settled=True)
    rate_round(ann)
    page = tab(str(ann.base_url))
    page.get_by_text("the last one of this round").wait_for()
    rate_round(bo)
    label_by_colour([page], 1)
    page.get_by_text("31 of 60 done").wait_for()
