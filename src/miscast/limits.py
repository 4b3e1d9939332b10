"""The sizes past which input is refused, each well above real use."""

from miscast.errors import InputError

IMAGE_PIXELS = 100_000_000
IMAGE_BYTES = 200 * 2**20
VIDEO_BYTES = 2 * 2**30
YAML_BYTES = 2 * 2**20
YAML_DEPTH = 30
YAML_NODES = 200_000  # Counted with every alias expanded.
TABLE_BYTES = 2 * 2**30
TABLE_ROWS = 10_000_000
TABLE_COLUMNS = 2_000
TABLE_CELLS = 200_000_000
SHEET_CELLS = 20_000_000  # A workbook is held whole in memory.
DOCUMENT_BYTES = 512 * 2**20  # JSON, or a workbook once unpacked.
GROUP_LEVELS = 500
TRIALS = 2_000_000
PROMPT_CHARACTERS = 32_000


def enforce(size: int, limit: int, *, what: str, unit: str) -> None:
    """Refuse `what` if its `size`, counted in `unit`, is past `limit`."""
    if size > limit:
        raise InputError(f"{what} has {size:,} {unit}; the limit is {limit:,}.")
