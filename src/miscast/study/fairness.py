"""Which classifier is audited, and for whom."""

from miscast.study.documents import Block


class Fairness(Block):
    pass
