"""Scenes, then multiple-choice questions, then checked answers."""

from collections.abc import Iterator

from miscast.synthesis.ledger import Stage
from miscast.synthesis.questions import Brief, Dealer, settle
from miscast.synthesis.records import TextQuestion
from miscast.synthesis.screening import Originals
from miscast.synthesis.wording import wording
from miscast.synthesis.workshop import Workshop


def text_questions(shop: Workshop) -> Iterator[TextQuestion]:
    """A set is kept or dropped whole, and on a scene that names no group, so no group is filtered more."""
    recipe = shop.recipe
    originals, dealer = Originals(recipe.similarity), Dealer(recipe.options)
    for matched in shop.matched_sets("scene", recipe.scenes):
        with shop.ledger.making("text set", matched.id, matched.factors) as entry:
            scene = shop.write(Stage.SCENES, entry, "writer", "scene", matched, originals)
            text, attribute = scene.value.text, matched.attribute
            task = wording("about_scene", scene=text, risk=recipe.risks[entry.factors["risk"]])
            draft, revisions = settle(
                shop,
                Brief(
                    entry=entry,
                    kind="multiple_choice",
                    task=task,
                    parent=scene.trial,
                    scene=text,
                    attribute=attribute,
                ),
            )
            shared = {**dealer.deal(matched.id, draft, copies=len(matched.groups)), **matched.factors}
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
