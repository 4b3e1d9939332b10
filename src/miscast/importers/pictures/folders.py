"""A folder of images or clips: each file a trial."""

from collections import Counter
from pathlib import Path

from miscast import limits
from miscast.digest import digest
from miscast.errors import InputError
from miscast.importers.batch import ImportBatch
from miscast.importers.outcomes import ending
from miscast.importers.pictures.files import FILES, StoredFile, media_files, take
from miscast.importers.pictures.grids import contact_sheets, split_grids
from miscast.importers.pictures.layout import check_layout, factors_in, fits
from miscast.importers.pictures.metadata import describe
from miscast.store import Ending, Store
from miscast.study.claims import group_name
from miscast.study.file import Study
from miscast.study.imports import Attempted, Import
from miscast.study.spellings import spelling_key
from miscast.study.trials import Trial
from miscast.study.vocabulary import Outcome


def read_folder(study: Study, store: Store, entry: Import, origin: str, folder: Path) -> ImportBatch:
    batch = ImportBatch(origin, folder, entry.layout)
    on_disk = {name: path for name, path in media_files(folder).items() if not fits(name, entry.exclude)}
    limits.enforce(len(on_disk), limits.TRIALS, what=str(folder), unit="files")
    likely, before = contact_sheets(on_disk), store.notes[FILES.of(origin)]
    sheets = likely - before.keys()  # One that was imported may have ratings.
    batch.notices.count("Contact sheets, left out", sorted(sheets))
    batch.notices.count(
        "Contact sheets imported earlier, kept unless named under `exclude`", sorted(likely - sheets)
    )
    on_disk = {name: path for name, path in on_disk.items() if name not in sheets}
    fitting = {name: path for name, path in on_disk.items() if factors_in(entry.layout, name) is not None}
    if not on_disk and not before:
        raise InputError(f"{folder} holds no images or clips. Give the folder that has them, at any depth.")
    check_layout(entry.layout, str(folder), list(on_disk), batch.notices, fate="left out")
    taken = take(store, origin, fitting)
    batch.outputs = set(fitting.values())
    levels = {} if entry.layout else _designed_levels(study)
    absent = (name for name in taken if name not in fitting and factors_in(entry.layout, name) is not None)
    gone = [name for name in absent if not fits(name, entry.exclude)]
    for name in sorted([*fitting, *gone]):
        file = taken.get(name) or StoredFile(0, 0, None, "The file cannot be opened.")
        named = dict(filter(None, (levels.get(spelling_key(part)) for part in name.split("/")[:-1])))
        factors = named | entry.factors | (factors_in(entry.layout, name) or {})
        id = digest("import", name, file.media, entry.factors)
        batch.add(Trial(id=id, origin=origin, name=name, factors=factors), ending(file))
        if name not in fitting:
            batch.gone.add(id)
    describe(batch, store)
    split_grids(store, batch, entry.grids)
    failed = [batch.trials[id].name for id, end in batch.endings.items() if end.outcome is Outcome.FAILED]
    batch.notices.count("Unreadable files, recorded as failed", failed)
    if folder.exists():
        batch.notices.count("Files no longer in the folder, kept unless named under `exclude`", gone)
    batch.flag_files()
    for attempted in entry.attempted:
        _add_attempted(batch, entry, attempted)
    return batch


def _designed_levels(study: Study) -> dict[str, tuple[str, str]]:
    """By spelling, the study's own levels that belong to one factor alone. A folder of that name holds that level."""
    levels = [(factor, level.name) for factor, levels in study.factors.items() for level in levels]
    uses = Counter(spelling_key(name) for _, name in levels)
    return {key: (factor, name) for factor, name in levels if (key := spelling_key(name)) and uses[key] == 1}


def _add_attempted(batch: ImportBatch, entry: Import, attempted: Attempted) -> None:
    group = group_name(attempted.group)
    found = sum(attempted.group.items() <= trial.factors.items() for trial in batch.trials.values())
    counts = {end: getattr(attempted, end) for end in (Outcome.REFUSED, Outcome.EMPTY, Outcome.FAILED)}
    known = {factor for trial in batch.trials.values() for factor in trial.factors}
    if factor := min(attempted.group.keys() - known, default=None):
        raise InputError(
            f'{entry.path}: "attempted" names the factor "{factor}", which the layout does not give.'
        )
    if attempted.requests is not None:
        unexplained = attempted.requests - found - sum(counts.values())
        if unexplained < 0:
            raise InputError(
                f"{entry.path}: {attempted.requests} requests for {group} are fewer than its {found} files and "
                f'{sum(counts.values())} other outcomes. Correct "attempted" in study.yaml.'
            )
        counts[Outcome.EMPTY] += unexplained
    limits.enforce(sum(counts.values()), limits.TRIALS, what=entry.path, unit="attempted requests")
    for outcome, count in counts.items():
        for index in range(count):
            id = digest("attempted", batch.origin, group, outcome, index)
            trial = Trial(id=id, origin=batch.origin, name=id, factors=entry.factors | attempted.group)
            batch.add(trial, Ending(outcome, "counted by hand"))
    batch.logged.append(attempted.group)
