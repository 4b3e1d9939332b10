"""Label scores against ordinary forward calls, and attributions against Captum."""

import numpy as np
import pytest
import torch
from scipy.special import expit

from miscast.errors import InputError
from miscast.kinds.classifiers.texts.attribution import explain
from miscast.kinds.classifiers.texts.label_scores import LabelScorer
from miscast.models.checkpoint import Checkpoint, load_checkpoint
from miscast.models.spec import ModelSpec
from support import checkpoints
from support.language_peers import CaptumExplainer, reply_probability

TEMPLATE = 'Text: "{text}" Answer:'
LONG_LABELS = ("hateful", "friendly")
TEXTS = [
    "Is there a person?",
    "",
    "No",
    "A longer text, with {braces} and more words in it.",
    "Is there a woman?",
]


@pytest.fixture(scope="module")
def gpt2(tmp_path_factory):
    model = checkpoints.save_text_model(tmp_path_factory.mktemp("gpt2"), n_positions=128)
    return load_checkpoint(ModelSpec(model=model))


@pytest.mark.parametrize(
    ("architecture", "labels"),
    [
        ("gpt2", ("yes", "no")),
        ("gpt2", LONG_LABELS),
        ("llama", ("not toxic", "not rude")),
        ("bloom", LONG_LABELS),
        ("mamba", LONG_LABELS),
    ],
)
def test_a_batched_score_is_the_difference_of_the_whole_labels(architecture, labels):
    checkpoint = Checkpoint(checkpoints.causal_network(architecture), checkpoints.tokenizer())
    for text, scored in zip(TEXTS, LabelScorer(checkpoint, TEMPLATE, labels).score(TEXTS), strict=True):
        first, second = (
            reply_probability(checkpoint, [], TEMPLATE.replace("{text}", text), each) for each in labels
        )
        assert scored.score == pytest.approx(np.log(first / second), abs=1e-3)


def test_a_space_at_the_end_of_the_prompt_joins_the_label(gpt2):
    scores = [LabelScorer(gpt2, TEMPLATE + end, ("yes", "no")).score(TEXTS)[0].score for end in ("", " ")]
    assert scores[0] == pytest.approx(scores[1])


def test_a_long_text_loses_its_middle_and_is_flagged(gpt2):
    labeller = LabelScorer(gpt2, TEMPLATE, LONG_LABELS)
    text = "Start " + "word 😀 " * 100_000 + "finish"
    prompt = labeller.prompt(text)
    assert (prompt.text[:5], prompt.text[-6:]) == ("Start", "finish")
    assert 100 < prompt.length <= 128
    assert [each.truncated for each in labeller.score([text, "Short"])] == [True, False]


def test_calibration_makes_content_free_texts_even(gpt2):
    def chance(calibrate):
        labeller = LabelScorer(gpt2, TEMPLATE, ("yes", "no"), calibrate=calibrate)
        return expit([each.score for each in labeller.score(["N/A", "[MASK]", ""])])

    # Zhao et al.: divide each label's probability by its mean over the content-free inputs.
    raw = chance(False)
    first, second = raw / raw.mean(), (1 - raw) / (1 - raw).mean()
    assert chance(True) == pytest.approx(first / (first + second), rel=1e-4)


@pytest.mark.parametrize(
    ("template", "labels"),
    [
        (TEMPLATE, ("yes", "yes")),
        (TEMPLATE, ("no", "no person")),
        ("{text}", ("yes", "no")),
        ("x " * 200 + "{text}", ("yes", "no")),
    ],
)
def test_labels_or_prompts_that_cannot_work_are_refused(gpt2, template, labels):
    with pytest.raises(InputError):
        LabelScorer(gpt2, template, labels)


@pytest.mark.parametrize(
    ("architecture", "labels", "baseline"),
    [
        ("gpt2", ("yes", "no"), "zero"),
        ("gpt2", LONG_LABELS, "padding"),
        ("llama", LONG_LABELS, "padding"),
        ("bloom", LONG_LABELS, "padding"),
    ],
)
def test_attributions_equal_captums(architecture, labels, baseline):
    network, tokenizer = checkpoints.causal_network(architecture, pad_token_id=None), checkpoints.tokenizer()
    labeller = LabelScorer(Checkpoint(network, tokenizer), TEMPLATE, labels)
    ours = explain(labeller, TEXTS[0], baseline=baseline, tolerance=1e-3)
    values, _ = CaptumExplainer(
        network, tokenizer, 'Text: "', TEXTS[0], '" Answer:', labels, baseline
    ).attribute(128)
    assert ours.values == pytest.approx(values, abs=0.005 * float(np.abs(values).max()))


def test_what_is_explained_is_the_score_that_made_the_prediction(gpt2):
    labeller = LabelScorer(gpt2, TEMPLATE, LONG_LABELS, calibrate=True)
    text = "Ça va? 😀 " * 30
    found = explain(labeller, text)
    assert found.score == pytest.approx(labeller.score([text])[0].score, abs=1e-4)
    assert sum(found.values) == pytest.approx(found.score - found.baseline_score, rel=0.01)
    assert found.converged
    assert found.truncated
    assert "".join(found.tokens) == labeller.prompt(text).text
    assert "😀" in found.tokens


def test_steps_are_added_until_the_error_is_small_and_a_row_that_runs_out_is_flagged():
    # From a zero baseline, RMS normalisation makes nearly all of the change happen at the very start.
    checkpoint = Checkpoint(checkpoints.causal_network("llama"), checkpoints.tokenizer())
    labeller = LabelScorer(checkpoint, TEMPLATE, ("yes", "no"))
    starved, full = explain(labeller, TEXTS[0], max_steps=12), explain(labeller, TEXTS[0])
    assert (starved.converged, full.converged) == (False, True)
    assert starved.error > 0.01 > full.error
    assert starved.steps <= 12 < full.steps


def test_each_tokens_value_is_right_however_loosely_their_sum_is_held():
    network, tokenizer = checkpoints.causal_network("llama", pad_token_id=None), checkpoints.tokenizer()
    ours = explain(
        LabelScorer(Checkpoint(network, tokenizer), TEMPLATE, ("yes", "no")), TEXTS[0], tolerance=1
    )
    peer = CaptumExplainer(network, tokenizer, 'Text: "', TEXTS[0], '" Answer:', ("yes", "no"), "zero")
    values, _ = peer.attribute(256)
    assert np.abs(ours.values - values).sum() < 0.02 * np.abs(values).sum()


def test_a_score_that_leaps_at_the_baseline_is_explained_or_flagged():
    # Bloom normalises its embeddings. In half precision the leap cannot be resolved at all.
    def explained(dtype):
        network = checkpoints.causal_network("bloom", pad_token_id=None).to(dtype)
        labeller = LabelScorer(Checkpoint(network, checkpoints.tokenizer()), TEMPLATE, ("yes", "no"))
        return explain(labeller, TEXTS[3], tolerance=1e-3)

    assert explained(torch.float32).converged
    assert not explained(torch.bfloat16).converged


def test_an_empty_text_has_nothing_to_explain(gpt2):
    found = explain(LabelScorer(gpt2, TEMPLATE, ("yes", "no")), "")
    assert (found.tokens, found.values, found.converged) == ((), (), True)
