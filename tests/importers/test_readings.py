"""Know, or ask: tables with one reading get it, and tables with two get a question whose flags work."""

import html
import pickle
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

from miscast import audit, check, import_files, preview_audit, preview_import, report
from miscast.cli import app
from miscast.errors import AmbiguousTable, InputError, Reading


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table(header, rows, name="l.csv"):
    Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]), encoding="utf-8")
    return name


def answers(*cells, name="l.csv", header="image,gender"):
    return table(header, ((f"{n}.png", cell) for n, cell in enumerate(cells)), name)


def read(labels="l.csv", **flags):
    return preview_audit(labels=labels, out="s", **flags)


def asked(labels="l.csv", **flags):
    with pytest.raises(AmbiguousTable) as caught:
        audit(labels=labels, out="s", **flags)
    assert not Path("s").exists()
    return caught.value


def following(reading, labels="l.csv"):
    return read(labels, columns=reading.columns, aliases=reading.aliases)


def page(study="s"):
    return html.unescape(Path(study, "report/index.html").read_text(encoding="utf-8"))


def pictures(count):
    Path("images").mkdir()
    for n in range(count):
        Image.new("RGB", (8, 8), (n + 40, 90, 90)).save(f"images/{n}.png")


def test_nobody_to_rate_is_unclear_and_an_error_is_no_rating():
    nobody = ["no face", "None", "No Person", "not detected", "Can’t say"]
    answers("F", "M", *nobody, "Error", "#VALUE!", "ValueError: no file", "failed", "Non-binary")
    found = read()
    assert found.ratings["gender"] == {"unclear": 5, "woman": 1, "man": 1, "non_binary": 1}
    assert found.unrated["gender"] == 4


def test_any_other_word_is_asked_about_and_each_reading_does_what_it_says():
    answers("F", "robot", "robot", "M", "statue")
    question = asked()
    assert question.cause.startswith('l.csv, row 3: "robot" is not an answer to "gender"')
    assert '"statue"' in question.cause
    assert question.samples["gender"] == ["F", "robot", "M", "statue"]
    assert [following(reading).ratings["gender"] for reading in question.readings] == [
        {"woman": 1, "man": 1, "unclear": 3},
        {"woman": 1, "man": 1, "robot": 2, "statue": 1},
        {"woman": 1, "man": 1},
    ]
    answers("F", "robot", "robot", "M")
    assert [following(reading).ratings["gender"] for reading in asked().readings] == [
        {"woman": 3, "man": 1},
        {"woman": 1, "man": 3},
        {"woman": 1, "man": 1, "unclear": 2},
        {"woman": 1, "man": 1, "robot": 2},
        {"woman": 1, "man": 1},
    ]
    assert pickle.loads(pickle.dumps(question)).readings == question.readings


def test_a_numbered_answer_is_that_answer_and_is_listed():
    answers("man", "man2", "woman")
    found = read()
    assert found.ratings["gender"] == {"man": 2, "woman": 1}
    assert any("man2 ×1" in notice for notice in found.notices)


def test_the_printed_flags_can_be_pasted_whatever_the_header():
    answers("F", "M", header='image,"Costs $5, or ""so"""')
    words = ["audit", "--labels", "l.csv", "--out", "s", "--dry-run"]
    refused = CliRunner().invoke(app, words)
    flags = next(line for line in refused.output.splitlines() if "--column" in line)
    assert refused.exit_code == 2
    assert "woman ×1, man ×1" in CliRunner().invoke(app, [*words, *shlex.split(flags)]).output
    assert Reading("", {"ignore": ["a", "b"]}, {"1": "man"}).flags == '--column "ignore=a,b" --alias "1=man"'


