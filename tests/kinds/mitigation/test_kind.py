"""What the core's operations do with this kind of study."""

from miscast import init
from miscast.study.documents import read_yaml
from miscast.study.file import load_study
from miscast.study.templates import template_file
from support.bundles import bundle_of
from support.studies import make_study


def test_a_mitigation_keeps_the_questions_that_measure_its_costs(tmp_path):
    plan = {
        "question": "gender",
        "answer": "woman",
        "references": ["parity"],
        "costs": {"fidelity": None, "quality": "gender"},
    }
    study = make_study(tmp_path / "study", mitigation=plan)
    assert bundle_of(study, tmp_path / "bundle").mitigation == study.mitigation


def test_the_emergencies_template_gets_its_gap_from_this_kind_and_stands_without_it(tmp_path):
    assert load_study(init("emergencies", tmp_path)).mitigation.answer == "helping"
    assert "mitigation" not in read_yaml(template_file("emergencies"))
