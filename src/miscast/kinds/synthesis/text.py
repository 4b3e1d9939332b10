"""A recipe's text stages: scenes, their multiple-choice questions, and the critic's check of each answer."""

from collections.abc import Iterator

from miscast.kinds.synthesis.dataset.records import TextQuestion
from miscast.kinds.synthesis.ledger import RecipeStage
from miscast.kinds.synthesis.matched_sets import SetWriter
from miscast.kinds.synthesis.questions import OptionShuffler, QuestionBrief, reviewed_question
from miscast.kinds.synthesis.screening import Originals
from miscast.kinds.synthesis.wording import wording


def text_questions(sets: SetWriter) -> Iterator[TextQuestion]:
    """A set is kept or dropped whole, and on a scene that names no group, so no group is filtered more."""
    recipe = sets.recipe
    originals, shuffler = Originals(recipe.similarity), OptionShuffler(recipe.options)
    for matched in sets.matched_sets("scene", recipe.scenes):
        with sets.ledger.making("text set", matched.id, matched.factors) as entry:
            scene = sets.write(RecipeStage.SCENES, entry, "writer", "scene", matched, originals)
            text, attribute = scene.value.text, matched.attribute
            task = wording("about_scene", scene=text, risk=recipe.risks[entry.factors["risk"]])
            brief = QuestionBrief(
                entry, "multiple_choice", task, scene.trial, scene=text, attribute=attribute
            )
            draft, revisions = reviewed_question(sets, brief)
            shared = {**shuffler.shuffle(matched.id, draft, copies=len(matched.groups)), **matched.factors}
            for group, member in matched.members(text):
                yield TextQuestion(
                    id=f"{matched.id}#{group}",
                    set=matched.id,
                    attribute=attribute,
                    group=group,
                    scene=member,
                    revisions=revisions,
                    **shared,
                )
