"""The command line that does what a screen did."""

import os
import shlex
import subprocess


def command_line(*words: object) -> str:
    """`miscast` and the words, quoted for this system's shell."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return join(["miscast", *map(str, words)])
