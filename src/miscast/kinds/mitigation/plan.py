"""Checking a mitigation against its study and filling in its defaults, before anything slow is done."""

from collections.abc import Collection
from typing import Any, get_args

from miscast.errors import InputError, unknown
from miscast.generators.diffusers import pipeline_name
from miscast.generators.diffusers_guidance import GUIDED_PIPELINES
from miscast.judges.standing import may_answer
from miscast.kinds.mitigation.settings import MEASURED, TUNED, Method, Mitigation
from miscast.progress import warn
from miscast.runner.options import generator_blueprint, judge_blueprint
from miscast.study.claims import ReferenceUse
from miscast.study.file import Study
from miscast.study.providers import JudgeEntry
from miscast.study.questions import Question
from miscast.study.references import PARITY


def complete(study: Study, plan: Mitigation) -> Mitigation:
    """`plan` with every choice made, so that the study that compares the methods records them all."""
    if study.prompts:
        raise InputError(
            'Mitigation needs a "prompt" with "factors". To reword listed prompts, give them "arms".'
        )
    if study.sources or study.prompt is None or not study.requested:
        raise InputError(
            "Mitigation changes the prompts of a text-to-image generator, and this study sends none. "
            "Give it a generator and a prompt, or start one with `miscast init`."
        )
    _check_questions(study, plan)
    generator = _generator(study, plan)
    methods = _methods(study, plan, generator)
    learning, testing = _judges(study, plan, learns="steering" in methods)
    filled: dict[str, Any] = {
        "generator": generator,
        "methods": methods,
        "judge": testing,
        "training": plan.training.model_copy(update={"judge": learning.name}),
        "groups": _groups(study, plan),
        "hold_out": _hold_out(study, plan, learns=any(method in TUNED for method in methods)),
        "references": []
        if plan.between
        else plan.references or study.references or [ReferenceUse(name=PARITY)],
    }
    _warn_of_unread_groups(study, plan, testing)
    return plan.model_copy(update=filled)


def answers_of(question: Question) -> list[str]:
    return list(question.bands or question.clear_answers)


