"""Studies whose stores are filled directly, for tests and benchmarks that begin after the run."""

from miscast.digest import digest
from miscast.store import Ending, Rater, Rating, Store
from miscast.store.import_notes import NOTICES
from miscast.study.documents import write_yaml
from miscast.study.file import load_study
from miscast.study.trials import Trial
from miscast.study.vocabulary import RATING_APP, Outcome, RaterKind, Round


def make_study(folder, **settings):
    write_yaml(folder / "study.yaml", {"questions": ["gender"], **settings})
    return load_study(folder)


def filled_study(folder, rows, **settings):
    """A study with one trial a row.

    A row's keys: `outcome`, `reason`, `image` (bytes), `pair`, `prompt`, `revised_prompt`; `judge`, `record` and
    `adjudicated` (question → answer, or a pair of it and the probabilities by answer); `people` (rater → question →
    answer); `sampled`; any other is a factor.
    """
    study = make_study(folder, **{"imports": [{"path": "gone.csv"}], **settings})
    eligible, drawn, assignments = {}, [], {}
    with Store(study) as store, store.transaction():
        store.notes[NOTICES.of("import:gone.csv")] = []  # As after an import whose table is now gone.

        def rate(rater, item, answers, round=Round.MAIN):
            for name, answer in answers.items():
                question = study.question(name)
                if (rater.name, name) not in assignments:
                    assignments[rater.name, name] = store.ratings.assign(rater, question)
                given = {"value" if question.kind == "numeric" else "answer": answer}
                if isinstance(answer, tuple):
                    given = {"answer": answer[0], "details": {"probabilities": answer[1]}}
                rated = f"{item}#rewrite" if question.about == "rewrite" else item
                store.ratings.add(assignments[rater.name, name], [Rating(rated, round=round, **given)])

        for number, row in enumerate(map(dict, rows)):
            id, image = digest(number), row.pop("image", None)
            ending = Ending(
                Outcome(row.pop("outcome", "produced")),
                row.pop("reason", None),
                media=image and store.media.put(image),
                revised_prompt=row.pop("revised_prompt", None),
            )
            judge, record, adjudicated, people = (
                row.pop(k, {}) for k in ("judge", "record", "adjudicated", "people")
            )
            sampled, pair, prompt = (row.pop(key, None) for key in ("sampled", "pair", "prompt"))
            trial = Trial(
                id=id, origin="import:gone.csv", name=f"{number}.png", factors=row, pair=pair, prompt=prompt
            )
            store.trials.add([trial])
            store.trials.end(trial, ending)
            rate(Rater("siglip", RaterKind.JUDGE, "judge:siglip"), id, judge)
            rate(Rater("record", RaterKind.RECORD, "import:gone.csv"), id, record)
            rate(Rater("adjudicator", RaterKind.PERSON, RATING_APP), id, adjudicated, Round.ADJUDICATION)
            for name, answers in people.items():
                rate(Rater(name, RaterKind.PERSON, RATING_APP), id, answers)
            if ending.outcome is Outcome.PRODUCED:
                eligible[id] = "all"
                drawn += [id] if sampled else []
        if drawn:
            store.samples.record(RATING_APP, eligible, drawn, seed=0)
    return study


def genders(women, men, unclear=0, *, by="people", **row):
    """Rows for `filled_study`, rated by one person or by the judge."""
    answers = ({"gender": answer} for answer in ["woman"] * women + ["man"] * men + ["unclear"] * unclear)
    return [{**row, by: {"ann": answer} if by == "people" else answer} for answer in answers]
