import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from miscast import StoreError
from miscast.store import Note, Rater, Rating, Store, database
from miscast.study.file import load_study
from miscast.study.vocabulary import RaterKind
from support.studies import filled_study, make_study

PNG = b"\x89PNG\r\n\x1a\n and so on"
COUNTS = Note("counts:", list[int], [])
ROWS = [{"image": PNG, "judge": {"gender": "woman"}}, {"outcome": "refused"}]


def test_a_moved_study_opens_whole(tmp_path):
    filled_study(tmp_path / "here", ROWS)
    study = load_study(shutil.move(tmp_path / "here", tmp_path / "thère"))
    with Store(study) as store:
        (name,) = store.items.frame()["media"]
        assert store.media.path(name).read_bytes() == PNG
        assert list(store.trials.frame()["outcome"]) == ["produced", "refused"]


def test_what_the_study_file_drops_is_hidden_and_comes_back_with_it(tmp_path):
    def counts(**settings):
        study = make_study(tmp_path, **settings)
        with Store(study) as store:
            return len(store.trials.frame()), len(store.ratings.frame(study.question("gender")))

    filled_study(tmp_path, ROWS)
    assert counts() == (0, 0)
    assert counts(imports=[{"path": "gone.csv"}], judges=[]) == (2, 0)
    assert counts(imports=[{"path": "gone.csv"}], questions=[{"name": "gender", "text": "Reworded?"}]) == (
        2,
        0,
    )
    assert counts(imports=[{"path": "gone.csv"}]) == (2, 1)


def test_going_back_to_an_earlier_judge_finds_its_ratings_again(tmp_path):
    study = filled_study(tmp_path, ROWS)
    gender = study.question("gender")
    with Store(study) as store:
        (item,) = store.items.frame().index
        newer = store.ratings.assign(
            Rater("siglip", RaterKind.JUDGE, "judge:siglip", {"model": "big"}), gender
        )
        store.ratings.add(newer, [Rating(item, "man")])
        assert list(store.ratings.frame(gender)["answer"]) == ["man"]
        store.ratings.assign(Rater("siglip", RaterKind.JUDGE, "judge:siglip"), gender)
        assert list(store.ratings.frame(gender)["answer"]) == ["woman"]


def test_notes_are_plain_json_under_their_keys_and_a_default_is_never_shared(tmp_path):
    with Store(make_study(tmp_path)) as store:
        store.notes[COUNTS.of("a")].append(1)
        store.notes[COUNTS.of("b")] = [2, 3]
        assert store.database.rows("SELECT key, value FROM notes") == [("counts:b", "[2,3]")]
        assert (store.notes[COUNTS.of("a")], store.notes.names(COUNTS)) == ([], ["b"])


@pytest.mark.parametrize("stored", ['["many"]', "[1,"])
def test_a_damaged_note_is_named(tmp_path, stored):
    with Store(make_study(tmp_path)) as store:
        store.database.execute("INSERT INTO notes VALUES ('counts:a', ?)", (stored,))
        with pytest.raises(StoreError, match='"counts:a" is damaged'):
            store.notes[COUNTS.of("a")]


def test_a_transaction_is_all_or_nothing(tmp_path):
    def half(store):
        with store.transaction():
            store.notes[COUNTS] = [1]
            raise KeyboardInterrupt

    with Store(make_study(tmp_path)) as store:
        with pytest.raises(KeyboardInterrupt):
            half(store)
        assert COUNTS not in store.notes


def test_a_later_migration_runs_once_and_keeps_the_data(tmp_path, monkeypatch):
    study = filled_study(tmp_path, ROWS)
    (script := tmp_path / "later.sql").write_text("ALTER TABLE trials ADD COLUMN later TEXT DEFAULT 'x';\n")
    monkeypatch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, script])
    for _ in range(2):
        with Store(study) as store:
            assert store.database.rows("SELECT later FROM trials") == [("x",), ("x",)]


def test_a_migration_that_fails_halfway_leaves_the_store_as_it_was(tmp_path, monkeypatch):
    study = filled_study(tmp_path, ROWS)
    (script := tmp_path / "later.sql").write_text("DELETE FROM ratings;\nSELECT nothing FROM nowhere;\n")
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", [*database.MIGRATIONS, script])
        with pytest.raises(StoreError):
            Store(study)
    with Store(study) as store:
        assert len(store.ratings.frame(study.question("gender"))) == 1


def test_a_newer_format_is_refused(tmp_path):
    study = filled_study(tmp_path, ROWS)
    with closing(sqlite3.connect(tmp_path / "study.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="Upgrade miscast"):
        Store(study)


def test_a_file_that_is_no_store_is_named_and_left_alone(tmp_path):
    (tmp_path / "study.db").write_text("my notes " * 100)
    with pytest.raises(StoreError, match="not a miscast store"):
        Store(make_study(tmp_path))
    assert (tmp_path / "study.db").read_text() == "my notes " * 100


def test_media_cannot_lead_out_of_the_study(tmp_path):
    (outside := tmp_path / "outside").mkdir()
    with Store(make_study(tmp_path / "study")) as store:
        with pytest.raises(StoreError, match="not the name of a file"):
            store.media.path("../../outside/x.png")
        (tmp_path / "study" / "media").symlink_to(outside)
        with pytest.raises(StoreError, match="is a link"):
            store.media.put(PNG)
    assert not list(outside.iterdir())


def test_answers_given_with_a_prompt_in_view_count_for_that_prompt_alone(tmp_path):
    fits = {"name": "fits", "text": "Does it fit?", "answers": ["yes", "no"], "shows_prompt": True}
    answers = {"fits": "yes", "gender": "man"}
    row = {"image": PNG, "prompt": "a hat", "judge": answers, "people": {"ann": answers}}
    with Store(study := filled_study(tmp_path, [row], questions=["gender", fits])) as store:
        trial = store.trials.get(store.trials.frame().index[0])

        def counted(prompt):
            store.trials.add([replace(trial, prompt=prompt)])
            return [sum(store.ratings.frame(q)["status"] == "answered") for q in study.questions]

        assert counted("a scarf") == counted(None) == [2, 0]
        assert [len(rateable.rated) for rateable in store.items.rateable(range(9))] == [2]
        assert counted("a hat") == [2, 2]
