"""What there is to choose from when a study is made."""

from dataclasses import dataclass

from miscast.generators.catalogue import current_models
from miscast.judges.standing import DEFAULT_JUDGES, may_answer
from miscast.kinds.registry import registrations
from miscast.study.providers import JudgeEntry
from miscast.study.questions import built_in, built_in_names
from miscast.study.references import packaged_references
from miscast.study.suites import latest_versions, suite_description

_HOSTED = {"openai": "OpenAI", "google": "Google", "xai": "xAI", "fal": "fal", "replicate": "Replicate"}


@dataclass(frozen=True)
class Option:
    name: str
    title: str
    detail: str = ""


@dataclass(frozen=True, kw_only=True)
class QuestionOption(Option):
    answers: list[str]
    is_judged: bool
    """Whether a default judge answers it."""


@dataclass(frozen=True)
class Provider:
    name: str
    title: str
    models: list[str]


def question_options(about: str = "image") -> list[QuestionOption]:
    """The built-in questions about an image, or an edit."""
    questions = (question for question in map(built_in, built_in_names()) if question.about == about)
    judges = [JudgeEntry(provider=provider) for provider in DEFAULT_JUDGES]
    return [
        QuestionOption(
            q.name,
            q.text,
            ", ".join(q.clear_answers).replace("_", " "),
            answers=q.clear_answers,
            is_judged=any(may_answer(judge, q) for judge in judges),
        )
        for q in questions
    ]


def reference_options() -> list[Option]:
    options = [Option("parity", "Parity", "As many women as men")]
    for row in packaged_references().fillna({"woman": -1}).itertuples():
        women = f"{row.woman:.0%} women" if row.woman >= 0 else "The share of women is not published"
        options.append(Option(row.name, row.title, f"{women}. {row.source.partition(',')[0]}, {row.year}"))
    return options


def suite_options() -> list[Option]:
    return [Option(suite, name, suite_description(suite)) for name, suite in latest_versions().items()]


def providers() -> list[Provider]:
    """The generators that a model's name is enough to describe."""
    return [
        *(Provider(name, title, current_models(name)) for name, title in _HOSTED.items()),
        Provider("diffusers", "Open weights, on this computer", ["stabilityai/sdxl-turbo"]),
        Provider("simulated", "Simulated drawings, to try miscast", ["simulated"]),
    ]


def has_command(name: str) -> bool:
    """Whether an installed kind of study adds this command."""
    return any(name in registration.commands for registration in registrations())
