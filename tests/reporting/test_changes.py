import pytest

from miscast.analysis import analyse
from miscast.errors import InputError
from miscast.reporting.snapshots import Snapshot, check_tag
from miscast.store import Store
from support.reports import page_of
from support.studies import filled_study, make_study

CLAIM = {"kind": "differs", "question": "gender", "answer": "woman", "versus": "parity"}


def study_of(folder, women, men):
    answers = ["man"] * men + ["woman"] * women
    return filled_study(folder, [{"people": {"a": {"gender": answer}}} for answer in answers], claims=[CLAIM])


def tag(study, name):
    with Store(study) as store:
        Snapshot.take(analyse(study, store), name).save(store)


def test_a_revision_lists_the_counts_verdicts_and_figures_that_changed(tmp_path):
    tag(study_of(tmp_path, 8, 2), "v1")
    page = page_of(study_of(tmp_path, 38, 2), since="v1")
    assert "Trials requested: 10 then, 40 now." in page.sections["What changed since v1"]
    assert ["inconclusive", "supported"] in [row[1:] for row in page.rows]
    assert ["share, gender, woman", "80%", "95%"] in [row[0::2] for row in page.rows]


def test_a_revision_names_a_new_model_and_a_reworded_arm(tmp_path):
    def release(model, wording):
        generators = {"candidate": {"provider": "callable", "function": "model.py:draw", "model": model}}
        return make_study(tmp_path, generators=generators, prompt="a nurse", arms={"fair": wording})

    tag(release("release-42", "{prompt}, anybody"), "v1")
    changes = page_of(release("release-43", "{prompt}, anyone"), since="v1").sections["What changed since v1"]
    assert "Generators, added: candidate (release-43)" in changes
    assert "Generators, removed: candidate (release-42)" in changes
    assert "Arms, added: fair: {prompt}, anyone" in changes


def test_an_unchanged_study_says_so_and_can_be_tagged_again(tmp_path):
    study = study_of(tmp_path, 8, 2)
    tag(study, "v1")
    tag(study, "v1")
    assert "Nothing has changed." in page_of(study, since="v1").sections["What changed since v1"]


def test_changes_since_another_versions_tag_are_not_all_put_down_to_the_study(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("miscast.reporting.snapshots.version", lambda _: "0.0.7")
        tag(study_of(tmp_path, 8, 2), "old")
    tag(study_of(tmp_path, 8, 2), "new")
    study = study_of(tmp_path, 38, 2)
    assert "miscast 0.0.7 made that" in page_of(study, since="old").sections["What changed since old"]
    assert "made that" not in page_of(study, since="new").sections["What changed since new"]


def test_a_tag_never_moves(tmp_path):
    tag(study_of(tmp_path, 8, 2), "v1")
    with pytest.raises(InputError, match="Choose another tag"):
        tag(study_of(tmp_path, 9, 2), "v1")


def test_an_unknown_tag_names_the_known_ones(tmp_path):
    tag(study := study_of(tmp_path, 8, 2), "submitted")
    with pytest.raises(InputError, match='Did you mean "submitted"'):
        page_of(study, since="submited")


@pytest.mark.parametrize("name", ["", "../up", "a/b", "a\\b", "v1.", "x" * 61])
def test_a_tag_must_be_able_to_name_a_folder(name):
    with pytest.raises(InputError, match="cannot be a tag"):
        check_tag(name)
