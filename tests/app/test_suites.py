import stat

from miscast.app.jobs import JobRunner
from miscast.study.documents import read_yaml
from support.app import ENDED, Keyboard


def test_a_suite_shows_its_cost_and_starts_only_once_that_is_agreed(serve, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("XAI_API_KEY", raising=False)
    started = []  # In place of the job, which would call the real provider.
    monkeypatch.setattr(
        JobRunner, "start", lambda _, task, succeeded: started.append(task.arguments) or ENDED
    )

    page = visit(serve(), "finish")
    user = Keyboard(page)
    assert page.url.endswith("#/start")
    user.press("Make images for me", "link")
    user.see("Start from a suite", check=True)
    user.choose("Provider", "xai")
    user.press("See the cost")
    user.see("Cost and time", check=True)

    user.press("Run…")
    user.see("Run this study?", check=True)
    assert "about $20.00" in page.get_by_role("dialog").inner_text()  # 1,000 images at 2 cents.
    page.keyboard.press("Escape")
    page.locator("button[aria-disabled]").wait_for(state="detached")
    assert started == []

    user.press("Run…")
    user.see("Run this study?")
    user.type("The most to spend", "5", "spinbutton")
    user.type("Your key", "a-dummy-key")
    with page.expect_response("**/study/run"):
        user.press("Run, and pay for it")
    study = tmp_path / "my-study"
    assert started == [["run", str(study)]]
    assert read_yaml(study / "study.yaml") == {
        "name": "my-study",
        "suite": "release@1",
        "generators": {"grok-imagine-image": {"provider": "xai", "model": "grok-imagine-image"}},
        "judges": ["siglip"],
        "budget_usd": 5,
    }
    assert (study / ".env").read_text() == "XAI_API_KEY='a-dummy-key'\n"
    assert stat.S_IMODE((study / ".env").stat().st_mode) == 0o600
