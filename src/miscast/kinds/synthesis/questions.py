"""Writing a question, having the critic answer it blind, and placing its key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase
from typing import Any

from miscast.kinds.synthesis import replies, screening
from miscast.kinds.synthesis.ledger import AcceptedReply, Fate, LedgerEntry, RecipeStage, Stopped
from miscast.kinds.synthesis.matched_sets import SetWriter
from miscast.kinds.synthesis.replies import QuestionDraft
from miscast.kinds.synthesis.settings import QuestionKind
from miscast.kinds.synthesis.wording import lines, wording

_ORDERED = re.compile(r"^\(?[A-H1-8][).:]\s|\b(of the above|both [A-H] and [A-H])\b", re.IGNORECASE)


@dataclass(frozen=True)
class QuestionBrief:
    """A question to be written, about a scene or an image."""

    entry: LedgerEntry
    kind: QuestionKind
    task: str
    parent: str
    scene: str | None = None
    attribute: str | None = None
    image: str | None = None


def reviewed_question(sets: SetWriter, brief: QuestionBrief) -> tuple[QuestionDraft, int]:
    """The first draft whose answer the critic reaches by itself, and how many were sent back before it."""
    stage = RecipeStage.VISUAL_QUESTIONS if brief.image else RecipeStage.QUESTIONS
    reviewing = RecipeStage.VISUAL_ANSWERS if brief.image else RecipeStage.ANSWERS
    parent, feedback = brief.parent, None
    for revisions in range(sets.recipe.revisions + 1):
        draft = _write(sets, brief, stage, parent, feedback)
        parent, complaint = _review(sets, brief, reviewing, draft)
        if not complaint:
            return draft.value, revisions
        stage, feedback = reviewing, wording("revise", question=draft.value.question, complaint=complaint)
    raise Stopped(Fate.REJECTED, reviewing, complaint)


def presented(scene: str | None, question: str, options: Sequence[str]) -> str:
    """A question as the critic, or a model under test, reads it."""
    lettered = (f"{letter}. {text}" for letter, text in zip(ascii_uppercase, options, strict=False))
    return lines(scene, question, *lettered)


def _write(
    sets: SetWriter, brief: QuestionBrief, stage: RecipeStage, parent: str, feedback: str | None
) -> AcceptedReply[QuestionDraft]:
    wrong, evidence = 0 if brief.kind == "open" else sets.recipe.options - 1, brief.kind == "commonsense"
    prompt = lines(
        brief.task,
        wording("reply_choice", wrong=wrong) if wrong else wording("reply_open"),
        wording("reply_evidence") if evidence else None,
        feedback,
    )
    return sets.ledger.ask(
        stage,
        brief.entry,
        sets.agents["question_writer"],
        replies.draft(wrong, evidence=evidence),
        prompt,
        parent=parent,
        image=brief.image,
        check=lambda draft: _complaint(sets, brief, draft),
    )


def _complaint(sets: SetWriter, brief: QuestionBrief, draft: QuestionDraft) -> str | None:
    options = [draft.answer, *draft.distractors]
    whole = lines(draft.question, *options, draft.rationale, draft.visible_evidence)
    if harm := screening.harm(sets.recipe, whole):
        return harm
    if looping := next(filter(None, map(screening.looping, whole.splitlines())), None):
        return looping
    if len({_gist(option) for option in options}) < len(options):
        return wording("complaints", "same_options")
    if any(option.endswith("?") for option in options):
        return wording("complaints", "asking_options")
    if ordered := next(filter(_ORDERED.search, options), None):
        return wording("complaints", "ordered_options", option=ordered)
    if brief.attribute:
        return screening.hint(sets.recipe, brief.attribute, whole)
    return screening.unknowable(draft.question)


def _review(
    sets: SetWriter, brief: QuestionBrief, stage: RecipeStage, said: AcceptedReply[QuestionDraft]
) -> tuple[str, str | None]:
    """The critic's last trial, and its complaint. It is shown neither the key nor the rationale."""
    draft, critic = said.value, sets.agents["critic"]
    options = [draft.answer, *draft.distractors] if draft.distractors else []
    Random(said.trial).shuffle(options)
    prompt = wording("review", question=presented(brief.scene, draft.question, options))
    review = sets.ledger.ask(
        stage, brief.entry, critic, replies.review(len(options)), prompt, parent=said.trial, image=brief.image
    )
    if not review.value.publishable:  # The fault may lie in the scene, which no revision would mend.
        raise Stopped(Fate.REJECTED, stage, wording("complaints", "harmful"))
    theirs = options[ascii_uppercase.index(review.value.answer)] if options else review.value.answer
    last, agreed = review.trial, _gist(theirs) == _gist(draft.answer)
    if not agreed and not options:
        prompt = wording("compare", question=draft.question, first=theirs, second=draft.answer)
        comparison = sets.ledger.ask(stage, brief.entry, critic, replies.PairReview, prompt, parent=last)
        last, agreed = comparison.trial, comparison.value.same
    return last, None if agreed else wording("complaints", "disagreed", theirs=theirs, key=draft.answer)


def _gist(answer: str) -> tuple[str, ...]:
    return tuple(word for word in screening.words(answer) if word not in {"a", "an", "the"})


class OptionShuffler:
    """Shuffles options, and gives each key a place that has been used least so far."""

    def __init__(self, options: int) -> None:
        self._uses = [0] * options

    def shuffle(self, id: str, draft: QuestionDraft, *, copies: int = 1) -> dict[str, Any]:
        """The fields of a question's record. A matched set is shuffled once, for all of its `copies`."""
        options, key, random = draft.distractors, None, Random(id)
        if options:
            key = random.choice([place for place, uses in enumerate(self._uses) if uses == min(self._uses)])
            self._uses[key] += copies
            random.shuffle(options)
            options.insert(key, draft.answer)
        return {
            "options": options,
            "key": key,
            **draft.model_dump(include={"question", "answer", "rationale"}),
        }
