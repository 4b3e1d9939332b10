"""Ready-made studies, each a commented `study.yaml`."""

from pathlib import Path
from typing import Any

from miscast.errors import unknown
from miscast.kinds.registry import data_files
from miscast.study.documents import read_yaml
from miscast.study.suites import latest_versions, starting_file


def template_files() -> dict[str, Path]:
    files = (*Path(__file__).parent.glob("*.yaml"), *data_files("templates/*.yaml"))
    return dict(sorted((file.stem, file) for file in files))


def template_file(name: str) -> Path:
    if name not in (files := template_files()):
        raise unknown("template", name, files)
    return files[name]


def starting_text(name: str) -> bytes:
    """A new study's file, from a template or a suite."""
    if text := starting_file(name):
        return text.encode()
    if name not in (files := template_files()):
        raise unknown("template or suite", name, [*files, *latest_versions().values()])
    return b"\n".join(file.read_bytes() for file in _parts(name))


def template(name: str) -> dict[str, Any]:
    return {key: value for file in _parts(name) for key, value in read_yaml(file).items()}


def _parts(name: str) -> list[Path]:
    """A template's own file, and the settings that other installed kinds add to it."""
    return [template_file(name), *data_files(f"additions/{name}.yaml")]
