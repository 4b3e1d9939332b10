"""Ready-made studies, each a commented `study.yaml`."""

from pathlib import Path
from typing import Any

from miscast.errors import unknown
from miscast.study.documents import read_yaml


def template_file(name: str) -> Path:
    files = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}
    if name not in files:
        raise unknown("template", name, files)
    return files[name]


def template(name: str) -> dict[str, Any]:
    return read_yaml(template_file(name))
