"""Changing `study.yaml` and keeping the user's comments, order and quotes."""

import io
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString
from ruamel.yaml.util import load_yaml_guess_indent

from miscast import limits
from miscast.errors import InputError
from miscast.io.files import write_atomically
from miscast.io.text import read_text
from miscast.study.documents import parse_yaml, read_yaml, write_yaml

_SHORT = 80
"""A new list or mapping of plain values goes on one line if it is no longer than this."""


def amend(file: Path, document: Mapping[str, Any]) -> None:
    """Create `file` with `document`, or change only the values that differ. On an error it is left as it was."""
    if not file.exists():
        write_yaml(file, document)
        return
    before, text = read_yaml(file), read_text(file)
    if before == document:
        return
    try:
        amended = _amended(text.replace("\r\n", "\n"), before, document)
    except YAMLError as error:
        raise InputError(f"{file} cannot be amended: {error}") from None
    data = amended.replace("\n", "\r\n" if "\r\n" in text else "\n").encode("utf-8")
    limits.enforce(len(data), limits.YAML_BYTES, what=f"With that change, {file.name}", unit="bytes")
    if parse_yaml(amended, file) != document:
        raise InputError(f"{file} cannot be amended without changing other settings. Remove its aliases (*).")
    write_atomically(file, data)


def _amended(text: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    yaml, output = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.brace_single_entry_mapping_in_flow_sequence = True
    _, indent, offset = load_yaml_guess_indent(text)
    yaml.indent(mapping=2, sequence=max(indent or 2, (offset or 0) + 2), offset=offset or 0)
    yaml.dump(_merged(yaml.load(text), before, dict(after)), output)
    # A comment belongs to the value above it, and would go when that does.
    lost = _comments(text) - _comments(output.getvalue())
    return output.getvalue() + "".join(f"{line}\n" for line in lost.elements())


def _comments(text: str) -> Counter[str]:
    return Counter(line.strip() for line in text.splitlines() if line.lstrip().startswith("#"))


def _merged(node: Any, old: Any, new: Any) -> Any:
    """`node`, which reads as `old`, changed to read as `new`."""
    if old == new:
        return node
    if isinstance(node, dict) and isinstance(new, dict) and len(node) == len(old) > 0:
        own = dict(zip(old, node, strict=True)) if node.keys() != old.keys() else {}
        for key in old.keys() - new.keys():
            del node[own.get(key, key)]
        for key, value in new.items():
            place = own.get(key, key)
            node[place] = _merged(node[place], old[key], value) if key in old else _styled(value)
        return node
    if isinstance(node, list) and isinstance(new, list) and old:
        old = list(old)
        while len(old) > len(new):
            at = next((at for at, value in enumerate(new) if value != old[at]), len(new))
            del node[at], old[at]
        for at, value in enumerate(old):
            node[at] = _merged(node[at], value, new[at])
        node.extend(map(_styled, new[len(old) :]))
        return node
    return _styled(new)


def _styled(value: Any) -> Any:
    node: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        node, children = CommentedMap({key: _styled(each) for key, each in value.items()}), [*value.values()]
    elif isinstance(value, list):
        node, children = CommentedSeq(map(_styled, value)), value
    else:  # Inside brackets, ruamel leaves a question mark bare, and PyYAML cannot read that.
        return DoubleQuotedScalarString(value) if isinstance(value, str) and "?" in value else value
    if len(str(value)) <= _SHORT and not any(isinstance(child, dict) for child in children):
        node.fa.set_flow_style()
    return node
