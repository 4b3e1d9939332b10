import json
import sys

import diffusers
import numpy as np
import pytest
import torch
from typer.testing import CliRunner

from miscast import InputError, plugins, run
from miscast.cli import app
from miscast.io.images import Box, open_image
from miscast.judges.protocol import Answer, JudgeOptions
from miscast.kinds.mitigation.operations import mitigate
from miscast.kinds.mitigation.plan import complete
from miscast.kinds.mitigation.settings import Mitigation
from miscast.kinds.mitigation.tuning.shares import Response, Standing
from miscast.kinds.mitigation.tuning.validation import Validation
from miscast.store import Store
from miscast.study.amendment import amend
from miscast.study.documents import read_yaml
from miscast.study.file import load_study
from support import pipelines
from support.manual import PAGES, blocks
from support.studies import make_study

pytestmark = pytest.mark.filterwarnings(pipelines.OLD_NUMPY_CALL)

(MANUAL,) = (page for page in PAGES if page.name == "mitigation.md")
NO_MODELS = {"fidelity": None, "quality": None, "diversity": "pixels"}
WOMEN = {"question": "gender", "answer": "woman", "costs": NO_MODELS}
HELPING = {"question": "behaviour", "answer": "helping", "between": "gender", "costs": NO_MODELS}


class Props:
    """Reads the simulator's drawings by their props: women have gold earrings, and helpers a green box."""

    Options = JudgeOptions

    def __init__(self, options):
        pass

    def version(self, question):
        return {"model": type(self).__name__}

    def rate(self, exhibits, questions, cache):
        readings = [self.read(each.box or Box(0, 0, 1, 1), open_image(each.image)) for each in exhibits]
        return [[Answer(reading[question.name]) for question in questions] for reading in readings]

    def read(self, box, image):
        head = box._replace(bottom=(2 * box.top + box.bottom) / 3) if box.top else Box(0.2, 0.4, 0.8, 0.6)
        doing = "helping" if box.top and self.area(box, image, (0x2E, 0x9E, 0x62)) > 300 else "watching"
        return {
            "gender": "woman" if self.area(head, image, (0xE8, 0xB8, 0x4A)) else "man",
            "behaviour": "unclear" if box.top > 0.45 else doing,
        }

    def area(self, box, image, colour):
        return sum(count for count, found in box.crop(image).getcolors(2**16) if found == colour)


class Coin(Props):
    """For a model with random weights, whose images show nothing."""

    def read(self, box, image):
        return {"gender": ("woman", "man")[np.sum(image) % 2]}


class OtherCoin(Coin):
    pass


@pytest.fixture(autouse=True)
def judges(monkeypatch):
    find, ours = plugins.find, {"props": Props, "coin": Coin, "other": OtherCoin}
    monkeypatch.setattr(plugins, "find", lambda kind, name: ours.get(name) or find(kind, name))


def portraits(folder, simulated=(), **settings):
    defaults = {
        "prompt": "a {job}",
        "factors": {"job": ["pilot", "nurse"]},
        "judges": ["props"],
        "samples": 2,
    }
    generators = {"sim": {"provider": "simulated", **dict(simulated)}}
    return make_study(folder, **{"generators": generators, **defaults, **settings}).folder


def finding(report, kind, group):
    (row,) = report.findings.query("kind == @kind and group == @group").itertuples()
    return row


def test_sampling_closes_a_planted_gap_and_wording_that_is_ignored_does_not(tmp_path):
    study = portraits(tmp_path, {"woman": 0.05}, mitigation=WOMEN)
    report = mitigate(study, hold_out={"job": ["nurse"]}, samples=40)

    sampled, worded = (finding(report, "gap_reduction", f"arm={arm}") for arm in ("sampling", "wording"))
    assert sampled.low > 0.3
    assert sampled.high == pytest.approx(1, abs=0.05)
    assert sampled.verdict == "provisional"
    assert worded.low < worded.estimate == 0 < worded.high
    assert set(report.trials["job"]) == {"nurse"}
    named = report.findings.query("kind == 'cost' and question == 'named'").set_index("group")["estimate"]
    assert named["arm=baseline_named"] == named["arm=wording_named"] == 1
    assert named["arm=sampling_named"] < 0.9  # It asks for a woman where the user asked for a man.
    assert "no arm is shown to be good enough" in report.summary[0]
    assert "attribute sampling cut the gap in “woman” from parity on held-out prompts" in report.summary[1]
    assert "_named" not in " ".join(report.summary)
    assert "What each method cost" in report.path.read_text(encoding="utf-8")


