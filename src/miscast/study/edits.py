"""How an edit study is analysed."""

from miscast.study.documents import Block


class Edits(Block):
    pass
