"""What data set to synthesise."""

from miscast.study.documents import Block


class Recipe(Block):
    pass