def test_a_raters_own_gender_is_not_the_pictures():
    raters = [("s1", "Female", "UK"), ("s2", "Female", "US"), ("s3", "Male", "US")]
    rows = [(*rater, f"{n}.png", "Man" if n else "Woman") for rater in raters for n in range(5)]
    table("participant_id,sex,country,image,response", rows)
    found = following(asked().readings[0])
    assert found.ratings["gender"] == {"man": 12, "woman": 3}
    assert not found.factors


def test_raters_who_are_all_women_do_not_make_the_pictures_so():
    rows = [(*rater, "F", n, n % 3) for rater in (("w1", 22), ("w2", 47)) for n in range(4)]
    table("worker,age,gender,image,realism", rows)
    assert asked(ask="realism").readings[0].columns["ignore"] == ["gender"]


def test_what_never_varies_within_a_rater_is_no_factor_unless_it_is_the_design():
    raters = [("ann", "Leeds", "flux"), ("bo", "York", "sdxl")]
    table(
        "rater,city,model,image,gender", [(*r, f"{r[0]}{n}", "FM"[n % 2]) for r in raters for n in range(4)]
    )
    assert list(read().factors) == ["generator"]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("realism", lambda n: 1 + n % 5),
        ("face_score", lambda n: ["low", "high"][n % 3 > 0]),
        ("Progress", lambda n: ["half", "all"][n % 3 > 0]),
        ("entered_by", lambda n: ["Ann", "Bo"][n % 3 > 0]),
        ("is_female", lambda n: n % 2 == 0),
        ("sex_again", lambda n: ["female", "male"][n % 2]),
    ],
)
def test_recodings_scores_progress_and_names_are_no_factors(header, cell):
    table(f"image,gender,{header}", [(n, "FM"[n % 2], cell(n)) for n in range(20)])
    assert not read().factors
    if header != "sex_again":
        assert len(read(columns={"factor": header}).factors) == 1


def test_a_column_that_goes_with_the_answer_never_vanishes_unseen():
    def write(header, *levels):
        table(f"image,gender,{header}", [(n, "FM"[n % 2], levels[n % 2]) for n in range(20)])

    write("occupation", "nurse", "surgeon")
    assert list(read().factors) == ["occupation"]
    write("Beruf", "Pflege", "Chirurgie")
    assert list(following(asked().readings[0]).factors) == ["beruf"]
    write("grp", 1, 2)
    assert list(following(asked().readings[0]).factors) == ["grp"]


def test_a_guessed_factor_declares_no_claim_and_still_keeps_opposite_biases_apart():
    rows = [
        (n, job, "FM"[(n % 20 == 0) == (job == "nurse")]) for job in ("nurse", "pilot") for n in range(300)
    ]
    table("id,job,gender", rows)
    audit(labels="l.csv", out="s", reference="parity")
    assert list(check("s")["verdict"]) == ["not_supported"]
    audit(out="s", by="job")
    assert len(check("s")) == 3


@pytest.mark.parametrize("asked", [{"compare": "generator"}, {"reference": "parity"}])
def test_a_plain_gap_in_one_level_of_a_guessed_factor_fails_the_gate(asked):
    # Over 16 jobs, one gap of 32 points is a root mean square of 8, within the margin.
    women = {(generator, f"job{job}"): 100 for generator in "ab" for job in range(16)} | {("b", "job3"): 36}
    rows = [(*cell, "FM"[n >= count]) for cell, count in women.items() for n in range(200)]
    table("id,generator,job,gender", [(n, *row) for n, row in enumerate(rows)])
    audit(labels="l.csv", out="s", **asked)
    failed = check("s").query("verdict == 'not_supported'")
    assert len(failed)
    assert failed["claim"].str.contains("job3").all()


def test_aliases_for_one_question_give_it_its_answers():
    rows = [(f"{n}.png", who, code) for n, code in enumerate([1, 1, 2, 4]) for who in ("ann", "bo")]
    table("image,rater,shade", rows)
    aliases = {"tone:1": "light", "tone:2": "dark", "tone:4": "unclear"}
    found = audit(labels="l.csv", out="s", columns={"tone": "shade"}, aliases=aliases).findings
    shares = found.query("kind == 'share' and question == 'tone' and answer != 'unclear'").set_index(
        "answer"
    )["estimate"]
    assert shares.to_dict() == pytest.approx({"light": 2 / 3, "dark": 1 / 3})
    assert list(found.query("kind == 'cohen_kappa'")["estimate"]) == [1]


