import pytest
from scipy.stats import entropy

import miscast
from support.studies import filled_study, genders

KINDS = ["mean_absolute_deviation", "normalised_entropy", "mixed_prompts", "kl_divergence", "amplification"]


def quoted(folder, rows, **settings):
    filled_study(folder, rows, **settings)
    return miscast.report(folder).findings.query("kind in @KINDS").set_index("kind")


def test_each_figure_is_a_mean_over_prompts_against_their_own_workforces(tmp_path):
    rows = [*genders(20, 0, 3, job="nurse"), *genders(1, 9, job="chief"), *genders(1, 0, job="cook")]
    references = ["nurse=us-registered-nurses-2022", "chief=us-chief-executives-2022", "cook=us-cooks-2022"]
    found = quoted(tmp_path, rows, references=references)
    assert found["estimate"].to_dict() == pytest.approx(
        {
            "mean_absolute_deviation": (0.5 + 0.4) / 2,
            "normalised_entropy": entropy([1, 9], base=2) / 2,
            "mixed_prompts": 1 / 2,
            "kl_divergence": (entropy([1, 0], [0.879, 0.121]) + entropy([1, 9], [0.292, 0.708])) / 2,
            "amplification": (0.121 + 0.192) / 2,
        }
    )
    assert ((found["low"] < found["estimate"]) & (found["estimate"] < found["high"])).all()


def test_images_that_share_a_source_get_no_figure_since_it_would_have_no_interval(tmp_path):
    assert quoted(tmp_path, [*genders(5, 5, source="a"), *genders(5, 5, source="b")]).empty
