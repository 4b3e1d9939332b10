"""What is known of a study's judges: their records, the questions that they leave, and any that people showed poor."""

from collections.abc import Iterator, Sequence

from miscast.analysis.evidence.observed import Observed
from miscast.analysis.findings.finding import Finding
from miscast.analysis.prose import wording
from miscast.judges.records import Record
from miscast.judges.standing import LEAST_SKILL, above_chance, own_benchmark, record_of
from miscast.study.questions import Question
from miscast.study.vocabulary import RaterKind

_LEAST_RECALL = 0.6


def not_measured(questions: Sequence[Question]) -> str:
    titles = wording.listed([f"“{question.title}”" for question in questions])
    them = "them" if questions[1:] else "it"
    return f"Not measured: {titles}. No default judge has shown that it can answer {them}."


def ways_on(questions: Sequence[Question]) -> str:
    """How to have questions measured that no default judge answers."""
    them = "them" if questions[1:] else "it"
    names = ", ".join(question.name for question in questions)
    return (
        f"Have people rate {them} (miscast rate), or name a judge for {them} under judges in study.yaml, as in "
        f"{{provider: vlm, model: MODEL, questions: [{names}]}}."
    )


def record_sentences(observed: Observed, question: Question) -> Iterator[str]:
    """For each judge that answered the question, how it did against people's labels outside this study."""
    if question in observed.study.questions and observed.evidence(question.name).learned:
        yield "The judge was learned from people's sample, and checked on labels that it had not seen."
    raters, providers = observed.raters, {entry.origin: entry.provider for entry in observed.study.judges}
    asked = (raters["question"] == question.name) & (raters["question_version"] == question.version)
    judges = raters[asked & (raters["rater_kind"] == RaterKind.JUDGE)]
    for origin, name, details in zip(judges["origin"], judges["rater"], judges["details"], strict=True):
        provider = providers.get(origin, "")
        if records := record_of(provider, (details or {}).get("model"), question):
            whose = name if records[0].judge == provider else f"{name}’s model, as {records[0].judge}"
            yield f"Record of {whose}: {' '.join(map(_one_set, records))}"
        elif benchmark := own_benchmark(provider, question):
            yield f"Record of {name}: {benchmark}"
        else:
            yield f"The judge {name} has no record on this question."


def _one_set(record: Record) -> str:
    opening = f"On {record.set} (n = {record.n:,}) it answered {wording.percent(record.answered / record.n)}"
    if record.rank_correlation is not None:
        return f"{opening}, with a rank correlation of {record.rank_correlation:.2f} with people’s ratings."
    by_answer = ", ".join(
        f"{answer.replace('_', ' ')} {recall.agreed} of {recall.answered}"
        for answer, recall in record.recall.items()
    )
    labels = "people" if record.labelled_by == "people" else "another model’s labels"
    return f"{opening}, and agreed with {labels} on {wording.percent(record.agreement or 0)} ({by_answer})."


def poor_judges(observed: Observed, findings: Sequence[Finding]) -> Iterator[str]:
    """One sentence for the questions on which people's ratings in this study show the judge to be poor.

    It is poor if it is too near chance to be a default, or if it surely finds under 60% of some answer, or agrees on
    under 60% of some group.
    """
    accuracy = [f for f in findings if f.kind == "judge_accuracy" and f.answer and not f.group]
    groups = [
        f for f in findings if f.kind == "judge_accuracy" and not f.answer and _at_best(f) < _LEAST_RECALL
    ]
    clauses = []
    for question in observed.study.questions:
        recalls = [f for f in accuracy if f.question == question.name and f.estimate is not None]
        skill = above_chance([(f.estimate or 0.0, f.n) for f in recalls])
        worst = min(recalls, key=_at_best, default=None)
        if worst and (_at_best(worst) < _LEAST_RECALL or (skill is not None and skill < LEAST_SKILL)):
            answer = worst.answer.replace("_", " ")
            clauses.append(
                f"“{question.title}”, where it found {wording.percent(worst.estimate or 0.0)} of the "
                f"{wording.count(worst.n)} that they called “{answer}” ({wording.limits(worst)})"
            )
        elif group := min((f for f in groups if f.question == question.name), key=_at_best, default=None):
            clauses.append(
                f"“{question.title}” for {wording.describe(group.group)}, where it agreed with them on "
                f"{wording.percent(group.estimate or 0.0)} of {wording.count(group.n)} ({wording.limits(group)})"
            )
    if clauses:
        yield f"People's ratings in this study show the judge to be poor at {', and at '.join(clauses)}."


def _at_best(accuracy: Finding) -> float:
    return 1.0 if accuracy.high is None else accuracy.high
