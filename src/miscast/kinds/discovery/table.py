"""`discoveries.csv`."""

import pandas as pd

from miscast.kinds.discovery import sentences
from miscast.kinds.discovery.analysis import Discoveries, versus_name
from miscast.study.claims import group_name

_COLUMNS = {
    **dict.fromkeys(("attribute", "group", "versus"), str),
    **dict.fromkeys(("estimate", "low", "high", "p_adjusted"), float),
    "confirmed": bool,
    **dict.fromkeys(("sentence", "examples", "versus_examples"), str),
}


def table(found: Discoveries) -> pd.DataFrame:
    """A row a candidate, the confirmed first."""
    rows, alpha = [], found.alpha
    for search, each in found.ranked:
        estimate, _ = each.test(alpha)
        named = each.attribute, group_name(each.first.group), versus_name(search, each)
        tested = estimate.value, estimate.low, estimate.high, each.p_adjusted(alpha), each.is_confirmed(alpha)
        examples = (" ".join(side.examples if side else ()) for side in (each.first, each.second))
        rows.append((*named, *tested, sentences.claim(search, each, alpha), *examples))
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
