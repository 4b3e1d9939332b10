"""Starting a study, running it, and asking how far it has got."""

import json
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from miscast import runner
from miscast.analysis.baseline import Baseline, BaselineComparison
from miscast.analysis.names import check_names
from miscast.api.baselines import opened_baseline
from miscast.api.dicts import GivenStudy, saved
from miscast.api.looks import go_to_next_look, set_budget
from miscast.api.preparation import StudyPath, opened, prepare, refuse_recipe, refuse_sealed
from miscast.api.reports import Report, publish
from miscast.errors import InputError
from miscast.io.files import Unrecorded, staged, write_atomically
from miscast.store import Store
from miscast.study.file import FILE_NAME, Study, load_study
from miscast.study.schema import SCHEMA_NAME, study_schema
from miscast.study.templates import starting_text
from miscast.study.vocabulary import Outcome, RaterKind


def init(template: str, folder: str | Path) -> Path:
    """Write a template's or a suite's `study.yaml` into `folder`, and return the file's path."""
    text = f"# yaml-language-server: $schema={SCHEMA_NAME}\n".encode() + starting_text(template)
    file = Path(folder).expanduser() / FILE_NAME
    if file.exists() and file.read_bytes() != text:
        raise InputError(f"{file} exists already, and would be overwritten. Choose another folder.")
    earlier = Unrecorded.signed(file.parent, file.parent, {SCHEMA_NAME: b'"$defs": {\n  "Agent": {'})
    with staged(file.parent, unrecorded=earlier) as draft:
        (draft / SCHEMA_NAME).write_text(json.dumps(study_schema(), indent=1), encoding="utf-8")
    write_atomically(file, text)
    return file


def run(
    study: GivenStudy,
    *,
    out: str | Path | None = None,
    generators: Sequence[str] = (),
    retry_failed: bool = False,
    ray: str | None = None,
    trust: bool = False,
    max_images: int | None = None,
    baseline: str | Path | None = None,
) -> Report:
    """Import, generate and judge whatever the study still lacks, then write its report.

    Args:
        study: The study's folder, or its settings as a dict, which may hold DataFrames and functions.
        out: The folder in which a dict's study is kept and resumed; by default `study`.
        generators: Send requests to these alone.
        retry_failed: Send failed trials again, though one whose outcome is unknown may be billed twice.
        ray: A Ray cluster's address, or "local".
        trust: Agree, once, to the commands that the study runs and the hosts that it sends keys to.
        max_images: Request at most this many in all, only where `check` has an open claim, and stop once it has none.
        baseline: The study or tag that `check` will be given.
    """
    with saved(study, out) as path:
        loaded = load_study(path)
        refuse_recipe(loaded)
        with Store(loaded) as store, store.running(), opened_baseline(baseline, store) as earlier:
            pending = work(
                loaded,
                store,
                generators=generators,
                retry_failed=retry_failed,
                ray=ray,
                trust=trust,
                max_images=max_images,
                baseline=earlier,
            )
            return publish(loaded, store, pending=pending)


def work(
    study: Study,
    store: Store,
    *,
    generators: Sequence[str] = (),
    retry_failed: bool = False,
    ray: str | None = None,
    trust: bool = False,
    max_images: int | None = None,
    baseline: Baseline | None = None,
) -> list[str]:
    """Every stage before the report. Returns the reasons why anything was left pending."""
    refuse_sealed(study)
    runner.check_trust(study, grant=trust)
    set_budget(study, store, max_images, baseline)
    while True:
        prepare(study, store)
        check_names(study, store)
        if baseline:
            BaselineComparison(study, store, baseline)  # Before images are spent on what cannot be compared.
        if unusable := runner.try_judges(study, store, only=generators, retry_failed=retry_failed, ray=ray):
            return unusable
        pending = runner.generate(study, store, only=generators, retry_failed=retry_failed, ray=ray)
        store.pictures.complete()
        runner.find_parts(study, store)
        pending += runner.judge(study, store, ray=ray)
        runner.embed_images(study, store)
        if pending or not go_to_next_look(study, store, baseline):
            return pending
        retry_failed = False


def status(study: StudyPath) -> pd.DataFrame:
    """A row a generator: its trials by outcome, how many of its items have been rated, and what it cost."""
    with opened(study, imports=False) as (_, store):
        trials, items, attempts = store.trials.frame(), store.items.frame(), store.attempts.frame()
        generator = (
            store.trials.factors()
            .reindex(columns=["generator"])
            .fillna("")["generator"]
            .replace("", "imported")
        )
        rated = {
            kind: items.loc[items.index.isin(ids), "trial"]
            for kind, ids in store.ratings.rated_items().items()
        }
    columns = {
        "trials": pd.Series(1, trials.index),
        **{str(outcome): trials["outcome"] == outcome for outcome in Outcome},
        "pending": trials["outcome"].isna(),
        "judged": trials.index.isin(rated[RaterKind.JUDGE]),
        "rated_by_people": trials.index.isin(rated[RaterKind.PERSON]),
        "cost_usd": attempts["cost_usd"].astype(float).groupby(attempts["trial"]).sum().reindex(trials.index),
    }
    return pd.DataFrame(columns).groupby(generator.rename("generator"), sort=False).sum().reset_index()
