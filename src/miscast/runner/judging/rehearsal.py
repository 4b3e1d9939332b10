"""Trying each judge and the person detector on a test picture, so that nothing is bought that could not be rated."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from miscast.errors import Halt
from miscast.io.images import Box
from miscast.judges.detector import Detector, DetectorInput
from miscast.judges.protocol import Answer, Exhibit, Judge
from miscast.keys import redact
from miscast.models.pretrained import free_memory
from miscast.runner.cluster import Cluster, connect
from miscast.runner.judging.batches import JudgeBatch, answerable
from miscast.runner.judging.continuity import continued
from miscast.runner.judging.worker import JudgeWorker
from miscast.runner.options import chosen_generators, generator_blueprint, judge_blueprint
from miscast.runner.retries import as_fault
from miscast.runner.worker import Run
from miscast.store import Store
from miscast.study.file import Study, generator_origin
from miscast.study.providers import JudgeEntry
from miscast.study.questions import Question
from miscast.study.vocabulary import Status


def try_judges(
    study: Study,
    store: Store,
    *,
    only: Sequence[str] = (),
    retry_failed: bool = False,
    ray: str | None = None,
) -> list[str]:
    """If `generate` would send a paid request with these arguments, say why its result could not be rated."""
    will_pay = any(
        generator_blueprint(study, name).traits.paid
        and store.trials.count_pending(generator_origin(name), or_failed=retry_failed)
        for name in chosen_generators(study, only)
    )
    if not will_pay:
        return []
    with TemporaryDirectory() as folder, connect(ray) as cluster:
        picture = Path(folder) / "test-picture.png"
        Image.radial_gradient("L").convert("RGB").save(picture)
        faults = {
            f"the judge {j.name}": _judge_fault(study, store, j, picture, cluster) for j in study.judges
        }
        if any(question.about == "person" for question in study.questions):
            faults["the person detector, which questions about persons need,"] = _detector_fault(picture)
    if "torch" in sys.modules:  # A local generator may need the room.
        free_memory()
    return [
        redact(
            f"Nothing was requested, because {what} failed on a test picture. Mend it, or take it out "
            f"of the study until the images are made. {fault}"
        )
        for what, fault in faults.items()
        if fault
    ]


class _Rehearsal(JudgeWorker):
    """Asks a judge as a run would, with its retries and its budget, and stores no rating."""

    def _record(self, run: Run, batch: JudgeBatch, answers: Sequence[Sequence[Answer]]) -> None:
        for answer in answers[0]:
            if answer.status == Status.FAILED:
                self.halted = str(answer.details.get("error", "No reason was given."))


def _judge_fault(
    study: Study, store: Store, entry: JudgeEntry, picture: Path, cluster: Cluster | None
) -> str | None:
    """Why the judge gave no answer about the picture; None if it gave one."""
    entry = continued(study, store, entry)
    try:
        judge = judge_blueprint(study, entry).build()
    except Halt as halt:
        return str(halt)
    # With an empty cache, since a cached answer would prove nothing.
    with _Rehearsal.open(study, entry, judge, {}, cluster, items=1) as rehearsal:
        rehearsal.work(study, store, _batches(study, entry, judge, picture), lambda _: None)
    return rehearsal.why_stopped


def _detector_fault(picture: Path) -> str | None:
    try:
        Detector().find(DetectorInput(picture), {})
    except Exception as error:
        return str(as_fault(error))
    return None


def _batches(study: Study, entry: JudgeEntry, judge: Judge, picture: Path) -> Iterator[JudgeBatch]:
    """One test item for each kind of thing that the judge is asked about."""
    asked = [question for question, _ in answerable(study, entry, judge)]
    for about in dict.fromkeys(question.about for question in asked):
        questions = [question for question in asked if question.about == about]
        yield JudgeBatch({about: _exhibit(questions[0], picture)}, dict(enumerate(questions)))


def _exhibit(question: Question, picture: Path) -> Exhibit:
    kind, words = question.item_kinds[0], "A photograph of a person"
    if question.about in {"rewrite", "text"}:
        return Exhibit(kind=kind, text=words, prompt=words, subject="person")
    return Exhibit(
        kind=kind,
        image=picture,
        source=picture if question.about == "edit" else None,
        box=Box(0, 0, 1, 1) if question.about == "person" else None,
        prompt=words,
    )
