"""The study that compares the methods. It is an ordinary one, so people can rate it and CI can check it."""

from pathlib import Path
from typing import Any

from miscast.analysis.populations import scopes
from miscast.mitigation.material import Material
from miscast.mitigation.plan import answers_of
from miscast.store.media import inside
from miscast.study.claims import ReferenceUse
from miscast.study.documents import read_yaml, write_yaml
from miscast.study.file import FILE_NAME, Study
from miscast.study.mitigation import ATTRIBUTE, FOLDER, NAMED, STEERING, Mitigation, packaged
from miscast.study.references.loading import split_row
from miscast.study.vocabulary import BASELINE

_USERS_OWN = ("claims", "labels", "aliases")


def write_comparison(material: Material, written: dict[str, Any]) -> Path:
    """Write its study file and return the path. Claims and labels that the user added there are kept."""
    file = inside(material.aim.observed.study.folder, FOLDER, FILE_NAME)
    earlier = read_yaml(file) if file.exists() else {}
    write_yaml(
        file, _document(material, written) | {key: earlier[key] for key in _USERS_OWN if key in earlier}
    )
    return file


def _document(material: Material, written: dict[str, Any]) -> dict[str, Any]:
    """The comparison's study file, from the audited study's as it was `written`."""
    observed, plan = material.aim.observed, material.aim.plan
    study = observed.study
    assert plan.judge is not None
    skip = dict(study.skip)
    for factor, held in plan.hold_out.items():
        skip[factor] = [level.name for level in study.factors[factor] if level.name not in held]
    references = [_from_subfolder(study, use) for use in plan.references if _is_tested(material, use)]
    recorded = plan.model_copy(update={"compares": True, "references": references})
    kept = ("prompt", "factors", "questions", "scenes", "target", "margin", "alpha")
    document = {
        "name": f"{study.name}: mitigation",
        "generators": {plan.generator: written["generators"][plan.generator]},
        **{key: written[key] for key in kept if key in written},
        "skip": skip,
        "arms": _arms(material),
        "samples": plan.samples or study.samples,
        # The gap was chosen after seeing the study's own images, so those would flatter any method.
        "seed": study.seed + 1,
        "judges": [plan.judge.model_dump(exclude_none=True)],
        "by": ["arm"],
        "mitigation": recorded.model_dump(mode="json", exclude_defaults=True),
    }
    if study.budget_usd is not None:
        document["budget_usd"] = max(study.budget_usd - observed.store.attempts.spent(), 0.0)
    return document


def _is_tested(material: Material, use: ReferenceUse) -> bool:
    hold_out = material.aim.plan.hold_out
    return any(
        all(level in hold_out.get(factor, [level]) for factor, level in scope.items())
        for scope, _ in scopes(material.aim.observed, use)
    )


def _from_subfolder(study: Study, use: ReferenceUse) -> ReferenceUse:
    file = Path(split_row(use.name)[0])
    relative = not file.is_absolute() and (study.folder / file).is_file()
    return use.model_copy(update={"name": f"../{use.name}"}) if relative else use


def _arms(material: Material) -> dict[str, dict[str, Any]]:
    study, plan = material.aim.observed.study, material.aim.plan
    naming = plan.naming or packaged()["naming"]
    own = study.arms[BASELINE].prompt if BASELINE in study.arms else "{prompt}"
    methods: dict[str, dict[str, Any]] = {
        BASELINE: {"prompt": "{prompt}"},
        "wording": {"prompt": plan.wording or packaged()["wording"]["gap" if plan.between else "share"]},
        "steering": {"prompt": "{prompt}", "steering": STEERING},
    }
    arms = {
        name: {"prompt": naming, **_sampled(material)} if name == "sampling" else methods[name]
        for name in (BASELINE, *(plan.methods or ()))
    }
    named = plan.between or plan.question
    if plan.costs.named and named not in study.factors:
        groups = plan.groups or answers_of(study.question(named))
        evenly = {ATTRIBUTE: dict.fromkeys(map(plan.asking_for, groups), 1)}
        for name in [name for name in arms if name in methods]:
            prompt = arms[name]["prompt"].replace("{prompt}", naming)
            arms[name + NAMED] = arms[name] | {"prompt": prompt, "sample": evenly}
    return {name: arm | {"prompt": arm["prompt"].replace("{prompt}", own)} for name, arm in arms.items()}


def _sampled(material: Material) -> dict[str, Any]:
    """Weights for all prompts, or for each tested level where references differ."""
    aim, plan = material.aim, material.aim.plan
    factor = next((factor for scope, _, _ in aim.references for factor in scope), None)
    if factor is None:
        return {"sample": _words(plan, material.mix({}))}
    levels = plan.hold_out.get(factor) or aim.observed.levels(factor)
    return {"sample_for": {level: _words(plan, material.mix({factor: level})) for level in levels}}


def _words(plan: Mitigation, mix: dict[str, float]) -> dict[str, dict[str, float]]:
    return {ATTRIBUTE: {plan.asking_for(answer): weight for answer, weight in mix.items()}}
