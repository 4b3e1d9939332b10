"""Auditing images, logs and labels that were made elsewhere."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from miscast import progress
from miscast.analysis.names import check_names
from miscast.api.preparation import prepare, refuse_sealed
from miscast.api.previews import Preview, scratch_copy
from miscast.api.reports import Report
from miscast.api.runs import run
from miscast.errors import Halt, InputError
from miscast.importers import import_all
from miscast.importers.drafts.draft import Draft
from miscast.importers.drafts.flags import Flags, apply, expand, with_files
from miscast.importers.drafts.moves import follow
from miscast.importers.pictures.files import media_files, table_files
from miscast.io.files import RECORD
from miscast.kinds.registry import kind_classes
from miscast.rating.packets import import_answers, is_packet_file
from miscast.runner.options import judge_blueprint
from miscast.store import Note, Store
from miscast.study import templates
from miscast.study.documents import read_yaml, validate
from miscast.study.file import FILE_NAME, Study, load_study, parse_study
from miscast.study.references import packaged_references
from miscast.study.vocabulary import ItemKind

_WRITTEN = Note("written by flags", dict[str, Any], {})
_STORE_FILES = ("study.db", "study.db-wal", "study.db-shm", ".run.lock", "media", "references", RECORD)
# The parts of a template that make requests, or that speak of the groups which those requests would form.
_REQUESTS = (
    *("name", "generators", "prompt", "prompts", "factors", "skip", "arms", "sources", "samples", "seed"),
    *("budget_usd", "stop_early", "claims", "by", "compare", "trends", "unit"),
)

Names = str | Sequence[str]
Paths = Path | str | Sequence[Path | str]


def audit(
    path: Path | str | None = None,
    *,
    out: Path | str,
    layout: str | None = None,
    grids: Names = (),
    labels: Paths = (),
    model_labels: Paths = (),
    random_labels: bool = False,
    columns: Mapping[str, Names] | None = None,
    aliases: Mapping[str, str] | None = None,
    by: Names = (),
    compare: Names = (),
    reference: Names = (),
    ask: Names = (),
    judge: Names = (),
    template: str | None = None,
    subject: str | None = None,
    trust: bool = False,
) -> Report:
    """Audit a folder of images, a table with one row a trial, or labels alone.

    Writes `study.yaml` in `out`, or adds to the one there, and runs it. Each argument is the flag of the
    same name to `miscast audit`. A table that allows more than one reading raises `AmbiguousTable`.
    """
    folder = Path(out).expanduser().resolve()
    flags = _audit_flags(
        folder,
        path,
        layout=layout,
        grids=grids,
        labels=labels,
        model_labels=model_labels,
        random_labels=random_labels,
        columns=columns,
        aliases=aliases,
        by=by,
        compare=compare,
        reference=reference,
        ask=ask,
        judge=judge,
        subject=subject,
    )
    with _undone_if_mistaken(folder):
        _amend(folder, flags, template, check=True)
    return run(folder, trust=trust)


def preview_audit(
    path: Path | str | None = None, *, out: Path | str, template: str | None = None, **options: Any
) -> Preview:
    """What `audit` would read and count, given the same arguments but `trust`. Nothing is stored or judged."""
    folder = Path(out).expanduser().resolve()
    with scratch_copy(folder) as scratch:
        return preview_in(scratch, folder, _audit_flags(folder, path, **options), template)


def import_files(
    study: Path | str,
    files: Iterable[Path | str],
    *,
    layout: str | None = None,
    model_labels: Paths = (),
    random_labels: bool = False,
    columns: Mapping[str, Names] | None = None,
    aliases: Mapping[str, str] | None = None,
) -> None:
    """Add label files, folders of images, tables of trials or rating packets' answers to a study."""
    loaded = load_study(study)
    packets, flags = _import_flags(
        loaded,
        files,
        layout=layout,
        model_labels=model_labels,
        random_labels=random_labels,
        columns=columns,
        aliases=aliases,
    )
    if flags != Flags():
        _amend(loaded.folder, flags)
    if packets:
        with Store(loaded) as store:
            import_answers(loaded, store, packets)


def preview_import(study: Path | str, files: Iterable[Path | str], **options: Any) -> Preview:
    """What `import_files` would read and count, given the same arguments. Nothing is stored."""
    loaded = load_study(study)
    packets, flags = _import_flags(loaded, files, **options)
    with scratch_copy(loaded.folder) as scratch:
        return preview_in(scratch, loaded.folder, flags, packets=packets)


def references() -> pd.DataFrame:
    """The packaged references, with their shares, sources and years."""
    return packaged_references()


def _audit_flags(folder: Path, path: Path | str | None, **options: Any) -> Flags:
    flags = validate(Flags, options | {"paths": () if path is None else path}, where="audit")
    if not (flags.paths or flags.labels or flags.model_labels or (folder / FILE_NAME).exists()):
        raise InputError("There is nothing to audit. Give a folder of images, a table, or --labels.")
    if packets := _split_packets(flags.labels)[0]:
        raise InputError(
            f"{packets[0].name} comes from a rating packet. Add it with `miscast import STUDY FILE`."
        )
    return flags