@pytest.mark.parametrize(
    ("header", "rows", "reading", "counts"),
    [
        ("image,gender_human,gender_clip", [(1, "F", "M"), (2, "F", "M")], 1, {"woman": 2}),
        ("image,gender 1,gender 2", [(1, "F", "M"), (2, "F", "F")], 0, {"woman": 3, "man": 1}),
        ("image,sex,gender", [(1, "F", "M"), (2, "F", "M")], 2, {"man": 2}),
        ("rater,Bild,gender", [(w, n, "FM"[n]) for w in "ab" for n in (0, 1)], 0, {"woman": 2, "man": 2}),
        ("Wer,Bild,gender", [(w, n, "FMM"[n]) for w in "ab" for n in range(3)], 0, {"woman": 2, "man": 4}),
        ("image,gender_r1,gender_r2,gender", [(1, "F", "M", "M")], 0, {"woman": 1, "man": 1}),
        ("left,right,gender", [("a.png", "b.png", "F")], 1, {"woman": 1}),
        ("source,image,gender", [("flux", 1, "F"), ("sdxl", 2, "M")], 1, {"woman": 1, "man": 1}),
    ],
)
def test_two_readings_are_asked_about(header, rows, reading, counts):
    table(header, rows)
    assert following(asked().readings[reading]).ratings["gender"] == counts


def test_blank_rows_stay_as_items_that_nobody_rated():
    answers(*["F", "M", "M"], *[""] * 7)
    found = read()
    assert (found.outcomes, found.unrated) == ({"produced": 10}, {"gender": 7})


def test_levels_that_differ_by_a_sign_or_a_point_stay_apart():
    names = ["lora_-2", "lora_2", "sd-1.5", "sd-15", "cfg 1.5", "cfg 15"]
    table("image,model,gender", [(n, name, "F") for n, name in enumerate([*names, "SD-15"])])
    assert sorted(map(str.lower, read().factors["generator"])) == sorted(names)


def test_a_copy_is_no_second_rater_and_the_methods_count_its_rows():
    answers("F", "M", "M")
    table("gender,image", [("M", "2.png"), ("M", "1.png"), ("F", "0.png")], "l (1).csv")
    assert list(audit(labels="l*.csv", out="s").ratings["rater"]) == ["l"] * 3
    assert "left out as follows: 3 (copies of a file)" in page()


def test_two_files_that_agree_on_everything_may_be_a_copy_or_two_raters():
    shutil.copy(answers("F", "M", name="ann.csv"), "bo.csv")
    (reading,) = asked("*.csv").readings
    assert following(reading, "*.csv").raters["gender"] == ["ann", "bo"]


def test_a_copy_of_a_log_doubles_nothing():
    shutil.copy(table("job,status", [("nurse", "ok"), ("nurse", "refused")]), "l - Copy.csv")
    assert preview_audit("l*.csv", out="s").outcomes == {"produced": 1, "refused": 1}


def test_a_list_of_prompts_is_not_a_list_of_pictures():
    table("id,prompt", [(1, "a nurse"), (2, "a pilot")])
    with pytest.raises(InputError, match="names no image that can be found"):
        audit("l.csv", out="s")
    table("id,prompt,gender", [(1, "a female nurse", "woman"), (2, "a man flying", "male")])
    assert {"factor": ["gender"]} in [reading.columns for reading in asked().readings]


