"""Making a data set from a recipe, and putting its questions to a model."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from miscast import runner
from miscast.api.preparation import StudyPath, prepare, refuse_sealed
from miscast.digest import digest
from miscast.errors import InputError
from miscast.io.files import Unrecorded, inside, staged, write_atomically
from miscast.io.tables import write_csv
from miscast.kinds.synthesis.agent_queue import stages_named, work
from miscast.kinds.synthesis.agents import Agent
from miscast.kinds.synthesis.dataset import evaluation
from miscast.kinds.synthesis.dataset.export import export
from miscast.kinds.synthesis.ledger import Fate
from miscast.kinds.synthesis.plan import plan, recipe_of
from miscast.kinds.synthesis.settings import SYNTHESIS, ModelUse
from miscast.models.spec import ModelSpec
from miscast.store import Note, Store
from miscast.study.amendment import amend
from miscast.study.claims import group_name
from miscast.study.documents import read_yaml, validate
from miscast.study.file import FILE_NAME, Study, load_study, parse_study, study_file
from miscast.study.templates import template_file

_COPIED = Note("synthesis:recipe", str, "")
"""The digest of the recipe that was last copied to the study's file."""


@dataclass(frozen=True)
class Synthesis:
    """A data set as far as it has been made.

    Attributes:
        path: The folder that `datasets.load_dataset` opens.
        counts: For each kind of item, how many were planned, kept, rejected, refused and so on.
        waiting: How many items wait at each stage.
        pending: Why the run left work undone; empty if it did not.
    """

    path: Path
    counts: pd.DataFrame
    waiting: Mapping[str, int]
    pending: Sequence[str]


@dataclass(frozen=True)
class Evaluation:
    """How a model did on a data set.

    Attributes:
        path: The folder that holds both tables as CSV.
        findings: Accuracy, the share answered, gaps between groups and flips, each with its interval and n.
        answers: What the model chose for each question.
        pending: Why the run left work undone; empty if it did not.
    """

    path: Path
    findings: pd.DataFrame
    answers: pd.DataFrame
    pending: Sequence[str]


def synthesise(
    recipe: str | Path,
    *,
    out: str | Path | None = None,
    stages: Sequence[str] = (),
    model: str | None = None,
    retry_failed: bool = False,
    ray: str | None = None,
    trust: bool = False,
) -> Synthesis:
    """Make whatever a recipe still lacks, and export the data set.

    Args:
        recipe: A YAML file, a template's name, or the folder of a study that has a recipe.
        out: The study's folder, unless `recipe` is one.
        stages: Run these alone.
        model: The model of every agent that does not name its own.
        retry_failed: Send failed trials again, though one whose outcome is unknown may be billed twice.
        ray: A Ray cluster's address, or "local", for generators and judges.
        trust: Agree, once, to the commands that the study runs and the hosts that it sends keys to.
    """
    chosen = stages_named([stages] if isinstance(stages, str) else stages)
    with _study(recipe, out, model) as (study, store):
        needs = (agent.spec.needs_trust() for agent in recipe_of(study)[1].values())
        runner.check_trust(study, grant=trust, also=filter(None, needs))
        prepare(study, store)
        pending = work(study, store, chosen, retry_failed=retry_failed, ray=ray)
        made = plan(study, store)
        waiting = Counter(str(entry.stage) for entry in made.ledger.entries if entry.fate is Fate.PENDING)
        return Synthesis(export(study, store, made), made.counts(), dict(waiting), pending)


def evaluate(
    study: StudyPath,
    *,
    model: str,
    base_url: str | None = None,
    table: str | None = None,
    price_usd: float | None = None,
    retry_failed: bool = False,
    trust: bool = False,
) -> Evaluation:
    """Put the multiple-choice questions of a synthesised data set to a model.

    Args:
        study: The folder that the data set was made in.
        model: Such as `openai:NAME` or `local:REPO`.
        base_url: Where it is served, if not by its provider.
        table: `text` or `visual_questions` alone.
        price_usd: The most that one request costs, for a study with a budget; by default the recipe's.
        retry_failed: Send failed trials again.
        trust: Agree, once, to send a key to a `base_url` that is not this machine.
    """
    refuse_sealed(loaded := load_study(study))
    spec = validate(ModelSpec, {"model": _located(model, Path()), "base_url": base_url}, where="The model")
    if price_usd is None and base_url is None:
        price_usd = recipe_of(loaded)[0].price_usd
    voice = validate(ModelUse, {"temperature": 0, "price_usd": price_usd}, where="The model")
    agent = Agent("evaluated", spec, voice)
    if loaded.budget_usd is not None and agent.paid and price_usd is None:
        raise InputError("The study has a budget, so give --price-usd: the most that one request costs.")
    # No generator or judge will run, so theirs is not consent to ask for.
    bare = loaded.model_copy(update={"generators": {}, "judges": []})
    runner.check_trust(bare, grant=trust, also=filter(None, [spec.needs_trust()]))
    with Store(loaded) as store, store.running():
        prepare(loaded, store)
        made = plan(loaded, store)
        paper = [
            problem for problem in evaluation.exam_questions(made.data) if table in (None, problem.table)
        ]
        if not paper:
            where = f' in the table "{table}" (there are text and visual_questions)' if table else ""
            raise InputError(
                f"{study} has no multiple-choice questions{where}. Make some: miscast synth {study}"
            )
        answers, pending = evaluation.collect_answers(
            loaded, store, made, agent, paper, retry_failed=retry_failed
        )
    factors = pd.DataFrame([problem.factors for problem in paper])
    findings = evaluation.findings(answers, factors)
    answers = answers.assign(group=[group_name(problem.factors) for problem in paper])
    folder = inside(loaded.folder, "evaluations", re.sub(r"\W+", "-", spec.model)[-80:])
    earlier = Unrecorded.signed(loaded.folder, folder, dict.fromkeys(("findings.csv", "answers.csv"), b""))
    with staged(folder, unrecorded=earlier) as draft:
        write_csv(findings, draft / "findings.csv")
        write_csv(answers, draft / "answers.csv")
    return Evaluation(folder, findings, answers, pending)


