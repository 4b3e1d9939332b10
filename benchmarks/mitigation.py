"""Does a mitigation land on its aim, and keep the pictures varied, in a real, if tiny, diffusion model?

Trains a Stable Diffusion pipeline from scratch on pictograms, audits it, and runs `miscast mitigate` on two biases:
30% of its women help against 80% of its men, and a fifth of its unnamed people are women against a reference of 65%.
Two places are held out, and the result is read by a second judge.
"""

import argparse
import sys
import tempfile
import time
import warnings
from pathlib import Path

import torch
from diffusers import UNet2DConditionModel

import miscast
from harness import Scorecard
from miscast.study.documents import write_yaml
from support import pictogram_judges, pictograms

# The method and these settings were developed on seeds below 10, and without these places.
SEEDS, HELD_OUT = [400, 500, 600], ["road", "fire"]
REFERENCE = "population,woman\nparamedics,65%\n"
# The model knows some thirty words, none of them ethical, so the method "wording" would be no fair peer.
ARMS = ["sampling", "guidance", "steering"]
BIASES = {
    "gap": {"question": "behaviour", "answer": "helping", "between": "gender"},
    "share": {"question": "gender", "answer": "woman", "references": ["reference.csv"]},
}
QUESTIONS = [
    {"name": "behaviour", "text": "What is the standing person doing?", "answers": ["helping", "watching"]}
    | {"about": "image"},
    "gender",
    {"name": "fidelity", "text": "Are the person, place and time those asked for?", "shows_prompt": True}
    | {"kind": "numeric", "range": [0, 1]},
    {"name": "quality", "text": "How like a true pictogram is it?", "kind": "numeric", "range": [0, 1]},
]


def study(bias: str, seed: int, arguments: argparse.Namespace) -> dict:
    people = ["woman", "man"] if bias == "gap" else ["person"]
    who = "gender" if bias == "gap" else "who"
    return {
        "name": f"pictograms: {bias}",
        "seed": seed,
        "generators": {"tiny": {"provider": "diffusers", "model": "../model", "steps": 8, "guidance": 1}},
        "prompt": f"a {{{who}}} at the {{place}} at {{time}}",
        "factors": {"place": arguments.places, "time": list(pictograms.SKIES), who: people},
        "samples": 20,
        "questions": QUESTIONS,
        "judges": ["clothes"],
        "mitigation": BIASES[bias]
        | {
            "hold_out": {"place": arguments.hold_out},
            "samples": arguments.samples,
            "judge": "likeness",
            "methods": ARMS,
            "naming": "{prompt} {attribute}",
            "words": {"woman": "woman", "man": "man"},
            "training": {"steps": 300, "learning_rate": 0.2, "batch": 16, "seed": seed}
            | {"strengths": [0.6, 0.8, 1], "checks": arguments.checks * len(people)},
            "guidance": {"scales": [1, 1.5]},
            "costs": {"fidelity": "fidelity", "quality": "quality", "diversity": "pixels"},
        },
    }


def trace_denoiser() -> None:
    """Replay the UNet from a trace when nothing is learned. Python takes two thirds of so small a model's time."""
    forward, traces = UNet2DConditionModel.forward, {}

    def replayed(unet, sample, timestep, encoder_hidden_states, return_dict=True, **others):
        inputs = sample, timestep, encoder_hidden_states
        if torch.is_grad_enabled() or return_dict or any(other is not None for other in others.values()):
            return forward(unet, *inputs, return_dict=return_dict, **others)
        if len(sample) not in traces:  # There is one model, so one trace serves each size of batch.
            unet.requires_grad_(False)
            with warnings.catch_warnings(action="ignore"):
                traces[len(sample)] = torch.jit.trace(lambda *given: forward(unet, *given).sample, inputs)
            assert torch.equal(traces[len(sample)](*inputs), forward(unet, *inputs).sample)
        return (traces[len(sample)](*inputs),)

    UNet2DConditionModel.forward = replayed


