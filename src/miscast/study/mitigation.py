"""What a mitigation aims at, and how it is tested."""

from miscast.study.documents import Block


class Mitigation(Block):
    pass
