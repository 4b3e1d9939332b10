"""The command line that does what a screen did."""

import os
import re
import shlex


def command_line(*words: object) -> str:
    """`miscast` and the words, quoted for a POSIX shell, or on Windows for PowerShell."""
    quote = _quoted_for_powershell if os.name == "nt" else shlex.quote
    return " ".join(["miscast", *(quote(str(word)) for word in words)])


def _quoted_for_powershell(word: str) -> str:
    """It takes curly quotes for straight ones."""
    return word if re.fullmatch(r"[\w:\\./=-]+", word) else "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
