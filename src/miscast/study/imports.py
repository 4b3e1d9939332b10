"""The study file's entries for things made elsewhere: images, tables of trials, labels, source portraits."""

from miscast.study.documents import Block, Names


class Import(Block):
    """A folder of images or clips, or a table with one row a trial."""

    path: str
    layout: str | None = None
    """Factors from folder names, such as `{generator}/{job}/*`."""
    columns: dict[str, Names] = {}

    @property
    def origin(self) -> str:
        return f"import:{self.path}"


class Labels(Block):
    """A file or folder of ratings by people."""

    path: str
    random: bool = False
    """The labelled images are a random sample, so they may correct a judge."""
    columns: dict[str, Names] = {}

    @property
    def origin(self) -> str:
        return f"labels:{self.path}"


class Sources(Block):
    """The portraits to edit, with the demographics that the user declares."""

    path: str
    layout: str | None = None
