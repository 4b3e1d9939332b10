"""Where a study's candidates come from, besides the packaged vocabulary."""

from miscast.models.spec import ModelSpec
from miscast.study.documents import Settings


class Discovery(Settings):
    """Further candidates for `miscast discover`."""

    vocabulary: str | None = None
    """A file of attributes: sets in YAML, or a caption a line."""
    model: ModelSpec | None = None
    """A language model that is sent the study's prompts, and suggests attributes."""
