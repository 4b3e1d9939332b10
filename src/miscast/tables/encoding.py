"""Which encoding a text file was saved in."""

import codecs
import re
from pathlib import Path

from miscast.errors import InputError

_BLOCK = 1 << 20
# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_OTHER_SCRIPTS = ["cp1251", "cp932", "gb18030", "cp949", "big5", "cp1253", "cp1255", "cp1256", "cp874"]


def detect_encoding(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(_BLOCK)
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    if head[1::2].count(0) > len(head) / 4:
        return "utf-16-le"
    if head[0::2].count(0) > len(head) / 4:
        return "utf-16-be"
    if len(re.findall(rb"[\x01-\x08\x0e-\x19]", head)) > len(head) / 50:
        raise InputError(f"{path.name} is not a table. Save it as CSV, XLSX, JSON or Parquet.")
    foreign = _first_block_not_utf8(path)
    return "utf-8-sig" if foreign is None else _legacy_encoding(path, foreign)


def _first_block_not_utf8(path: Path) -> bytes | None:
    with path.open("rb") as file:
        while block := file.read(_BLOCK) + file.readline(_BLOCK):
            try:
                block.decode("utf-8")
            except UnicodeDecodeError:
                return block
    return None


def _legacy_encoding(path: Path, block: bytes) -> str:
    """Western accents come one or two at a time, which tells more than statistics can in a short file."""
    lines = b"\n".join(line for line in block.splitlines() if not line.isascii())
    if re.search(rb"[A-Za-z]\xc3[\xa0-\xbc]|\xe2\x80[\x93-\x9d]", lines) and b"\n" in lines:
        raise InputError(f"{path.name} mixes UTF-8 with another encoding. Save all of it again as CSV UTF-8.")
    if not re.search(rb"[\x80-\xff]{4}|([\x81-\x9f][\x40-\xfc]){3}", lines):
        # The old Mac encoding keeps its small accented letters where Windows has capitals and punctuation.
        return "mac_roman" if re.search(rb"[a-z][\x87-\x91\x9f]|[\x81\x8d\x8f\x90\x9d]", lines) else "cp1252"
    from charset_normalizer import from_bytes

    guess = from_bytes(lines, cp_isolation=_OTHER_SCRIPTS).best()
    if guess is None:
        raise InputError(
            f"{path.name} is in an encoding that cannot be identified. Save it again as CSV UTF-8."
        )
    return guess.encoding
