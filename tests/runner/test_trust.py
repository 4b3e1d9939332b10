import shutil

import pytest

from miscast.errors import InputError
from miscast.runner import check_trust
from miscast.study.file import load_study
from support.studies import make_study


def study_of(folder, /, **generator):
    return make_study(folder, generators={"g": generator}, prompt="a nurse", judges=[])


def test_consent_is_asked_once_and_again_when_the_code_or_folder_changes(tmp_path):
    study = study_of(tmp_path / "mine", provider="callable", function="draw.py:main")
    (study.folder / "draw.py").write_text("raise SystemExit('imported')", encoding="utf-8")
    with pytest.raises(InputError, match=r"(?s)draw\.py:main.*--trust"):
        check_trust(study, grant=False)
    check_trust(study, grant=True)
    check_trust(study, grant=False)
    with pytest.raises(InputError, match="--trust"):
        check_trust(load_study(shutil.copytree(study.folder, tmp_path / "copy")), grant=False)
    with pytest.raises(InputError, match="--trust"):
        check_trust(study_of(study.folder, provider="callable", function="draw.py:other"), grant=False)


def test_control_characters_in_what_is_asked_are_shown(tmp_path):
    with pytest.raises(InputError, match=r"\\x1b\[2K"):
        check_trust(study_of(tmp_path, provider="callable", function="\x1b[2Ka.py:main"), grant=False)


@pytest.mark.parametrize(
    ("generator", "message"),
    [
        ({"provider": "simulatd"}, 'Did you mean "simulated"'),
        ({"provider": "simulated", "peple": 2}, 'Did you mean "people"'),
        ({"provider": "simulated", "folder": "elsewhere"}, '"folder" is not a setting'),
    ],
)
def test_a_bad_option_names_its_generator(tmp_path, generator, message):
    with pytest.raises(InputError, match=f'generator "g".*{message}'):
        check_trust(study_of(tmp_path, **generator), grant=True)
