"""A study file may come from anyone, so what it would run, and where it would send a key, needs consent."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from platformdirs import user_data_path

from miscast.digest import content_hash
from miscast.errors import InputError
from miscast.io.files import write_atomically
from miscast.keys import redact
from miscast.runner.options import generator_blueprint, judge_blueprint
from miscast.study.file import Study


def user_folder() -> Path:
    """The user's own folder, which no study can bring with it."""
    return Path(os.environ.get("MISCAST_HOME") or user_data_path("miscast", appauthor=False))


def check_trust(study: Study, *, grant: bool, also: Iterable[str] = ()) -> None:
    """Validate every generator's and judge's options, and raise unless the user has agreed to what they need.

    `also` holds needs from elsewhere in the study file. Consent is for one need in one folder, so a changed
    command, or a copy of the study, is asked about again.
    """
    needs = _unmet(study, also)
    if needs and not grant:
        listed = "".join(f"\n  - {_printable(need)}" for need in needs)
        raise InputError(
            f"The study in {study.home} needs your consent:{listed}\n"
            "If you trust whoever wrote it, repeat the command once with --trust."
        )
    for need in needs:
        write_atomically(_consent(study, need), b"")


def wanted_consent(study: Study) -> list[str]:
    """What `check_trust` would ask the user to agree to, as they should read it."""
    return list(map(_printable, _unmet(study, ())))


def _unmet(study: Study, also: Iterable[str]) -> list[str]:
    return [need for need in dict.fromkeys((*_needs(study), *also)) if not _consent(study, need).exists()]


def _needs(study: Study) -> Iterator[str]:
    blueprints = [generator_blueprint(study, name) for name in study.requested]
    blueprints += [judge_blueprint(study, entry) for entry in study.judges]
    return filter(None, (blueprint.options.needs_trust() for blueprint in blueprints))


def _consent(study: Study, need: str) -> Path:
    return user_folder() / "trusted" / content_hash(ascii((str(study.home), need)).encode())


def _printable(text: str) -> str:
    """Control characters could hide part of a command from the person asked to agree to it."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in redact(text))
