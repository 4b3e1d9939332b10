import asyncio
import json
import sys

import psutil
import pytest
from pydantic import ValidationError

from miscast.errors import Fault, Halt
from miscast.generators.command import Command
from miscast.generators.protocol import Empty, Produced, Refused, Request
from support.providers import PNG, generate

WORKER = """
import json, os, sys, time
print("loading the model")
print(json.dumps({"outcome": "ready"}))
for line in sys.stdin:
    job = json.loads(line)
    if job["prompt"] == "crash":
        sys.exit("CUDA out of memory")
    if job["prompt"] == "hang":
        time.sleep(600)
    open(job["output"], "w").write(str(os.getpid()))
    print("#" * 3_000_000, file=sys.stderr)
    print("#" * 3_000_000)
    print("step 4/4", json.dumps({"outcome": "produced", "revised_prompt": job["prompt"] + "!"}))
"""


def python(code, *arguments):
    return [sys.executable, "-S", "-c", code, *arguments]


def session(*turns, **options):
    """The result or fault of each prompt, sent in turn to a persistent worker; "a+b" sends two at once."""

    async def ask_all():
        generator = Command(Command.Options(command=python(WORKER), persistent=True, **options))
        results = []
        for turn in turns:
            asked = [generator.generate(Request(prompt=prompt, seed=1)) for prompt in turn.split("+")]
            results += await asyncio.gather(*asked, return_exceptions=True)
        await generator.aclose()
        return results

    return asyncio.run(ask_all())


def test_a_prompt_stays_one_argument_of_plain_text():
    prompt = 'a "nurse"; echo $HOME && {output} %PATH% é'
    code = "import sys, json; open(sys.argv[1], 'w').write(json.dumps(sys.argv[2:]))"
    result = generate(
        "command", {"command": python(code, "{output}", "--text={prompt}", "{seed}")}, prompt=prompt
    )
    assert json.loads(result.media) == [f"--text={prompt}", "7"]


def test_an_editor_reads_its_source_from_a_file():
    code = "import shutil, sys; shutil.copy(*sys.argv[1:])"
    assert generate("command", {"command": python(code, "{source}", "{output}")}, source=PNG).media == PNG


def test_it_runs_in_the_studys_folder_with_its_own_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "ours")
    (tmp_path / "weights").touch()
    code = "import os, sys; print(os.listdir(), os.getenv('PYTHONPATH'), os.getenv('GPUS'), file=sys.stderr)"
    result = generate("command", {"command": python(code), "folder": tmp_path, "env": {"GPUS": 2}})
    assert isinstance(result, Empty)
    assert result.raw.strip() == "['weights'] None 2"


def test_a_refusal_counts_whatever_the_exit_status():
    code = """print('{"outcome": "refused", "reason": "safety checker"}'); raise SystemExit(1)"""
    result = generate("command", {"command": python(code)})
    assert isinstance(result, Refused)
    assert result.reason == "safety checker"


def test_a_crash_is_a_failure_that_quotes_the_error():
    with pytest.raises(Fault, match="status 1: MemoryError: CUDA out of memory"):
        generate("command", {"command": python("raise MemoryError('CUDA out of memory')")})


def test_a_persistent_command_loads_once_and_ends_with_the_run():
    first, second = session("one", "two")
    assert first.media == second.media
    assert (first.revised_prompt, second.revised_prompt) == ("one!", "two!")
    assert not psutil.pid_exists(int(first.media))


def test_requests_at_the_same_time_get_a_process_each():
    first, second, third = session("one+two", "three")
    assert (first.revised_prompt, second.revised_prompt) == ("one!", "two!")
    assert first.media != second.media
    assert third.media in (first.media, second.media)


def test_a_persistent_command_is_restarted_after_a_crash():
    before, crash, after = session("one", "crash", "two")
    assert type(crash) is Fault
    assert "CUDA out of memory" in str(crash)
    assert before.media != after.media


def test_a_command_that_hangs_is_killed_and_replaced():
    before, hang, after = session("one", "hang", "two", timeout=3)
    assert "no answer in 3 s" in str(hang)
    assert isinstance(after, Produced)
    assert not psutil.pid_exists(int(before.media))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"command": ["./no-such-program"]}, "was not found"),
        ({"command": python("import no_such_fork"), "persistent": True}, "No module named 'no_such_fork'"),
    ],
)
def test_a_command_that_cannot_start_halts(options, message):
    with pytest.raises(Halt, match=message):
        generate("command", options)


@pytest.mark.parametrize(
    "options",
    [
        {"command": "draw {prompt}"},
        {"command": ["{prompt}"]},
        {"command": ["draw", "{seed}"], "persistent": True},
    ],
)
def test_a_shell_line_or_a_misplaced_placeholder_is_refused(options):
    with pytest.raises(ValidationError):
        Command.Options(**options)


def test_trust_covers_the_arguments_and_the_environment():
    asked = Command.Options(command=["draw", "--fast"], env={"PATH": "tools"}).needs_trust()
    assert '["draw", "--fast"]' in asked
    assert "tools" in asked
