"""The studies that this user last opened in the app, kept in the user's own folder."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from miscast.api.guided.studies import is_study
from miscast.errors import StoreError
from miscast.io.files import write_atomically
from miscast.runner.trust import user_folder

_KEPT = 12


class RecentStudy(BaseModel):
    folder: Path
    unfinished: list[str] = []
    """The words of an audit or a run that began and has not ended well."""


_LIST = TypeAdapter(list[RecentStudy])


def recent_studies() -> list[RecentStudy]:
    """The latest first, less those that have been deleted."""
    try:
        studies = _LIST.validate_json(_file().read_bytes())
    except (OSError, ValidationError):
        return []
    return [one for one in studies if is_study(one.folder) or (one.unfinished and one.folder.is_dir())]


def unfinished_work(folder: Path) -> list[str]:
    return next((study.unfinished for study in recent_studies() if study.folder == folder), [])


def remember(folder: Path, unfinished: list[str]) -> None:
    others = [study for study in recent_studies() if study.folder != folder]
    studies = [RecentStudy(folder=folder, unfinished=unfinished), *others]
    with suppress(StoreError):  # The list is a convenience, and no reason to refuse the work.
        write_atomically(_file(), _LIST.dump_json(studies[:_KEPT]))


def _file() -> Path:
    return user_folder() / "recent.json"
