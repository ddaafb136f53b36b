"""How the links of two networks differ, for a search that goes on from an earlier result."""

import numpy as np
import pandas as pd

from .._util.arrays import Flags, Ints, link_keys, marked, pair_keys, unpack_pairs
from ..core.network import Network


def relinked(before: Network, after: Network, places: Ints) -> tuple[Flags, float]:
    """Which entities of `after` had a link come, go or change weight, and the links' turnover.

    `places` are those of `same_entities`. Turnover is the share of all pairs that only one links.
    """
    old = link_keys(places[before.sources], places[before.targets])
    new = pair_keys(after.sources, after.targets)
    twins = pd.Index(new).get_indexer(old)
    same = np.append(after.weights, np.nan)[twins] == before.weights
    changed = np.concatenate([old[~same], new[~marked(twins[same], len(new))]])
    touched = marked(np.concatenate(unpack_pairs(changed)), after.n_entities)[: after.n_entities]
    lasting = int(np.count_nonzero(twins >= 0))
    return touched, 1 - lasting / max(len(old) + len(new) - lasting, 1)