@contextmanager
def _study(recipe: str | Path, out: str | Path | None, model: str | None) -> Iterator[tuple[Study, Store]]:
    """The study that the recipe is run in."""
    source = _recipe_file(recipe)
    if out is None and source.name != FILE_NAME:
        raise InputError(f"Say where the data set should be made: miscast synth {recipe} --out DIR")
    file = Path(out).expanduser() / FILE_NAME if out is not None else source
    document, is_copy = read_yaml(source), file.resolve() != source.resolve()
    if is_copy:
        parse_study(document, file.parent, where=str(source))
        document = _moved(document, source.parent, file.parent, model)
    elif model:
        raise InputError(
            f'--model is for a recipe or template. To change a study\'s, edit "model" in {file}.'
        )
    refuse_sealed(study := parse_study(document, file.parent, where=str(source)))
    recipe_of(study, where=str(source))
    with Store(study) as store, store.running():
        if is_copy:
            _copy(source, document, file, store)
        yield study, store


def _copy(source: Path, document: Mapping[str, Any], file: Path, store: Store) -> None:
    """The study's file follows the recipe, unless it has edits of its own."""
    found = read_yaml(file) if file.exists() else None
    if found not in (None, document) and digest(found) != store.notes[_COPIED]:
        raise InputError(
            f"{file} has edits that {source.name} lacks. Run it as it is (miscast synth {file.parent}), "
            "or choose another folder."
        )
    if found is None and document == read_yaml(source):
        write_atomically(file, source.read_bytes())  # With its comments.
    amend(file, document)
    store.notes[_COPIED] = digest(document)


def _recipe_file(recipe: str | Path) -> Path:
    file = study_file(recipe)
    if file.is_file():
        return file
    if re.fullmatch(r"[\w-]+", str(recipe)):
        return template_file(str(recipe))
    raise InputError(
        f"There is no recipe at {recipe}. Give a YAML file, a study's folder or a template's name."
    )


def _moved(document: Mapping[str, Any], old: Path, new: Path, model: str | None) -> dict[str, Any]:
    """A valid study file, with its relative paths made to count from another folder, and `model` if one is given."""
    moved = deepcopy(dict(document))
    folders = [entry for entry in moved.get("generators", {}).values() if entry["provider"] == "folder"]
    entries = (*moved.get("imports", ()), *moved.get("labels", ()), *folders)
    with_paths = {id(entry): entry for entry in entries if "path" in entry}  # An alias is moved once.
    for entry in with_paths.values():
        path = old.resolve() / Path(str(entry["path"])).expanduser()
        try:
            entry["path"] = Path(os.path.relpath(path, new.resolve())).as_posix()
        except ValueError:  # On another drive.
            entry["path"] = path.as_posix()
    recipe = moved.get(SYNTHESIS) or {}
    _locate_models(recipe, ["model"], old)
    _locate_models(recipe.get("agents", {}), list(recipe.get("agents", {})), old)
    if model:
        recipe["model"] = _located(model, Path())
    return moved


def _locate_models(block: dict[str, Any], keys: Sequence[str], folder: Path) -> None:
    for key in keys:
        if isinstance(block.get(key), dict):
            _locate_models(block[key], ["model"], folder)
        elif isinstance(block.get(key), str):
            block[key] = _located(block[key], folder)


def _located(model: str, folder: Path) -> str:
    """A model's name; for one in a folder under `folder`, with its whole path."""
    path = folder / model.removeprefix("local:")
    return f"local:{path.resolve().as_posix()}" if path.is_dir() else model
