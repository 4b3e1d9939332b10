from support.app import Keyboard


def test_an_ambiguous_column_and_coded_answers_are_settled_by_asking(serve, visit, tmp_path):
    """Each rater's own gender is in the file beside their answers, which are 1 for a woman and 2 for a man."""
    rows = [
        f"{rater},{own},{image}.png,{1 if image < 6 else 2}"
        for rater, own in (("s1", "Female"), ("s2", "Male"), ("s3", "Female"))
        for image in range(8)
    ]
    (tmp_path / "trials.csv").write_text("\n".join(["participant_id,gender,image,response", *rows]))
    user = Keyboard(page := visit(serve(), "start?view=folder"))
    user.pick_file(tmp_path / "trials.csv")
    user.press("Continue")
    user.see("A question for you", check=True)
    user.press("Continue")
    page.get_by_text("cannot be read yet").wait_for()

    user.press("It describes the raters", "radio")
    user.press("Read it that way")
    page.get_by_text("gender: Not used").wait_for()
    user.choose("the column response", "gender")
    user.choose("“1” means", "woman")
    user.choose("“2” means", "man")
    user.press("Read it that way")
    user.see("What that gives")
    assert page.locator(".facts .chip").all_inner_texts() == ["woman 18", "man 6"]

    page.reload()
    user.see("What that gives")
    assert page.locator(".facts .chip").all_inner_texts() == ["woman 18", "man 6"]
