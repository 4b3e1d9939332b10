"""Getting the work done: scheduling, retries, the budget and Ray.

Each stage does only what the store lacks, so it is safe to repeat and to kill. The caller holds `Store.running`.
"""

from miscast.runner.generation.stage import generate, send
from miscast.runner.judging.features import embed_images, unembedded, update_features
from miscast.runner.judging.parts import find_parts
from miscast.runner.judging.rehearsal import try_judges
from miscast.runner.judging.stage import judge
from miscast.runner.trust import check_trust

__all__ = [
    "check_trust",
    "embed_images",
    "find_parts",
    "generate",
    "judge",
    "send",
    "try_judges",
    "unembedded",
    "update_features",
]
