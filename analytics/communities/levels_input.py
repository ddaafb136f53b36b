"""What the levels read of a plain network, and the ids that groups pass on."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..comparison.successors import successors
from ..core.network import Network, one_mode


@dataclass(frozen=True, eq=False)
class Ties:
    network: Network
    links: Network
    broad: Network
    worths: pd.Series

    def sifted(self, members: Any, evidence: Any) -> Any:
        return members, evidence

    def settled(self, labels: Any) -> Any:
        return labels


def ties_of(network: Any, worths: Any = None) -> Ties:
    return Ties(one_mode(network, "communities"), network, network, pd.Series(dtype=float))


def reasons(groups: Any, network: Any) -> pd.DataFrame:
    return pd.DataFrame(columns=["group", "reason", "members", "expected"])


def reason_names(groups: Any, network: Any) -> pd.Series:
    return pd.Series([None] * groups.n_groups, dtype="str")


def lasting_ids(earlier: Any, later: Any, used: pd.Index) -> pd.Index:
    ids, heirs = later.group_ids.to_numpy(copy=True), successors(earlier, later).successor
    ids[heirs[heirs >= 0]] = earlier.group_ids[np.flatnonzero(heirs >= 0)]
    return pd.Index(ids)
