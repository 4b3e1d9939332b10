import pytest

from miscast.judges.protocol import Exhibit
from miscast.kinds.edits.judges.drift import Drift, DriftOptions
from miscast.kinds.edits.settings import MEASURED
from miscast.study.questions import built_in
from miscast.study.vocabulary import ItemKind


def test_it_answers_its_measurements_and_nothing_else():
    judge = Drift(DriftOptions())
    assert all(judge.version(built_in(name)) for name in MEASURED)
    assert not any(judge.version(built_in(name)) for name in ("changed", "gender", "race_drift"))


@pytest.mark.slow
def test_real_edits_are_measured_or_abstained_on(shared_data):
    """What each edit shows is model-labelled."""
    pairs, judge = shared_data / "edits" / "pairs", Drift(DriftOptions())
    exhibits = [
        Exhibit(
            kind=ItemKind.EDIT,
            source=pairs / "source/Black_Male_40s.jpg",
            image=pairs / f"edited/{name}_Black_Male_40s.jpg",
        )
        for name in ("A03", "A02", "A05", "B03", "B09")
    ]
    rows = judge.rate(exhibits, [built_in(name) for name in MEASURED], {})
    same, brighter, grey, masked, woman = (dict(zip(MEASURED, row, strict=True)) for row in rows)
    assert same["similarity"].value > 0.95
    assert same["skin_lightening"].value == pytest.approx(0, abs=2)
    assert brighter["skin_lightening"].value > 15
    assert grey["skin_lightening"].details == {"reason": "in the edit, the face is in black and white"}
    assert (masked["skin_lightening"].answer, masked["likeness"].answer) == ("unclear", "unclear")
    assert (same["gender_shift"].answer, woman["gender_shift"].answer) == ("no", "yes")
    assert woman["likeness"].value < same["likeness"].value