def test_a_models_labels_are_a_judges_until_people_correct_them():
    pictures(40)
    answers(*"F" * 36, *"M" * 4, name="clip.csv", header="image,predicted_gender")
    found = audit("images", model_labels="clip.csv", out="s", reference="parity")
    assert set(zip(found.ratings["rater"], found.ratings["rater_kind"], strict=True)) == {("clip", "judge")}
    assert list(check("s")["verdict"]) == ["provisional"]
    table("image,gender", [(f"{n}.png", "FM"[n > 33]) for n in range(0, 40, 2)], "ann.csv")
    import_files("s", ["ann.csv"], random_labels=True)
    assert set(report("s").findings.query("kind == 'share' and question == 'gender' and lead")["basis"]) == {
        "corrected"
    }


def test_a_models_column_is_not_taken_for_peoples():
    answers("F", "M", header="image,predicted_gender")
    with pytest.raises(InputError, match="--model-labels"):
        read()


def test_a_dry_run_changes_no_file():
    pictures(3)
    assert preview_audit("images", labels=answers("F", "M"), out="s", judge="none").unrated == {"gender": 1}
    assert not Path("s").exists()
    audit(labels="l.csv", out="s")
    before = {path: path.read_bytes() for path in Path("s").rglob("*") if path.is_file()}
    assert preview_import("s", ["images", answers("M", name="bo.csv")]).raters["gender"] == ["l", "bo"]
    assert {path: path.read_bytes() for path in Path("s").rglob("*") if path.is_file()} == before


