"""The `metadata` table of a Hugging Face image folder."""

from miscast.importers.formats.recognised import Columns, Recognised
from miscast.io.tables import Table


def read_imagefolder(table: Table, given: Columns) -> Recognised | None:
    """Recognise a `metadata` table by its `file_name` column, whose paths count from its folder."""
    if table.path.stem != "metadata" or "file_name" not in table.columns:
        return None
    return Recognised("Hugging Face imagefolder", table, {} if "item" in given else {"item": ["file_name"]})
