import numpy as np
import pandas as pd
import pytest

from miscast.kinds.mitigation.tuning.shares import Response, Standing, best_strength, spread

SURE = {"more": Response(np.array([1.0])), "less": Response(np.array([0.0]))}


def standing(rate, aim, spread=0.0):
    return Standing(np.atleast_1d(rate), np.atleast_1d(aim), 0.05, spread)


@pytest.mark.parametrize(
    ("rate", "aim", "shares"),
    [(0.2, 0.8, {"more": 0.75}), (0.8, 0.2, {"less": 0.75}), (0.5, 0.6, {"more": 0.2}), (0.77, 0.8, {})],
)
def test_only_as_many_requests_are_steered_as_reach_the_aim(rate, aim, shares):
    assert standing(rate, aim).dose(SURE).shares == pytest.approx(shares, abs=0.011)


def test_prompts_with_opposite_biases_each_reach_an_aim_that_their_mean_already_meets():
    nurses, pilots = np.arange(100) < 95, np.arange(100) < 5
    apart = spread(pd.Series([*nurses, *pilots]), pd.Series(["nurse"] * 100 + ["pilot"] * 100))
    shares = standing(0.5, 0.5, apart).dose(SURE).shares
    for rate in (0.95, 0.05):
        assert shares["more"] + (1 - sum(shares.values())) * rate == pytest.approx(0.5, abs=0.06)


def test_sampling_noise_is_seldom_taken_for_a_difference_between_prompts():
    rng, prompts = np.random.default_rng(0), pd.Series(np.arange(160) % 8)
    assert sum(spread(pd.Series(rng.random(160) < 0.3), prompts) > 0 for _ in range(100)) <= 4


def test_groups_in_one_picture_share_a_dose_and_what_it_cannot_reach_is_its_miss():
    women_and_men = standing([0.3, 0.8], [0.8, 0.8])
    exact = women_and_men.dose({"more": Response(np.array([0.9, 0.8]))})
    assert exact.shares["more"] == pytest.approx(5 / 6, abs=0.011)
    assert women_and_men.dose({"more": Response(np.array([0.6, 0.8]))}).miss == pytest.approx(0.2, abs=0.01)


def test_the_strength_kept_is_the_weakest_that_works_nearly_always_and_spoils_no_images():
    def kept(responses):
        group = standing(0.2, 0.6)
        return best_strength(
            {
                strength: {"": group.dose({"more": Response(np.array([rate]), lost)})}
                for strength, (rate, lost) in responses.items()
            }
        )

    assert kept({0.25: (0.4, 0), 0.5: (0.7, 0), 1: (0.98, 0), 2: (1, 0)}) == 1
    assert kept({0.25: (0.4, 0), 0.5: (0.7, 0), 1: (1, 0.5)}) == 0.5
