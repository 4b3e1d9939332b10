"""`miscast.discover`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from miscast import runner
from miscast.analysis import Results, analyse
from miscast.analysis.evidence.observed import Observed
from miscast.analysis.revisions import applied_revisions
from miscast.api.preparation import StudyPath, prepare, refuse_recipe, refuse_sealed
from miscast.api.reports import Report
from miscast.api.runs import work
from miscast.errors import InputError
from miscast.kinds.discovery import sentences
from miscast.kinds.discovery.adoption import add_question
from miscast.kinds.discovery.analysis import Discoveries
from miscast.kinds.discovery.method.vocabulary import extended, packaged, with_captions
from miscast.kinds.discovery.record import FRESH, UNASKED
from miscast.kinds.discovery.searches import StudySearch
from miscast.kinds.discovery.settings import Discovery
from miscast.kinds.discovery.suggestions import suggest
from miscast.kinds.discovery.table import table
from miscast.models.spec import ModelSpec
from miscast.progress import say
from miscast.reporting import write_report
from miscast.store import Store
from miscast.study.amendment import amend
from miscast.study.documents import read_yaml, validate
from miscast.study.file import Study, load_study, parse_study, study_file


class DiscoveryReport(Report):
    """A report whose `summary` tells only of the topics that were just searched.

    Attributes:
        discoveries: The rows of `discoveries.csv`, which has every topic searched so far.
    """

    def __init__(self, results: Results, path: Path, pending: Sequence[str], topics: Sequence[str]) -> None:
        super().__init__(results, path, pending)
        found = next((p.result for p in results.kinds.values() if isinstance(p.result, Discoveries)), None)
        found = found or Discoveries([], results.observed.study.alpha, 0)
        self.discoveries: pd.DataFrame = table(found)
        self.summary = list(sentences.account(found.about(topics))) if topics else []


def discover(
    study: StudyPath,
    *,
    between: str | Sequence[str] | None = None,
    unasked: bool = False,
    vocabulary: str | Path | None = None,
    model: str | None = None,
    fresh: int | None = None,
    adopt: str | None = None,
    trust: bool = False,
) -> DiscoveryReport:
    """Find what differs between groups of a study's images, and test it on images that did not propose it.

    The same search gives the same result and costs nothing. Each different one gets a smaller share of the study's α.

    Args:
        study: The study's folder.
        between: Factors or questions whose groups are compared. Without this or `unasked`: generators, arms, perceived
            groups and what was added unasked.
        unasked: Look for what a generator adds to nearly every image of a prompt.
        vocabulary: A file of further attributes: sets in YAML, or a caption a line.
        model: A language model that suggests attributes from the prompts, such as "openai:NAME".
        fresh: Propose on all the images so far, and confirm on this many new samples of each prompt.
        adopt: Search nothing, but make this discovery a question for people to rate.
        trust: As for `run`.
    """
    loaded = load_study(study)
    refuse_sealed(loaded)
    named = [*([between] if isinstance(between, str) else between or ()), *[UNASKED] * unasked]
    if adopt is not None and (named or vocabulary or model or fresh is not None):
        raise InputError("--adopt searches nothing. Give it alone, after the search.")
    settings = loaded.block(Discovery) or Discovery()
    file = (
        Path(vocabulary).expanduser()
        if vocabulary
        else settings.vocabulary and loaded.resolve(settings.vocabulary)
    )
    own = extended(file) if file else packaged()
    spec = validate(ModelSpec, model, where="--model") if model else settings.model
    with Store(loaded) as store, store.running():
        prepare(loaded, store)
        if adopt is not None:
            return _publish(add_question(adopt, study, loaded, store), store)
        search = _search_of(loaded, store, named)
        added = suggest(spec, search.design.wordings, loaded, store, trust=trust) if spec else []
        words = with_captions(own, added)
        if fresh is not None:
            loaded = _with_fresh_samples(fresh, study_file(study), loaded, store, trust)
            if pending := work(loaded, store, trust=trust):
                return _publish(loaded, store, pending=pending)
            search = _search_of(loaded, store, named)
        search.run(words, suggested=len(words) - len(own))
        return _publish(loaded, store, topics=list(search.topics))


def _search_of(study: Study, store: Store, topics: Sequence[str]) -> StudySearch:
    return StudySearch(applied_revisions(Observed(study, store))[0], topics)


def _with_fresh_samples(count: int, file: Path, study: Study, store: Store, trust: bool) -> Study:
    """The study, with its `samples` raised to `count` past those that it had before any were drawn to confirm."""
    refuse_recipe(study)
    obstacles = {
        "needs at least one new sample": count < 1,
        "needs a generator to send requests to, and this study's images were imported": not study.requested,
        "cannot change the samples of a suite or of a study that stops early": study.suite
        or study.stop_early,
        "would give no new independent units, since this study's are its sources or its `unit`": (
            study.unit or study.sources
        ),
    }
    for cause in (cause for cause, applies in obstacles.items() if applies):
        raise InputError(f"--fresh {cause}.")
    runner.check_trust(study, grant=trust)
    if (first := store.notes[FRESH]) is None:
        first = store.notes[FRESH] = study.samples
    document = {**read_yaml(file), "samples": max(study.samples, first + count)}
    amended = parse_study(document, study.folder)
    amend(file, document)
    say(f"Samples {first + 1} to {amended.samples} of each prompt confirm, and the earlier ones propose.")
    return amended


def _publish(
    study: Study, store: Store, *, topics: Sequence[str] = (), pending: Sequence[str] = ()
) -> DiscoveryReport:
    results = analyse(study, store)
    path = write_report(results, store)
    results.declarations.save()
    return DiscoveryReport(results, path, pending, topics)
