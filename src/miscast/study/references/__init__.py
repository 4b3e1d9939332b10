"""References: a population's shares, with their source, year and sampling error."""

from miscast.study.references.loading import (
    PARITY,
    is_reference,
    load_reference,
    load_references,
    parity,
    split_row,
)
from miscast.study.references.packaged import packaged_references
from miscast.study.references.reference import Reference, Share

__all__ = [
    "PARITY",
    "Reference",
    "Share",
    "is_reference",
    "load_reference",
    "load_references",
    "packaged_references",
    "parity",
    "split_row",
]
