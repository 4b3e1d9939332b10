"""A study file as it goes into a bundle."""

from pathlib import Path
from typing import Any

from miscast.io.tables import read_table, write_csv
from miscast.reporting.export.disclosure import Codes, details, model_name, settings
from miscast.study.documents import write_yaml
from miscast.study.file import FILE_NAME, Study, load_study
from miscast.study.providers import JudgeEntry
from miscast.study.references.loading import split_row


def seal(study: Study, folder: Path, codes: Codes) -> Study:
    """Write the study into `folder` with its reference files, and with nothing that names a file elsewhere."""
    document: dict[str, Any] = {
        "name": codes.prose(study.name),
        "description": codes.prose(study.description),
        **codes.recode(settings(study)),
        "sealed": True,
        "provenance": {codes.recode(k, "generator"): v for k, v in settings(study.provenance).items()},
        # Untouched, since any change to their wording would make them new questions, with no ratings.
        "questions": settings(study.questions),
        "generators": {name: details(entry.identity) for name, entry in study.generators.items()},
        "judges": [_judge(judge, number) for number, judge in enumerate(study.judges, 1)],
        "imports": [{"path": f"import-{number}"} for number, _ in enumerate(study.imports, 1)],
        "labels": [
            {"path": f"labels-{n}", "random": entry.random} for n, entry in enumerate(study.labels, 1)
        ],
        "prompts": study.prompts and "prompts",  # The trials hold their texts and factors.
        "sources": study.sources and {"path": "sources"},
    }
    for name, arm in study.arms.items():
        if isinstance(arm.steering, str):
            document["arms"][name]["steering"] = model_name(arm.steering)
    for revision, entry in zip(study.revisions, document.get("revisions", ()), strict=True):
        entry["reason"] = codes.prose(revision.reason)
        entry["exclude_items"] = dict.fromkeys(revision.exclude_items, "")
    references = _References(study, folder)
    for use, entry in zip(study.references, document.get("references", ()), strict=True):
        entry["name"] = references.carry(use.name)
    for claim, entry in zip(study.claims, document.get("claims", ()), strict=True):
        if isinstance(claim.versus, str):
            entry["versus"] = references.carry(claim.versus)
    for kind in study.kinds:
        if document.get(kind.key) is not None:
            kind.export_settings(document[kind.key], references.carry)
    write_yaml(folder / FILE_NAME, document)
    return load_study(folder)


def _judge(judge: JudgeEntry, number: int) -> dict[str, Any]:
    """By default a judge is named after its model, which may be a path."""
    name = judge.name if judge.name == model_name(judge.name) else f"judge-{number}"
    named = {} if judge.questions is None else {"questions": judge.questions}
    return {
        "name": name,
        **details({"provider": judge.provider, "model": judge.options.get("model")}),
        **named,
    }


class _References:
    def __init__(self, study: Study, folder: Path) -> None:
        self._study, self._folder = study, folder
        self._carried: dict[Path, str] = {}

    def carry(self, name: str) -> str:
        """What the bundle calls this reference. A file is written afresh, as a workbook records its author."""
        file, row = split_row(name)
        if not (source := self._study.resolve(file)).is_file():
            return name
        if source not in self._carried:
            self._carried[source] = f"references/{len(self._carried) + 1}/{source.stem}.csv"
            table, path = read_table(source), self._folder / self._carried[source]
            write_csv(table.frame, path)
            if title := " ".join(table.title.replace('"', "").split()).lstrip("=+-@"):
                path.write_bytes(f'"{title}"\r\n'.encode() + path.read_bytes())
        return self._carried[source] + ("" if row is None else f"#{row}")
