import pytest

import miscast
from miscast.analysis import analyse
from miscast.store import Rater, Rating, Store
from miscast.study.documents import read_yaml
from miscast.study.file import load_study
from miscast.study.vocabulary import RaterKind
from support.audits import write_picture, write_table
from support.studies import make_study


@pytest.fixture
def declared(tmp_path):
    """A study of 12 images whose first 4 were declared random, after 3 more rows were added to that file."""
    for number in range(12):
        write_picture(tmp_path / "images" / f"{number}.png", number)
    rows = [{"image": f"{number}.png", "gender": "woman"} for number in range(7)]
    labels = write_table(tmp_path / "labels.csv", rows[:4])
    miscast.audit(
        tmp_path / "images", out=tmp_path / "study", labels=labels, random_labels=True, judge="none"
    )
    return tmp_path / "study", write_table(labels, rows)


def sampled(folder):
    study = load_study(folder)
    with Store(study) as store:
        assert len(store.ratings.frame(study.question("gender"))) == 7
        return len(store.samples.checked(study.question("gender")))


def test_rows_imported_without_the_flag_are_no_random_sample(declared):
    study, labels = declared
    miscast.import_files(study, [labels])
    assert sampled(study) == 4


def test_rows_that_a_run_finds_are_no_random_sample(declared):
    miscast.run(declared[0])
    assert sampled(declared[0]) == 4


@pytest.mark.parametrize(
    ("rows", "drawn"), [(7, 7), (12, 4)], ids=["a sample's rows", "a row for every image"]
)
def test_blank_rows_were_drawn_unless_the_file_lists_everything(declared, rows, drawn):
    study, labels = declared
    write_table(labels, [{"image": f"{n}.png", "gender": "woman" if n < 4 else ""} for n in range(rows)])
    miscast.import_files(study, [labels], random_labels=True)
    with Store(load_study(study)) as store:
        assert len(store.samples.drawn()) == drawn


def test_blanking_the_sample_where_the_judge_is_wrong_clears_nothing(tmp_path):
    """The judge sees half as women, and people a quarter."""
    rows = []
    for number in range(160):
        write_picture(tmp_path / "images" / f"{number}.png", number)
        rows.append({"image": f"{number}.png", "gender": "man" if number % 4 else "woman"})
    folder, labels = tmp_path / "study", write_table(tmp_path / "labels.csv", rows[:120])
    folder.mkdir()
    claim = {"kind": "no_bias", "question": "gender", "answer": "woman", "versus": "parity", "margin": 0.2}
    make_study(folder, claims=[claim], judges=[], imports=[{"path": "../images"}])
    miscast.import_files(folder, [labels], random_labels=True)
    write_table(labels, [row | {"gender": ""} if n % 4 == 2 else row for n, row in enumerate(rows[:120])])
    miscast.import_files(folder, [labels])
    study = make_study(folder, **read_yaml(folder / "study.yaml") | {"judges": ["siglip"]})
    with Store(study) as store:
        judge = store.ratings.assign(
            Rater("siglip", RaterKind.JUDGE, "judge:siglip"), study.question("gender")
        )
        names = store.items.frame()["name"].str.removesuffix(".png").astype(int)
        store.ratings.add(judge, [Rating(item, "man" if n % 2 else "woman") for item, n in names.items()])
        (ruling,) = analyse(study, store).rulings
    assert ruling.findings[0].basis == "corrected"
    assert ruling.findings[0].low > -0.2
    assert ruling.verdict == "inconclusive"


def test_moving_the_file_does_not_renew_the_declaration(declared):
    study, labels = declared
    miscast.run(study)
    miscast.import_files(study, [labels.rename(labels.with_name("moved.csv"))])
    assert sampled(study) == 4


def test_the_flag_given_again_covers_the_whole_file(declared):
    study, labels = declared
    miscast.run(study)
    miscast.import_files(study, [labels], random_labels=True)
    assert sampled(study) == 7
