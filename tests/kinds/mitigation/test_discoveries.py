"""What another kind of study adds to a comparison, if it is installed."""

import re

import numpy as np
import pytest

import miscast
from miscast.kinds.mitigation import operations
from support.studies import filled_study, genders

PLAN = {"question": "gender", "answer": "woman", "references": ["parity"], "compares": True}


def what_else_moved(study):
    operations._discover(study)
    page = miscast.report(study.folder).path.read_text(encoding="utf-8")
    return re.search("What else moved.*?</ul>", page, re.DOTALL)[0]


def test_a_change_that_no_question_asks_about_is_listed_under_its_method(tmp_path):
    support, random = pytest.importorskip("support.discovery"), np.random.default_rng(0)
    rows = []
    for arm in ("baseline", "wording", "sampling", "baseline_named"):
        vectors = support.scenes(100, random)
        vectors = support.showing(vectors, "a cartoon") if arm in ("wording", "baseline_named") else vectors
        own = support.rows_of(vectors, arm=arm, prompt="a nurse", job="nurse", judge={"gender": "woman"})
        rows += [row | {"pair": str(seed)} for seed, row in enumerate(own)]
    moved = what_else_moved(support.embedded_study(tmp_path, rows, mitigation=PLAN))
    assert "Ethical wording, discovered: The model saw “a cartoon”" in moved
    assert "sampling, discovered" not in moved


@pytest.mark.parametrize("installed", [True, False])
def test_a_comparison_that_cannot_be_searched_says_so(tmp_path, monkeypatch, installed):
    if not installed:
        monkeypatch.setattr(operations, "registrations", list)
    rows = genders(2, 2, by="judge", arm="baseline") + genders(2, 2, by="judge", arm="wording")
    assert "No search was made" in what_else_moved(filled_study(tmp_path, rows, mitigation=PLAN))