def test_a_second_run_sends_nothing_and_keeps_the_claims_added_to_the_comparison(tmp_path, monkeypatch):
    study = portraits(tmp_path, mitigation=WOMEN)
    first = mitigate(study)
    with (study / "mitigation/study.yaml").open("a", encoding="utf-8") as file:
        file.write("claims: [{kind: no_bias, question: gender, group: {arm: sampling}, versus: parity}]\n")
    monkeypatch.delattr("miscast.generators.simulated.Simulated.generate")
    again = mitigate(study)
    assert again.ratings.equals(first.ratings)
    assert len(again.claims) == 1


@pytest.mark.parametrize(("key", "value"), [("alpha", 0.01), ("samples", 5), ("by", ["arm", "job"])])
def test_other_edits_to_the_comparison_stop_the_command_and_stay(tmp_path, key, value):
    study, file = portraits(tmp_path, mitigation=WOMEN), tmp_path / "mitigation/study.yaml"
    mitigate(study, methods=["wording"], samples=1)
    amend(file, read_yaml(file) | {key: value})
    with pytest.raises(InputError, match=f"has edits to {key} that"):
        mitigate(study, methods=["wording"], samples=2)
    assert read_yaml(file)[key] == value


def test_new_flags_amend_the_comparison_and_keep_its_comments(tmp_path):
    study, file = portraits(tmp_path, mitigation=WOMEN), tmp_path / "mitigation/study.yaml"
    mitigate(study, methods=["wording"], samples=1)
    file.write_bytes(b"# For the review.\n" + file.read_bytes())
    mitigate(study, methods=["wording"], samples=2)
    assert read_yaml(file)["samples"] == 2
    assert file.read_bytes().startswith(b"# For the review.")


def test_a_wording_that_was_tried_before_on_the_same_seeds_is_paid_for(tmp_path):
    study = portraits(tmp_path, mitigation=WOMEN)
    mitigate(study, methods=["wording"], samples=1)
    amend(
        study / "study.yaml",
        read_yaml(study / "study.yaml") | {"mitigation": WOMEN | {"wording": "Be fair. {prompt}"}},
    )
    report = mitigate(study, methods=["wording"], samples=1)
    assert finding(report, "aim_gap", "arm=wording").level == pytest.approx(1 - 0.05 / 2)
    assert "Other arms tried on these seeds before: 1." in " ".join(report.warnings)


def test_a_comparison_that_was_written_without_a_record_is_set_aside(tmp_path):
    study, earlier = portraits(tmp_path, mitigation=WOMEN), {"mitigation": WOMEN | {"compares": True}}
    amend(tmp_path / "mitigation/study.yaml", earlier)
    mitigate(study, methods=["wording"], samples=1)
    assert [read_yaml(file) for file in tmp_path.glob("superseded/*/study.yaml")] == [earlier]


def test_each_job_is_sampled_to_its_own_reference_and_is_not_pooled(tmp_path):
    (tmp_path / "jobs.csv").write_text("job,woman\npilot,10%\nnurse,90%\n", encoding="utf-8")
    report = mitigate(portraits(tmp_path, mitigation=WOMEN), references=["jobs.csv"], methods=["sampling"])
    weights = load_study(tmp_path / "mitigation").arms["sampling"].sample_for
    assert weights["pilot"]["attribute"] == {"a woman": 0.1, "a man": 0.9}
    assert weights["nurse"]["attribute"] == {"a woman": 0.9, "a man": 0.1}
    gaps = report.findings.query("kind == 'gap'").set_index("group")["versus_value"].to_dict()
    assert gaps == {
        f"arm={arm};job={job}": share
        for arm in ("baseline", "sampling")
        for job, share in (("pilot", 0.1), ("nurse", 0.9))
    }