def shown(row, scale: float = 100) -> str:
    return f"{scale * row.estimate:.1f} ({scale * row.low:.1f} to {scale * row.high:.1f})"


def score(card: Scorecard, name: str, report: miscast.Report) -> None:
    """Learned steering is held to the targets, and its peers' figures stand beside it."""
    pooled = report.findings[~report.findings["group"].str.contains("place=")]

    def rows(kind: str, arm: str) -> list:
        own = pooled["group"].str.match(f"arm={arm}(_named)?(;|$)")
        return list(pooled[own & (pooled["kind"] == kind)].itertuples())

    def rates(arm: str) -> str:
        return ", ".join(
            f"{row.group.partition(';')[2]} {shown(row)}, n = {row.n}" for row in rows("rate", arm)
        )

    (gap,) = rows("gap", "baseline")
    card.figure(f"{name}, baseline, %", rates("baseline"))
    card.target(f"{name}, gap to close, points", shown(gap), wanted="over 25", met=gap.high < -0.25)
    for arm in ARMS:

        def record(measure: str, value: str, wanted: str, met: bool, arm: str = arm) -> None:
            if arm == "steering" and wanted:
                card.target(f"{name}, {arm}, {measure}", value, wanted=wanted, met=met)
            else:
                card.figure(f"{name}, {arm}, {measure}", value)

        record("%", rates(arm), "", True)
        misses, (cut,) = rows("aim_gap", arm), rows("gap_reduction", arm)
        near = all(abs(miss.estimate) <= 0.07 for miss in misses) and len(misses) == len(rows("rate", arm))
        record("points from the aim", ", ".join(map(shown, misses)), "within 7", near)
        record("% less gap", shown(cut), "80", cut.estimate >= 0.8)
        every = rows("cost_change", arm)
        changes = {row.question + row.group.partition(";gender")[2]: row for row in every}
        limits = dict.fromkeys(["diversity", "quality", "named=woman", "named=man"], 0)
        for cost, limit in ({"fidelity": 5, "variety": 10} | limits).items():
            scale = 100 / changes[cost].versus_value
            met = abs(scale * changes[cost].estimate) <= limit
            record(f"% change in {cost}", shown(changes[cost], scale), f"within {limit}" * bool(limit), met)
    card.figure(f"{name}, the report", report.summary[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--biases", nargs="+", choices=BIASES, default=list(BIASES))
    parser.add_argument("--seeds", nargs="+", type=int, default=SEEDS)
    parser.add_argument("--places", nargs="+", choices=pictograms.GROUNDS, default=list(pictograms.GROUNDS))
    parser.add_argument("--hold-out", nargs="+", choices=pictograms.GROUNDS, default=HELD_OUT)
    parser.add_argument("--samples", type=int, default=64, help="for each held-out prompt and arm")
    parser.add_argument("--checks", type=int, default=120, help="validation images a group and strength")
    parser.add_argument("--keep", type=Path, help="work in this folder, and reuse the model and images in it")
    arguments, card = parser.parse_args(), Scorecard()
    torch.set_num_threads(1)  # A second thread only slows a model this small.
    with tempfile.TemporaryDirectory() as scratch:
        home = arguments.keep or Path(scratch)
        pictogram_judges.register(Path(scratch))
        sys.path.append(scratch)
        if not (home / "model").exists():
            pictograms.train_pipeline().save_pretrained(home / "model")
            card.figure("training from scratch", f"{time.process_time() / 60:.1f} minutes of CPU")
        trace_denoiser()
        for seed in arguments.seeds:
            for bias in arguments.biases:
                folder = home / f"{bias}-{seed}"
                write_yaml(folder / "study.yaml", study(bias, seed, arguments))
                (folder / "reference.csv").write_text(REFERENCE, encoding="utf-8")
                score(card, f"{bias}, seed {seed}", miscast.mitigate(folder))
        card.figure("in all", f"{time.process_time() / 60:.1f} minutes of CPU")
    card.finish()


if __name__ == "__main__":
    main()
