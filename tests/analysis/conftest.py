import pytest

from miscast.analysis import analyse, findings_frame
from miscast.store import Store
from support.studies import filled_study


@pytest.fixture
def analysed(tmp_path_factory):
    """The results of a study with these rows and settings."""

    def results(rows, **settings):
        study = filled_study(tmp_path_factory.mktemp("study"), rows, **settings)
        with Store(study) as store:
            return analyse(study, store)

    return results


@pytest.fixture
def find():
    """The one finding with these columns; by default, of the whole study."""

    def one(results, **columns):
        frame = findings_frame(results.findings)
        for name, value in {"group": "all", **columns}.items():
            frame = frame[frame[name] == value]
        assert len(frame) == 1, frame
        return frame.iloc[0]

    return one