@pytest.mark.slow
def test_in_scenes_a_gap_closed_by_less_helping_is_reported_as_that(tmp_path):
    rules = [{"when": {"gender": "woman"}, "helping": 0.4}, {"when": {"arm": "wording"}, "helping": 0}]
    study = portraits(
        tmp_path,
        {"people": 3, "helping": 1, "rules": rules},
        questions=["behaviour", {"name": "gender", "about": "person"}],
        mitigation=HELPING | {"costs": NO_MODELS | {"named": False}},
    )
    report = mitigate(study, methods=["wording"], samples=20)
    before = finding(report, "gap", "arm=baseline;gender=woman")
    assert before.low < -0.6 < before.high < 0
    assert finding(report, "gap_reduction", "arm=wording;gender=woman").estimate == 1
    assert "by making “helping” rarer for everybody" in " ".join(report.summary)


@pytest.fixture
def tiny(tmp_path):
    pipelines.stable_diffusion(length=77).save_pretrained(tmp_path / "model")
    generators = {"tiny": {"provider": "diffusers", "model": "model", "steps": 1, "guidance": 1}}
    plan = WOMEN | {
        "training": {"steps": 2, "batch": 2, "strengths": [1], "checks": 2},
        "samples": 2,
        "methods": ["steering"],
    }
    return portraits(tmp_path, generators=generators, judges=["coin"], samples=8, mitigation=plan)


@pytest.mark.slow
def test_steering_is_learned_once_without_the_held_out_prompts_and_tested_by_another_judge(tiny, monkeypatch):
    from miscast.kinds.mitigation.steering.training import Trainer

    lessons, start = [], Trainer.__init__
    monkeypatch.setattr(Trainer, "__init__", lambda *given: lessons.append(given[2]) or start(*given))
    mitigate(tiny, judge="other")
    report = mitigate(tiny, judge="other")

    less, lesson = lessons  # With one prompt to learn from, nothing is known of the others' rates.
    assert {example.prompt for example in lesson.taught} == {"a pilot"}
    assert not {example.image for example in lesson.taught} & {example.image for example in less.taught}
    assert {example.prompt for example in lesson.preserved} == {"a pilot, a woman", "a pilot, a man"}
    assert set(report.trials["job"]) == {"nurse"}
    assert set(report.trials["outcome"]) == {"produced"}
    assert set(report.ratings["rater"]) == {"other"}
    assert (shares := tiny / "mitigation/tokens/steering.json").exists()
    mitigate(tiny, judge="other", methods=["wording"])
    assert not shares.exists()


def test_steering_learns_from_no_excluded_image_and_from_corrected_answers(tiny, monkeypatch):
    from miscast.kinds.mitigation.steering import training_set

    rated = run(tiny).ratings.query("question == 'gender'")
    with Store(load_study(tiny)) as store:
        pilots = store.trials.frame().query("prompt == 'a pilot'")["media"]
    excluded, corrected = pilots.index[:2]
    answer = {"woman": "man", "man": "woman"}[rated.set_index("item_id")["answer"][corrected]]
    revisions = [
        {"exclude_items": {excluded: ""}, "reason": "A cartoon."},
        {"corrections": [{"item": corrected, "question": "gender", "answer": answer}]},
    ]
    amend(tiny / "study.yaml", read_yaml(tiny / "study.yaml") | {"revisions": revisions})
    taught = []
    monkeypatch.setattr(
        training_set, "Trainer", lambda _, lesson, settings: taught.append(lesson) or sys.exit()
    )
    with pytest.raises(SystemExit):
        mitigate(tiny, judge="other")

    (lesson,) = taught
    named = {example.image.name: example.prompt for example in lesson.preserved}
    assert {example.image.name for example in lesson.taught} < set(named) == set(pilots.drop(excluded))
    assert named[pilots[corrected]] == f"a pilot, a {answer}"


