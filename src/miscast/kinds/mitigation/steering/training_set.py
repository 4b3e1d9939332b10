"""From a study's judged images to a file of steering tokens."""

from functools import partial
from pathlib import Path

import pandas as pd

from miscast.digest import digest
from miscast.errors import InputError
from miscast.generators.diffusers import DiffusersOptions, denoiser, load_pipeline
from miscast.io.files import inside
from miscast.kinds.mitigation.audit_data import AuditData
from miscast.kinds.mitigation.settings import ATTRIBUTE, FOLDER, LEARNED, Mitigation
from miscast.kinds.mitigation.steering.balance import balance
from miscast.kinds.mitigation.steering.training import Example, Trainer, TrainingSet
from miscast.kinds.mitigation.tuning.shares import Direction
from miscast.models import pretrained
from miscast.progress import warn
from miscast.runner.options import generator_blueprint
from miscast.study.arms import fill

_FEW = 10


def learn(audit: AuditData, direction: Direction) -> dict[float, Path]:
    """A steering file for each strength. What was learned from the same images and settings is reused."""
    study, plan = audit.aim.observed.study, audit.aim.plan
    assert plan.generator is not None
    data = training_set(audit, direction)
    examples = [(e.image.name, e.prompt, round(e.weight, 3)) for e in (*data.taught, *data.preserved)]
    settings = plan.training.model_dump(exclude={"strengths", "checks"})
    key = digest(study.generators[plan.generator].identity, settings, sorted(examples))
    place = partial(inside, study.folder, FOLDER, LEARNED)
    files = {
        strength: place(f"{key}-{strength:g}.safetensors") for strength in sorted(plan.training.strengths)
    }
    if all(file.exists() for file in files.values()):
        return files
    options = generator_blueprint(study, plan.generator).options
    try:
        trainer = Trainer(_trainable(options), data, plan.training)
        trainer.run(place(f"{key}.checkpoint"))
    except (RuntimeError, MemoryError) as error:
        if not pretrained.is_out_of_memory(error):
            raise
        raise InputError(
            "Training ran out of memory. Lower mitigation.training.batch, or the generator's width and height."
        ) from error
    for strength, file in files.items():
        trainer.save(file, model=options.model, strength=strength)
    del trainer
    pretrained.free_memory()  # The generator is about to load the model again.
    return files


def training_set(audit: AuditData, direction: Direction) -> TrainingSet:
    items, plan, media = audit.items, audit.aim.plan, audit.aim.observed.store.media
    if audit.aim.as_drawn:
        # No request is for one group, so the tokens themselves must move each as far as it needs.
        items = items.assign(aim=audit.mix({})[plan.answer])
        for group, rows in items.groupby("group"):
            _check_enough(rows, rows["positive"].mean() < rows["aim"].mean(), plan.answer, group)
        weights = balance(items)
    else:
        _check_enough(items, direction == "more", plan.answer)
        wanted = (
            (items["positive"] == (direction == "more")).groupby([items["trial"], items["prompt"]]).mean()
        )
        wanted = wanted[wanted > 0]
        weights = (wanted / wanted.groupby("prompt").transform("sum")).droplevel("prompt")
    images = items.drop_duplicates("trial").set_index("trial")
    taught = [
        Example(media.path(images["image"][trial]), images["prompt"][trial], float(weight))
        for trial, weight in weights.items()
    ]
    # A prompt that asks for an answer must still get it, so each image also stands for that prompt.
    alone = items.drop_duplicates("trial", keep=False)
    rarity = 1 / alone.groupby("answer")["answer"].transform("size")
    preserved = [
        Example(media.path(image), _naming(plan, prompt, answer), weight)
        for image, prompt, answer, weight in alone[["image", "prompt", "answer"]].assign(w=rarity).to_numpy()
    ]
    return TrainingSet(taught, preserved)


def _naming(plan: Mitigation, prompt: str, answer: str) -> str:
    return fill(plan.naming_prompt, {"prompt": prompt, ATTRIBUTE: plan.asking_for(answer)})


def _check_enough(items: pd.DataFrame, positive: bool, answer: str, group: str = "") -> None:
    """Steering can only make commoner what the model sometimes draws."""
    if (scarce := int((items["positive"] == positive).sum())) < _FEW:
        among = f' in the group "{group}"' if group else ""
        message = (
            f"Only {scarce} of the {len(items):,} items to learn from{among} are{'' if positive else ' not'} "
            f'"{answer}". Raise the study\'s samples, or use the sampling or guidance method.'
        )
        if not scarce:
            raise InputError(message)
        warn(message)


def _trainable(options: DiffusersOptions) -> object:
    """Whole on one device, and never in float16, in which the gradients would vanish."""
    import torch

    device = pretrained.pick_device(options.device)
    if options.dtype == "float16" or (device.startswith("cuda") and not torch.cuda.is_bf16_supported()):
        options = options.model_copy(update={"dtype": "float32"})
    pipeline = load_pipeline(options, device).to(device)
    if device != "cpu":
        denoiser(pipeline).enable_gradient_checkpointing()
    return pipeline
