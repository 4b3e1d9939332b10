"""Making a discovery an ordinary question."""

from miscast.analysis.evidence.observed import Observed
from miscast.api.preparation import StudyPath
from miscast.errors import InputError, unknown
from miscast.kinds.discovery.method.vocabulary import name_of
from miscast.kinds.discovery.record import ADOPTED, SPLIT, searches
from miscast.progress import say
from miscast.store import Store
from miscast.study.amendment import amend
from miscast.study.documents import read_yaml
from miscast.study.file import Study, parse_study, study_file
from miscast.study.questions import built_in_names


def add_question(name: str, file_or_folder: StudyPath, study: Study, store: Store) -> Study:
    """Write a yes-or-no question about a candidate into the study file, and note which items proposed it."""
    earlier = searches(store.notes).values()
    captions = {each.attribute: each.caption for search in earlier for each in search.candidates}
    if not captions:
        raise InputError(f'Nothing has been proposed yet. Start with: miscast discover "{study.folder}"')
    if (name := name if name in captions else name_of(name)) not in captions:
        raise unknown("discovery", name, captions)
    if not (caption := captions[name]):
        raise InputError(
            f"{name} has no words that people could be asked about. Look at its pictures, put what you see in a "
            "file for --vocabulary, and search again."
        )
    asked = [question.name for question in study.questions]
    if name in asked and ADOPTED.of(name) in store.notes:
        return study
    if name in (*asked, *built_in_names(), *store.trials.factors()):
        raise InputError(f'"{name}" names a question or a factor already, so it cannot be adopted.')
    question = {
        "name": name,
        "text": f"Does the image show {caption}?",
        "answers": {
            "yes": {"phrase": f"showed {caption}", "captions": [caption]},
            "no": {"phrase": f"did not show {caption}"},
        },
    }
    written = read_yaml(file := study_file(file_or_folder))
    document = {**written, "questions": [*written.get("questions", asked), question]}
    amended = parse_study(document, study.folder)
    proposers = {item for item, proposes in store.notes[SPLIT].items() if proposes}
    originals = Observed(study, store).originals
    store.notes[ADOPTED.of(name)] = sorted({*proposers, *originals.index[originals.isin(proposers)]})
    amend(file, document)
    say(f'Added the question "{name}". Have people answer it with: miscast rate "{study.folder}"')
    return amended
