"""Finding studies, and saying what is in one."""

from pathlib import Path

from miscast.api.preparation import StudyPath
from miscast.study.file import load_study


def study_folder(study: StudyPath) -> Path:
    """The study's absolute folder. Raises unless it holds a valid study file."""
    return load_study(study).folder
