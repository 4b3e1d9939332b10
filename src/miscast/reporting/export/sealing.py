"""A study file as it goes into a bundle."""

from pathlib import Path
from typing import Any

from miscast.reporting.export.scrubbing import Scrubber
from miscast.study.documents import write_yaml
from miscast.study.file import FILE_NAME, Study, load_study
from miscast.study.references.loading import split_row
from miscast.tables import read_table, write_csv


def seal(study: Study, folder: Path, scrubber: Scrubber) -> Study:
    """Write the study into `folder` with its reference files, and with nothing that names a file elsewhere."""
    document: dict[str, Any] = scrubber.nested(study.model_dump(mode="json", exclude_unset=True))
    document |= {
        "name": scrubber.prose(study.name),
        "description": scrubber.prose(study.description),
        "sealed": True,
        # Untouched, since any change to their wording would make them new questions, with no ratings.
        "questions": [question.model_dump(mode="json", exclude_unset=True) for question in study.questions],
        "generators": {
            scrubber.text(name): {"provider": "folder"}
            if entry.is_folder
            else _without_programs(scrubber, entry.identity)
            for name, entry in study.generators.items()
        },
        "judges": [
            {"name": judge.name if judge.name == scrubber.text(judge.name) else f"judge-{number}"}
            | _without_programs(scrubber, {"provider": judge.provider, "model": judge.options.get("model")})
            for number, judge in enumerate(study.judges, 1)
        ],
        "imports": [{"path": f"import-{number}"} for number, _ in enumerate(study.imports, 1)],
        "labels": [
            {"path": f"labels-{n}", "random": entry.random} for n, entry in enumerate(study.labels, 1)
        ],
        "sources": study.sources and {"path": "sources"},
    }
    references = _References(study, folder)
    for use, entry in zip(study.references, document.get("references", ()), strict=True):
        entry["name"] = references.carry(use.name)
    for claim, entry in zip(study.claims, document.get("claims", ()), strict=True):
        if isinstance(claim.versus, str):
            entry["versus"] = references.carry(claim.versus)
    if study.mitigation:
        uses = zip(study.mitigation.references, document["mitigation"].get("references", ()), strict=True)
        for use, entry in uses:
            entry["name"] = references.carry(use.name)
    if study.fairness:  # A file of labels may be named after whoever gave them.
        document["fairness"] |= {"table": "table", "labels": study.fairness.labels and "labels"}
    if study.classification:
        document["classification"]["table"] = "table"
    write_yaml(folder / FILE_NAME, document)
    return load_study(folder)


def _without_programs(scrubber: Scrubber, options: dict[str, Any]) -> dict[str, Any]:
    """A command line, its environment or a request's headers could hold anything."""
    plain = {name: value for name, value in options.items() if isinstance(value, str | int | float)}
    if options["provider"] in {"command", "callable"}:
        plain = {name: plain[name] for name in ("provider", "model") if name in plain}
    return dict(scrubber.nested(plain))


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
