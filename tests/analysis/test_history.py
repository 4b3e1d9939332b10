from miscast.analysis import analyse
from miscast.analysis.revisions import review_warnings
from miscast.store import Store
from support.studies import filled_study, genders

CLAIMS = [
    {"kind": "differs", "question": "gender", "group": {"job": job}, "versus": "parity"} for job in "abc"
]
ROWS = [row for job in "abc" for row in genders(9, 3, job=job)]


def shown(folder, claims):
    study = filled_study(folder, ROWS, claims=claims)
    with Store(study) as store:
        results = analyse(study, store)
        results.declarations.save()
        return [" ".join(said) for said in (results.grounds, results.methods, review_warnings(results))]


def test_claims_withdrawn_after_they_were_seen_are_disclosed_for_good(tmp_path):
    assert not any("withdrawn" in said for said in shown(tmp_path, CLAIMS))
    for _ in range(2):
        assert all(
            "declared 3 claims" in said and "declares 1." in said for said in shown(tmp_path, CLAIMS[:1])
        )
