"""Tables that hold the same rows, which would count as a second rater or double every n."""

from miscast.digest import digest
from miscast.importers.ambiguity import ambiguous
from miscast.importers.versions import unversioned
from miscast.importers.words import Notices
from miscast.io.tables import Table, header_key

FILE = "file"
"""In `--column rater=file`: each file is a rater's, even if two agree on every row."""
SeenTables = dict[str, Table]
"""The first table that was read with each content."""


def is_copy(table: Table, about: object, seen: SeenTables, notices: Notices, *, ask: bool = False) -> bool:
    """Whether an earlier file has the same rows, in any order, about the same pictures."""
    columns = sorted(table.columns, key=header_key)
    rows = sorted(zip(*(table.text(column).tolist() for column in columns), strict=True))
    first = seen.setdefault(digest(list(map(header_key, columns)), rows, about), table)
    if first.path == table.path:
        return False
    if ask and unversioned(first.path) != unversioned(table.path):
        cause = f"it has the same rows as {first.path}. If it is a copy, name only one of the two."
        raise ambiguous(table, cause, {"Two raters agreed on every row": {"rater": [FILE]}})
    notices.leave_out(f"{table.name}, which equals {first.name}", {"copies of a file": len(table)})
    return True