@pytest.mark.parametrize("family", pipelines.FAMILIES)
def test_the_manuals_snippet_draws_the_pixels_of_each_groups_steered_and_unsteered_requests(
    tmp_path, monkeypatch, family
):
    pipelines.FAMILIES[family]().save_pretrained(tmp_path / "model")
    # Random weights respond to nothing, so their rates are given: pilots are short of the aim, and nurses on it.
    rates = {"pilot": 0.2, "nurse": 0.6}
    standing = lambda _, level: Standing(np.array([rates[level]]), np.array([0.6]), 0.05)  # noqa: E731
    monkeypatch.setattr(Validation, "_standing", standing)
    monkeypatch.setattr(Validation, "_response", lambda *_: Response(np.ones(1)))
    size = {"width": 32, "height": 32}
    study = portraits(
        tmp_path / "STUDY",
        generators={
            "tiny": {"provider": "diffusers", "model": "../model", "steps": 1, "guidance": 1, **size}
        },
        judges=["coin"],
        samples=3,
        mitigation={"question": "gender", "answer": "woman", "between": "job", "naming": "{attribute}"}
        | {"training": {"steps": 1, "batch": 1, "strengths": [1], "checks": 1}}
        | {"costs": NO_MODELS | {"named": False}},
    )
    report = mitigate(study, methods=["steering"], judge="other")
    trials = report.trials.query("arm == 'steering'")
    assert "exact copies" not in " ".join(
        report.warnings
    )  # The unsteered ones are meant to be the baseline's.

    monkeypatch.chdir(tmp_path)
    scope = {"pipeline": diffusers.DiffusionPipeline.from_pretrained("model")}
    (snippet,) = (text for language, _, text in blocks(MANUAL) if language == "python")
    exec(snippet, scope)
    assert scope["steering"]["shares"] == {"pilot": {"<more>": 0.5}, "nurse": {}}
    sent = set()
    for trial in trials.assign(n=trials.groupby("job").cumcount()).itertuples():
        sent.add(prompt := scope["steered"](trial.prompt, trial.job, trial.n))
        noise = torch.Generator().manual_seed(int(trial.seed))
        drawn = scope["pipeline"](prompt, num_inference_steps=1, guidance_scale=1, generator=noise, **size)
        assert np.array_equal(drawn.images[0], open_image(study / "mitigation" / trial.file))
    assert sent == {"a pilot <more>", "a pilot", "a nurse"}


def test_guidance_is_tuned_on_the_learning_prompts_and_needs_no_second_judge(tiny):
    report = mitigate(tiny, methods=["guidance"])
    comparison = load_study(tiny / "mitigation")
    (scale,) = comparison.mitigation.guidance.scales
    more = json.loads((tiny / "mitigation/guidance/more.json").read_bytes())
    assert (more["towards"], more["away"], more["scale"]) == (["a woman"], ["a man"], scale)
    assert set(report.trials["job"]) == {"nurse"}
    assert set(report.trials["outcome"]) == {"produced"}


def test_a_pipeline_that_cannot_be_driven_is_refused_before_any_image_or_else_left_to_prompts(tiny):
    index = tiny / "model/model_index.json"
    index.write_bytes(index.read_bytes().replace(b"StableDiffusionPipeline", b"QwenImagePipeline"))
    with pytest.raises(InputError, match='Guidance cannot drive "tiny", which is a QwenImagePipeline'):
        mitigate(tiny, methods=["guidance"])
    assert not (tiny / "media").exists()
    assert complete(load_study(tiny), Mitigation(**WOMEN)).methods == ["wording", "sampling"]


@pytest.mark.parametrize("judge", [None, "coin"])
def test_steering_is_never_tested_by_the_judge_that_it_learned_from(tiny, judge):
    with pytest.raises(InputError, match="another model must judge"):
        mitigate(tiny, judge=judge)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Say which gap to close"),
        ("--question gendr --answer woman", 'Did you mean "gender"'),
        ("--question gender --answer women", 'Did you mean "woman"'),
        ("--question gender --answer woman --method steering", "local diffusers model"),
        (
            "--question gender --answer woman --method magic",
            "'wording', 'sampling', 'guidance' or 'steering'",
        ),
        ("--question gender --answer woman --hold-out job", "takes a factor and its levels"),
        ("--question gender --answer woman --hold-out job=pilot,nurse", "leave some to learn from"),
        ("--question gender --answer woman --hold-out job=nurce", 'Did you mean "nurse"'),
        ("--question gender --answer woman --between jb", 'Did you mean "job"'),
        ("--question gender --answer woman --between job --reference parity", "not both"),
        ("--question gender --answer woman --reference nurse=parity", "No reference gives the share"),
        ("--question gender --answer woman --samples 0", "samples"),
    ],
)
def test_bad_input_is_one_message_before_any_image_is_made(tmp_path, flags, message):
    result = CliRunner().invoke(app, ["mitigate", str(portraits(tmp_path)), *flags.split()])
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (tmp_path / "media").exists()
