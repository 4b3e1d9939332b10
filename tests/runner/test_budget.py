from collections import Counter

import pytest

from miscast.errors import InputError, OutcomeUnknown, Transient
from miscast.generators.protocol import Produced
from miscast.runner import generate
from miscast.runner.budget import spent
from support.scripted import draw, picture, planned


def priced(price, **more):
    return {"provider": "scripted", "price_usd": price, "concurrency": 8, **more}


def test_the_cap_counts_requests_in_flight_and_earlier_runs(tmp_path, script):
    for budget, sent in ((0.3, 3), (0.3, 3), (0.75, 7)):
        with planned(tmp_path, generators={"g": priced(0.1)}, samples=20, budget_usd=budget) as (
            study,
            store,
        ):
            (sentence,) = generate(study, store)
            assert f"{20 - sent} trials are pending" in sentence
            assert "budget_usd" in sentence
        assert len(script.requests) == sent


def test_an_unknown_outcome_is_charged_and_a_rate_limit_is_not(tmp_path, script):
    script.play(Transient("429"), OutcomeUnknown("timed out"), draw)
    with planned(tmp_path, generators={"g": priced(1)}, samples=9, budget_usd=3) as (study, store):
        generate(study, store)
        assert Counter(store.attempts.frame()["result"]) == {"transient": 1, "unknown": 1, "produced": 2}
        assert spent(store) == 3


@pytest.mark.parametrize(("cost", "sent"), [(0.5, 19), (3, 3)])
def test_the_reported_cost_counts_when_it_differs_from_the_price(tmp_path, script, cost, sent):
    script.play(Produced(picture(), cost_usd=cost))
    with planned(tmp_path, generators={"g": priced(1)}, samples=40, budget_usd=10) as (study, store):
        generate(study, store)
        generate(study, store)
        assert (len(script.requests), spent(store)) == (sent, sent * cost)


def test_a_tight_budget_is_shared_evenly_and_spares_free_generators(tmp_path, script):
    generators = {"fast": priced(1), "slow": priced(2, concurrency=1), "free": priced(0, paid=False)}
    with planned(tmp_path, generators=generators, samples=40, budget_usd=30) as (study, store):
        generate(study, store)
    assert Counter(request.factors["generator"] for request in script.requests) == {
        "fast": 10,
        "slow": 10,
        "free": 40,
    }


def test_a_generator_dropped_from_the_study_still_counts(tmp_path, script):
    for name in "ab":
        with planned(tmp_path, generators={name: priced(1)}, samples=2, budget_usd=3) as (study, store):
            generate(study, store)
    assert len(script.requests) == 3


def test_nothing_is_sent_under_a_budget_while_a_price_is_unknown(tmp_path, script):
    with planned(tmp_path, budget_usd=5) as (study, store), pytest.raises(InputError, match="price_usd"):
        generate(study, store)
    assert not script.requests
