"""Which judge may answer which question: a default one where its record is informative, any that the user names."""

from functools import cache
from pathlib import Path
from statistics import fmean

from miscast.judges.records import Record
from miscast.kinds.registry import data_files
from miscast.study.documents import read_yaml
from miscast.study.providers import JudgeEntry
from miscast.study.questions import Question, built_in, built_in_names

LEAST_SKILL = 0.4
_LEAST_IMAGES = 50
_LEAST_OF_AN_ANSWER = 10
_SIGLIP = ("siglip", "siglip-fast")
DEFAULT_JUDGES = (*_SIGLIP, "change", "presence", "drift", "rewrites")
"""The providers that templates and `miscast audit` choose."""


def may_answer(entry: JudgeEntry, question: Question, model: str | None = None) -> bool:
    """Whether this judge's answers to the question are asked for and reported.

    `model` is the one in the judge's version. Without it, a record of any of the provider's models will do.
    """
    if not entry.is_asked(question.name):
        return False
    if _is_named(entry, question) or own_benchmark(entry.provider, question):
        return True
    models = [model] if model else {record.model for record in _packaged()}
    return any(is_informative(record_of(entry.provider, each, question)) for each in models)


def _is_named(entry: JudgeEntry, question: Question) -> bool:
    """Whether the user chose it: by listing the question, or by naming a provider or a model that is no default."""
    model = entry.options.get("model")
    if (entry.provider, question.name) == ("vlm", "edit_present"):
        return model is not None  # miscast itself wrote this judge into studies, with the question listed.
    is_own_model = model is not None and all(record.model != model for record in _packaged())
    return entry.questions is not None or entry.provider not in DEFAULT_JUDGES or is_own_model


def own_benchmark(provider: str, question: Question) -> str:
    """How a measurement or a rule, which guesses nothing, was checked; empty for any other judge."""
    return built_in(question.name).checked.get(provider, "") if question.name in built_in_names() else ""


def record_of(provider: str, model: str | None, question: Question) -> list[Record]:
    """A model's record on a built-in question, a set an entry. A question with other answers has none."""
    if question.name not in built_in_names():
        return []
    if not set(question.clear_answers) <= set(built_in(question.name).clear_answers):
        return []
    of_model = [record for record in _packaged() if (record.model, record.question) == (model, question.name)]
    own = [record for record in of_model if record.judge == provider]
    return own or [record for record in of_model if provider in _SIGLIP and record.judge in _SIGLIP]


def is_informative(records: list[Record]) -> bool:
    """Whether a set is large enough to tell, and in each that is the judge answers most images, well above chance."""
    telling = [(r, skill) for r in records if r.n >= _LEAST_IMAGES and (skill := _skill(r)) is not None]
    return bool(telling) and all(2 * r.answered >= r.n and skill >= LEAST_SKILL for r, skill in telling)


def above_chance(recalls: list[tuple[float, float]]) -> float | None:
    """Mean recall, rescaled so that guessing or always giving one answer is 0 and no error is 1.

    `recalls` has each answer's recall and its count. None unless two answers are common enough to count.
    """
    common = [recall for recall, n in recalls if n >= _LEAST_OF_AN_ANSWER]
    return (fmean(common) * len(common) - 1) / (len(common) - 1) if len(common) > 1 else None


def _skill(record: Record) -> float | None:
    if record.rank_correlation is not None:
        return record.rank_correlation
    return above_chance([(recall.value or 0.0, recall.n) for recall in record.recall.values()])


@cache
def _packaged() -> list[Record]:
    files = [*sorted(Path(__file__).parent.glob("*records.yaml")), *data_files("records.yaml")]
    return [Record.model_validate(entry) for file in files for entry in read_yaml(file)["records"]]