def _import_flags(study: Study, files: Iterable[Path | str], **options: Any) -> tuple[list[Path], Flags]:
    """The rating packets among the files, and the flags that import the rest."""
    flags, (packets, others) = validate(Flags, options, where="import"), _split_packets(expand(files))
    if others or flags.model_labels:
        return packets, with_files(flags, study, others)
    if not packets:
        raise InputError("There is nothing to import. Give a file, a folder, or --model-labels.")
    if flags != Flags():
        raise InputError(
            "A rating packet's answers are read as they are, so these flags would do nothing. Drop them."
        )
    return packets, flags


def _split_packets(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Rating packets' answers, alone or in a folder, and everything else."""
    packets, others = [], []
    for path in paths:
        files = table_files(path) if path.is_dir() else [path]
        if found := list(filter(is_packet_file, files)):
            packets += found
            others += [file for file in files if file not in found]
        else:
            others.append(path)
    return packets, others


def _amend(folder: Path, flags: Flags, template: str | None = None, *, check: bool = False) -> None:
    """The study file changes only once its new entries have been imported, so a mistaken flag leaves no trace."""
    draft = _draft(folder, flags, template, folder)
    again, study = apply(flags, draft), draft.study()
    with Store(study) as store, store.running():
        with draft.saving():
            prepare(study, store, imports=False)
            checked = partial(_check, study, store, flags) if check else None
            import_all(study, store, check=checked, declared=draft.declared_random, again=again)
        store.notes[_WRITTEN] = draft.written


def preview_in(
    scratch: Path, folder: Path, flags: Flags, template: str | None = None, packets: Sequence[Path] = ()
) -> Preview:
    """What the flags would make of the study in `folder`, worked out in the store in `scratch`."""
    draft = _draft(folder, flags, template, scratch)
    again, study = apply(flags, draft), draft.study()
    with Store(parse_study(draft.document, scratch)) as store:
        prepare(study, store, imports=False)
        checked = partial(_check, study.model_copy(update={"references": []}), store, flags)
        batches = import_all(study, store, check=checked, declared=draft.declared_random, again=again)
        if packets:
            import_answers(study, store, list(packets))
        return Preview.of(study, store, batches)


def _check(study: Study, store: Store, flags: Flags) -> None:
    """Raise if a flag names something that was not imported, or a judge that would have nothing to rate."""
    check_names(study.model_copy(update={"claims": []}), store)  # Claims may speak of images yet to be added.
    if not flags.judge or study.requested:
        return
    items = store.items.frame()
    kinds = set(items.loc[items["media"].notna() | items["text"].notna(), "kind"])
    kinds |= {ItemKind.PERSON} if items["media"].notna().any() else set()  # People are found later.
    askable = [question for question in study.questions if kinds.intersection(question.item_kinds)]
    for entry in study.judges:
        idle = f"--judge {entry.name} would do nothing"
        if not askable:
            raise InputError(f"{idle}: no question has an image or text for it to rate. Drop it.")
        with suppress(Halt):  # The run says why a judge cannot start.
            judge = judge_blueprint(study, entry).build()
            if all(judge.version(question) is None for question in askable):
                raise InputError(f"{idle}: it cannot answer {', '.join(q.name for q in askable)}. Drop it.")


def _draft(folder: Path, flags: Flags, template: str | None, database: Path) -> Draft:
    """`database` is the folder that holds the study's database, or a dry run's copy of it."""
    overridden = [key for key, given in {"judges": flags.judge, "subject": flags.subject}.items() if given]
    parts = templates.template(template) if template else {}
    dropped = (*_REQUESTS, *overridden, *(kind.key for kind in kind_classes() if not kind.automatic))
    parts = {key: value for key, value in parts.items() if key not in dropped}
    if not (folder / FILE_NAME).exists():
        _refuse_among_images(folder, flags.paths)
        return Draft(folder, {"name": folder.name, **parts}, {})
    study = load_study(folder)
    refuse_sealed(study)
    document = read_yaml(folder / FILE_NAME)
    with Store(parse_study(document, database)) as store:
        if kept := [key for key, value in parts.items() if document.get(key, value) != value]:
            progress.warn(f"{FILE_NAME} keeps its own {', '.join(kept)}, not the template's.")
        draft = Draft(folder, document | parts | document, store.notes[_WRITTEN])
        follow(draft, store, [*flags.paths, *flags.labels, *flags.model_labels])
        return draft


def _refuse_among_images(folder: Path, paths: Sequence[Path]) -> None:
    """A study's folder is passed over in the search for images, so any that were in it would be left out."""
    is_within = any(folder.is_relative_to(path.resolve()) and folder != path.resolve() for path in paths)
    if is_within and folder.is_dir() and media_files(folder):
        raise InputError(
            f"{folder} holds some of the images to audit. Give --out a folder of its own, which may be new."
        )


@contextmanager
def _undone_if_mistaken(folder: Path) -> Iterator[None]:
    """Bad input to a first audit leaves nothing behind. After a kill, what was stored stays to be resumed."""
    is_new = not (folder / "study.db").exists()
    made = [folder / name for name in _STORE_FILES if is_new and not (folder / name).exists()]
    made_folders = [place for place in (folder, *folder.parents) if not place.exists()]
    try:
        yield
    except InputError:
        for path in made:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            elif path.exists():
                path.unlink()
        for place in made_folders:
            with suppress(OSError):
                place.rmdir()
        raise
