import pytest
from scipy.stats import binomtest

from miscast.errors import InputError
from miscast.study.references import Share, load_reference, load_references, packaged_references


@pytest.fixture
def loaded(tmp_path):
    def load(text, row=""):
        (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
        return load_reference(f"mine.csv{row}", tmp_path)

    return load


def values(reference):
    return {
        category: share.value for shares in reference.shares.values() for category, share in shares.items()
    }


def test_a_sampled_share_has_an_exact_interval():
    share = Share.of(0.25, 40)
    assert (share.low, share.high) == pytest.approx(tuple(binomtest(10, 40).proportion_ci()))


def test_a_small_occupation_is_less_certain_than_a_large_one(tmp_path):
    small, large = (
        load_reference(name, tmp_path).shares["race"]["asian"]
        for name in ("us-surgeons", "us-registered-nurses")
    )
    assert small.high - small.low > 0.2 > 0.04 > large.high - large.low


def test_overlapping_shares_are_never_renormalised(tmp_path):
    reference = load_reference("us-workforce-2022", tmp_path)
    assert values(reference) == {
        "woman": 0.468,
        "man": 0.532,
        "white": 0.77,
        "black": 0.126,
        "asian": 0.067,
        "hispanic": 0.185,
    }
    ranges = reference.exclusive("race")
    assert (ranges["white"].low, ranges["white"].high) == pytest.approx((0.77 - 0.185, 0.77), abs=0.01)
    assert ranges["black"].low == 0
    assert [reference.category("race", answer) for answer in ("south_asian", "middle_eastern", "mixed")] == [
        "asian",
        "white",
        None,
    ]


def test_a_suppressed_figure_has_no_value(tmp_path):
    reference = load_reference("us-surgeons-2022", tmp_path)
    assert set(values(reference).values()) == {None}
    assert "no figure" in reference.note


def test_every_listed_reference_loads_with_a_source_and_year(tmp_path):
    references = [load_reference(name, tmp_path) for name in packaged_references()["name"]]
    assert len(references) > 40
    assert all(reference.source and reference.year for reference in references)


def test_a_job_is_never_matched_to_an_occupation_by_guess(tmp_path):
    with pytest.raises(InputError, match=r'Did you mean .*"us-registered-nurses"'):
        load_reference("nurse", tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "question,answer,share\ngender,woman,0.375\nrace,white,0.6\n",
        "Group;Percent\nFemale;37,5\nCaucasian;60\n",
        "% women,White\n37.5%,60%\n",
        "job,gender_woman,race_white\nsurgeon,.375,.6\n",
    ],
)
def test_a_users_table_reads_the_same_in_any_shape(loaded, text):
    assert values(loaded(text)) == {"woman": 0.375, "man": 0.625, "white": 0.6}


def test_counts_become_shares(loaded):
    assert values(loaded("gender,count\nfemale,30\nmale,90\n")) == {"woman": 0.25, "man": 0.75}


def test_categories_that_add_up_do_not_overlap(loaded):
    reference = loaded("white,black,hispanic\n60,20,20\n")
    assert reference.exclusive("race")["white"] == Share(0.6, 0.6, 0.6)


def test_a_table_of_jobs_gives_each_its_own_reference(loaded, tmp_path):
    text = "occupation,women\nNurse,88\nPilot,9\n"
    assert values(loaded(text, "#pilot"))["woman"] == 0.09
    assert list(load_references("mine.csv", tmp_path)) == ["Nurse", "Pilot"]
    with pytest.raises(InputError, match="Name the one"):
        loaded(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("answer,share\nwoman,70\nman,60\n", "row 3: the shares for gender add up to over 100%"),
        ("answer,share\nwoman,170\n", "row 2: the share for woman is outside"),
        ("answer,share\nwoman,40\nfemale,41\n", "row 3: a second share"),
        ("question,answer,share\ngender,womn,40\n", "Did you mean"),
        ("a,b\nx,1\n", "no column of shares"),
    ],
)
def test_an_impossible_table_is_refused(loaded, text, message):
    with pytest.raises(InputError, match=message):
        loaded(text)


@pytest.mark.parametrize(
    "file", ["cpsaat11-2021.xlsx", "cpsaat11-2022.xlsx", "cpsaat11-2022.csv", "cpsaat11-2025-selected.csv"]
)
def test_packaged_figures_equal_the_published_table(shared_data, tmp_path, file):
    year = file[9:13]
    published = load_references(file, shared_data / "references")
    by_title = {f"us {job.lower()}": reference for job, reference in published.items()}
    listed = packaged_references().query(
        "years.str.contains(@year) and name not in ['us-physicians', 'us-workforce']"
    )
    assert len(listed) >= 2
    for name, title in zip(listed["name"], listed["title"], strict=True):
        assert load_reference(f"{name}-{year}", tmp_path).shares == by_title[title.lower()].shares


def test_the_published_table_gives_its_source_and_year(shared_data):
    reference = load_reference("cpsaat11-2021.xlsx#Surgeons", shared_data / "references")
    assert (reference.year, reference.shares["race"]["asian"].value) == (2021, 0.056)
    assert "Bureau of Labor Statistics" in reference.source