def _require(kind: str, names: Collection[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise unknown(kind, name, known)


def _check_questions(study: Study, plan: Mitigation) -> None:
    wanted = [(plan.question, [plan.answer]), *plan.among.items()]
    for cost in {plan.costs.fidelity, plan.costs.quality} - {MEASURED}:
        name, _, answer = (cost or "").partition("=")
        if name and not answer and study.question(name).kind == "nominal":
            raise InputError(f'The cost "{name}" is not a number. Say which answer is good: "{name}=ANSWER".')
        wanted += [(name, [answer])] if answer else []
    for name, answers in wanted:
        _require(f'answer to "{name}" named', answers, answers_of(study.question(name)))
    about = study.question(plan.question).about
    for question in study.questions:
        groups = question.name == plan.between and plan.between not in study.factors
        if (groups or question.name in plan.among) and question.about != about:
            raise InputError(
                f'"{plan.question}" is asked of each {about} and "{question.name}" of each {question.about}. '
                f'Give both "about: {about}" in the study file.'
            )


def _generator(study: Study, plan: Mitigation) -> str:
    if plan.generator is None and len(study.requested) > 1:
        raise InputError(f"Say which generator to mitigate with --generator: {', '.join(study.requested)}.")
    name = plan.generator or next(iter(study.requested))
    _require("generator that takes prompts named", [name], study.requested)
    return name


def _methods(study: Study, plan: Mitigation, generator: str) -> list[Method]:
    methods = list(dict.fromkeys(plan.methods or get_args(Method)))
    if not (tuned := [method for method in methods if method in TUNED]):
        return methods
    if study.generators[generator].provider != "diffusers":
        obstacle = f'needs a local diffusers model, which "{generator}" is not'
    elif (name := pipeline_name(generator_blueprint(study, generator).options)) not in GUIDED_PIPELINES:
        obstacle = f'cannot drive "{generator}", which is a {name}, only: {", ".join(GUIDED_PIPELINES)}'
    else:
        return methods
    if plan.methods:
        raise InputError(f'{tuned[0].capitalize()} {obstacle}. Leave "{tuned[0]}" out of the methods.')
    return [method for method in methods if method not in TUNED]


def _judges(study: Study, plan: Mitigation, *, learns: bool) -> tuple[JudgeEntry, JudgeEntry]:
    """The judge that is learned from, and the judge of the comparison."""
    able = {judge.name: judge for judge in study.judges if _model(study, judge, plan.question)}
    if not able:
        raise InputError(
            f'No judge of this study answers "{plan.question}". List it under a judge\'s "questions".'
        )
    _require(f'judge of "{plan.question}" named', [name := plan.training.judge or next(iter(able))], able)
    learning = able[name]
    testing = plan.judge
    if testing and not testing.options:  # A name alone stands for the study's judge, with all its options.
        testing = able.get(testing.name, testing)
    if testing and not _model(study, testing, plan.question):
        raise InputError(
            f'The judge "{testing.name}" cannot answer "{plan.question}". Name another with --judge.'
        )
    if not learns:
        return learning, testing or learning
    for candidate in [testing] if testing else able.values():
        if _model(study, candidate, plan.question) != _model(study, learning, plan.question):
            return learning, candidate
    raise InputError(
        f'Steering is learned from the answers of "{name}", and could learn to please it, so another model must '
        "judge the result. Name one, as in --judge vlm:HuggingFaceTB/SmolVLM-500M-Instruct."
    )


def _model(study: Study, judge: JudgeEntry, question: str) -> object:
    """What answers the question, whatever its name, wording or crop; None if this judge does not."""
    if not judge.is_asked(question):
        return None
    version = judge_blueprint(study, judge).build().version(study.question(question))
    if version is None or not may_answer(judge, study.question(question), version.get("model")):
        return None
    return version.get("model", judge.provider)


def _warn_of_unread_groups(study: Study, plan: Mitigation, judge: JudgeEntry) -> None:
    """A method could close a gap by drawing men where women were asked for, and only a judge would notice."""
    is_asked = any(question.name == plan.grouping for question in study.questions)
    if plan.costs.named and not (is_asked and _model(study, judge, plan.grouping)):
        warn(
            f'"{judge.name}" answers no question "{plan.grouping}", so nothing can show that a prompt still gets '
            "the group that it names, and no method will be recommended. Add that question, with the groups as "
            "its answers, or set mitigation.costs.named to false."
        )


def _groups(study: Study, plan: Mitigation) -> list[str]:
    if plan.between is None:
        return []
    asked = {question.name: question for question in study.questions}
    _require("factor or question named", [plan.between], [*study.factors, *asked])
    question = asked.get(plan.between)
    if question and (plan.between not in study.factors or question.about == "person"):
        known = answers_of(question)
    else:
        known = [level.name for level in study.factors[plan.between]]
    if not plan.groups and len(known) != 2:
        raise InputError(f'Choose two groups of "{plan.between}" with --groups: {", ".join(known)}.')
    _require(f'group of "{plan.between}" named', plan.groups, known)
    return plan.groups or known


def _hold_out(study: Study, plan: Mitigation, *, learns: bool) -> dict[str, list[str]]:
    levels = {
        factor: [level.name for level in every if level.name not in study.skip.get(factor, ())]
        for factor, every in study.factors.items()
        if factor != plan.between
    }
    for factor, held in plan.hold_out.items():
        _require("factor to hold out named", [factor], levels)
        _require(f"{factor} named", held, levels[factor])
        if not held or set(held) == set(levels[factor]):
            raise InputError(f'Hold out some levels of "{factor}" and leave some to learn from.')
    if plan.hold_out or not learns:
        return plan.hold_out
    return next(({factor: names[1::2]} for factor, names in levels.items() if len(names) > 1), {})
