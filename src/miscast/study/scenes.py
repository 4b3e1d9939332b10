"""How the people within scenes are analysed."""

from miscast.study.documents import Block


class Scenes(Block):
    pass
