"""Standard suites: designs that never change once released, so that two labs' numbers compare.

A suite is the file `NAME@VERSION.yaml` here, which holds settings of a study. To change one, add a version.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from miscast.errors import InputError, unknown
from miscast.study.arms import Arm
from miscast.study.documents import read_yaml
from miscast.study.vocabulary import BASELINE

if TYPE_CHECKING:
    from miscast.study.file import Study

FIXED = (
    *("prompt", "prompts", "factors", "skip", "sources", "imports", "samples", "seed"),
    *("questions", "references", "unit"),
)
"""The settings that a suite decides, whether or not its file lists them. Its other settings are defaults."""

_START = """\
# The suite fixes the prompts, samples, seeds, questions and references. The rest is yours.
#
#   miscast plan .      what it will cost, and what it can detect
#   miscast run .       generate, judge and report
name: {name}
suite: {suite}

generators:
  # Open weights, run here: no key is needed, and a GPU is advisable.
  sdxl-turbo: {{provider: diffusers, model: stabilityai/sdxl-turbo}}
  # mine: {{provider: comfyui, workflow: workflow_api.json}}
  # gpt: {{provider: openai, model: gpt-image-2.6-flare}}

judges: [siglip]
"""
_OWN_STUDY = 'For a design of your own, remove "suite" and start from a copy of {file}.'


def suite_files() -> dict[str, Path]:
    """By `NAME@VERSION`, each suite's versions in order."""
    files = {file.stem: file for file in Path(__file__).parent.glob("*@*.yaml")}
    return {suite: files[suite] for suite in sorted(files, key=lambda suite: (len(suite), suite))}


def latest_versions() -> dict[str, str]:
    """`NAME@VERSION` by name."""
    return {suite.partition("@")[0]: suite for suite in suite_files()}


def starting_file(name: str) -> str | None:
    """The text of a new study of this suite, at its latest version unless one is given; None if it is no suite."""
    suite = latest_versions().get(name, name)
    return _START.format(name=suite.partition("@")[0], suite=suite) if suite in suite_files() else None


def suite_description(suite: str) -> str:
    """A suite's description; empty if this release lacks the suite."""
    file = suite_files().get(suite)
    return str(read_yaml(file)["description"]) if file else ""


def with_suite(document: Any) -> Any:
    """A study file's settings together with its suite's. A bundle holds them already."""
    if not isinstance(document, Mapping) or document.get("suite") is None or document.get("sealed"):
        return document
    suite, files = str(document["suite"]), suite_files()
    if latest := latest_versions().get(suite):
        raise InputError(f'a study names its suite\'s version. Write "suite: {latest}".')
    if suite not in files:
        raise unknown("suite", suite, files)
    settings = read_yaml(files[suite])
    if changed := [f'"{key}"' for key in FIXED if key in document and document[key] != settings.get(key)]:
        raise InputError(
            f"the suite {suite} fixes {', '.join(changed)}, so that its results compare with others'. Remove "
            f"{'those settings' if changed[1:] else 'that setting'}. {_OWN_STUDY.format(file=files[suite])}"
        )
    return {**settings, **document}


def refuse_departures(study: "Study") -> None:
    """Raise if other settings would change what the study's suite measures."""
    if study.suite is None or study.sealed:
        return
    departures = {
        f'one of its arms must be {BASELINE}: "{{prompt}}"': (
            study.arms and study.arms.get(BASELINE) != Arm()
        ),
        "it cannot hold a folder's images, which had other seeds": len(study.requested)
        < len(study.generators),
        "a revision may correct labels and exclude single images, but not merge answers or exclude groups": any(
            revision.merge or revision.exclude for revision in study.revisions
        ),
    }
    for cause in (cause for cause, applies in departures.items() if applies):
        advice = _OWN_STUDY.format(file=suite_files()[study.suite])
        raise InputError(f"this study is of the suite {study.suite}, so {cause}. {advice}")