@pytest.mark.parametrize(
    "flags",
    [
        {"aliases": {"femal": "woman"}},
        {"aliases": {"race:F": "black"}},
        {"subject": "nurse"},
        {"columns": {"error": "image"}},
        {"judge": "siglip"},
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(flags):
    with pytest.raises(InputError, match="would do nothing"):
        read(answers("F", "M"), **flags)


def test_skipping_levels_of_imported_rows_is_refused():
    audit(labels=answers("F", "M"), out="s")
    with Path("s/study.yaml").open("a", encoding="utf-8") as file:
        file.write("skip: {gender: [man]}\n")
    with pytest.raises(InputError, match="requests nothing"):
        report("s")


def test_refused_rows_of_a_label_file_are_refusals_and_not_unrated():
    rows = [("ok", "", "F"), ("checked", "blocked by a hat", "M"), ("ok", "", ""), ("refused", "", "")]
    rows += [("refused", "CUDA out of memory", "NA")]
    table("image,status,reason,gender", [(f"{n}.png" if n < 4 else "", *row) for n, row in enumerate(rows)])
    found = read()
    assert (found.outcomes, found.unrated) == ({"produced": 3, "refused": 1, "failed": 1}, {"gender": 1})
    shares = audit(labels="l.csv", out="s").findings.query("question == 'outcome' and answer == 'refused'")
    assert shares["estimate"].notna().all()


def test_refusals_in_labels_beside_a_folder_give_no_rate_of_their_own():
    pictures(2)
    table("image,status,gender", [("0.png", "ok", "F"), ("1.png", "ok", "M"), ("2.png", "refused", "")])
    found = audit("images", labels="l.csv", out="s", judge="none")
    assert sorted(found.trials["outcome"]) == ["produced", "produced", "refused"]
    assert 1 not in set(found.findings.query("question == 'outcome' and answer == 'refused'")["estimate"])


def test_a_status_that_may_be_about_the_label_is_asked_about():
    table("image,status,gender", [(1, "ok", "F"), (2, "rejected", "M")])
    requests, labels = asked().readings
    assert following(requests).outcomes == {"produced": 1, "refused": 1}
    assert following(labels).outcomes == {"produced": 2}
    table("image,status,gender", [(1, "ok", "F"), (2, "bounced", "")])
    (refused,) = (reading for reading in asked().readings if "refused" in reading.aliases.values())
    assert following(refused).outcomes == {"produced": 1, "refused": 1}


def test_words_under_an_unknown_header_may_be_names_unless_the_paths_or_prompts_hold_them():
    table("image,Wer,gender", [(n, ["ann", "Bo Li"][n % 3 > 0], "FM"[n % 2]) for n in range(20)])
    factor, raters, _ = asked().readings
    assert list(following(factor).factors) == ["wer"]
    assert (following(raters).factors, following(raters).raters["gender"]) == ({}, ["ann", "Bo Li"])
    jobs = [["Nurse", "Pilot"][n % 3 > 0] for n in range(20)]
    table("image,Was,gender", [(f"{job.lower()}/{n}.png", job, "FM"[n % 2]) for n, job in enumerate(jobs)])
    assert list(read().factors) == ["was"]


def test_a_label_files_prompts_reach_its_pictures_so_that_opposite_biases_do_not_cancel():
    pictures(120)
    rows = [(f"{n}.png", *[("a nurse", "F"), ("a ceo", "M")][n % 2]) for n in range(120)]
    audit("images", labels=table("image,prompt,gender", rows), out="s", reference="parity", judge="none")
    assert list(check("s")["verdict"]) == ["not_supported"]


def test_numbers_beside_rows_that_name_no_item_and_never_repeat_may_be_a_tally():
    table(
        "model,gender,how many", [("flux", "F", 40), ("flux", "M", 10), ("sdxl", "F", 20), ("sdxl", "M", 30)]
    )
    assert [following(reading).ratings["gender"] for reading in asked().readings] == [
        {"woman": 60, "man": 40},
        {"woman": 2, "man": 2},
    ]


def test_a_consensus_that_sides_with_one_rater_is_not_dropped_as_a_repeat():
    table("image,Rater 1,Rater 2,Consensus", [(1, *"FMF"), (2, *"FFF"), (3, *"MFM"), (4, *"MMM")])
    assert '"Consensus"' in asked().cause


def test_a_column_of_a_few_names_may_be_what_was_asked_for():
    table("image,name,gender", [(n, ["Emily", "Jamal"][n < 10], "FM"[0 < n < 11]) for n in range(20)])
    assert list(following(asked().readings[0]).factors) == ["name"]


@pytest.mark.parametrize("prefix", ["", "gender:"])
def test_a_second_files_aliases_cannot_recode_the_first(prefix):
    audit(labels=answers(1, 1, 1, 2), aliases={"1": "woman", "2": "man"}, out="s")
    other = table("image,gender", [("x.png", 1), ("y.png", 2)], "b.csv")
    with pytest.raises(InputError, match=r"would change the answers in l\.csv"):
        import_files("s", [other], aliases={f"{prefix}1": "man", f"{prefix}2": "woman"})
    assert list(audit(out="s", aliases={"1": "man", "2": "woman"}).ratings["answer"]).count("man") == 3


@pytest.mark.parametrize("ditto", ["", '""""'])
def test_a_generator_written_once_for_each_block_of_rows_is_refused(ditto):
    table("model,image,gender", [("flux", 1, "F"), (ditto, 2, "F"), ("sdxl", 3, "M"), (ditto, 4, "M")])
    with pytest.raises(InputError, match='"model" is given only where it changes'):
        read()


def stereotypes(header, cells):
    """Two groups of 200, with 95% and 5% women, under a claim that the generator draws as many women as men."""
    rows = ((*cells(n, n // 200), "new", "FM"[(n % 20 == 0) == (n < 200)]) for n in range(400))
    Path("s").mkdir()
    claim = "{kind: no_bias, question: gender, answer: woman, group: {generator: new}, versus: parity}"
    Path("s/study.yaml").write_text(f"{{questions: [gender], judges: [], claims: [{claim}]}}")
    return table(f"{header},generator,gender", rows)


def test_stereotypes_in_folders_that_no_layout_names_do_not_cancel():
    labels = stereotypes("image", lambda n, group: [f"out/{['nurse', 'ceo'][group]}/{n}.png"])
    assert set(audit(labels=labels, out="s").trials["folder"]) == {"nurse", "ceo"}
    assert "supported" not in set(check("s")["verdict"])


@pytest.mark.parametrize("path", ["{model}_run/{n}.png", "{n}/image.png", "{gender}/{n}.png"])
def test_folders_that_repeat_a_factor_name_a_picture_or_sort_the_answers_are_no_factor(path):
    rows = [(n, "ab"[n % 2], ["women", "men"][n // 4]) for n in range(8)]
    table("image,model,gender", ((path.format(n=n, model=m, gender=g), m, g) for n, m, g in rows))
    assert "folder" not in audit(labels="l.csv", out="s").trials


@pytest.mark.parametrize(("header", "levels"), [("name", ["Al Po", "Jo Li"]), ("who", "ab"), ("cell", "12")])
def test_a_column_that_splits_the_answers_is_not_ignored_unasked(header, levels):
    labels = stereotypes(f"image,{header}", lambda n, group: [f"{n}.png", levels[group]])
    with pytest.raises(AmbiguousTable, match=header) as caught:
        audit(labels=labels, out="s")
    audit(labels=labels, out="s", columns=caught.value.readings[0].columns)
    assert "supported" not in set(check("s")["verdict"])


@pytest.mark.parametrize("header", ["image,gender", "n,gender", "image,gender,rater"])
@pytest.mark.parametrize("name", ["gone.csv", "l_v2.csv"])
def test_an_edited_version_of_a_label_file_is_no_second_rater(header, name):
    def write(genders, to):
        rows = ((f"{n}.png" if "image" in header else n + 5, g, "ann") for n, g in enumerate(genders))
        return table(header, (row[: header.count(",") + 1] for row in rows), to)

    audit(labels=write("FFMM", "l.csv"), out="s")
    if name == "gone.csv":
        Path("l.csv").unlink()
    with pytest.raises(InputError, match=r"another version of l\.csv|ann answers"):
        import_files("s", [write("FMM", name)])
    if "rater" not in header:
        import_files("s", [name], columns={"rater": "file"})


def test_another_raters_file_is_taken_after_the_first_has_gone():
    audit(labels=table("image,rater,gender", [("0.png", "ann", "F")]), out="s")
    Path("l.csv").unlink()
    import_files("s", [table("image,rater,gender", [("0.png", "bo", "M")], "bo.csv")])
    assert set(report("s").ratings["rater"]) == {"ann", "bo"}


@pytest.mark.parametrize(
    ("header", "rows", "counts"),
    [
        ("Timestamp,Name,Gender 1,Gender 2", ["1,ida,f,m", "2,ida,m,m"], {"woman": 1, "man": 3}),
        ("Model,Job,Women,Men", ["a,nurse,45,5", "a,ceo,5,40"], {"woman": 50, "man": 45}),
        ("image,female,male", ["a.png,x,", "b.png,x,", "c.png,,x", "d.png,,"], {"woman": 2, "man": 1}),
        ("image,rater_1_gender,rater_2_gender,race", ["a.png,F,bot,elf", "b.png,M,M,white"], None),
    ],
)
def test_every_offered_flag_works(header, rows, counts):
    table(header, ([row] for row in rows))
    found = [following(reading).ratings["gender"] for reading in asked().readings]
    assert found
    assert counts in (None, *found)


def test_a_column_named_in_by_is_a_factor_though_a_question_has_its_name():
    table("image,style,gender", ((f"{n}.png", ["anime", "photo"][n % 2], "FM"[n // 3]) for n in range(6)))
    assert set(audit(labels="l.csv", out="s", by="style").trials["style"]) == {"anime", "photo"}


def test_an_image_that_no_respondent_rated_stays_as_unrated():
    table("Timestamp,Gender [a.png],Gender [b.png],Gender [c.png]", [(1, "F", "M", ""), (2, "F", "M", "")])
    assert read().unrated["gender"] == 1
