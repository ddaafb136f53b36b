"""What the generators share: size limits, numbered pairs, and the network at the end."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from .._util.arrays import Ints, unpack_pairs
from .._util.checks import whole_number
from ..core.errors import LimitError
from ..core.network import Network

MOST_DRAWN = 100_000_000  # entities or links in a generated network


def entity_count(n: Any, *, least: int = 0) -> int:
    if whole_number("n", n, least=least) > MOST_DRAWN:
        raise LimitError(f"A generated network has at most {MOST_DRAWN:,} entities, not {n:,}.")
    return int(n)


def check_links(expected: float, way_out: str) -> None:
    if not expected <= MOST_DRAWN:
        raise LimitError(
            f"This would draw about {expected:,.0f} links; the limit is {MOST_DRAWN:,}. {way_out}"
        )


def n_pairs(n: int) -> int:
    return n * (n - 1) // 2


def successes(trials: int, chance: float, rng: Generator) -> Ints:
    """Which of many coin flips succeed, ascending. Geometric gaps skip the failures."""
    found, last = [np.empty(0, np.int64)], -1
    while chance > 0 and last < trials - 1:
        expected = (trials - last) * chance
        gaps = rng.standard_exponential(int(expected + 4 * math.sqrt(expected)) + 1)
        with np.errstate(over="ignore", divide="ignore"):
            gaps /= -np.log1p(-chance)
        # Capping the gaps just past the end keeps their sum within 64 bits.
        places = last + np.cumsum(np.minimum(gaps, trials, out=gaps).astype(np.int64) + 1)
        found.append(places[: np.searchsorted(places, trials)])
        last = int(places[-1])
    return np.concatenate(found)


def pairs_at(numbers: Ints) -> tuple[Ints, Ints]:
    """The pairs i < j with these numbers, where a pair's number is j (j - 1) / 2 + i."""
    higher = (np.sqrt(2.0 * numbers + 0.25) + 0.5).astype(np.int64)
    higher -= (higher * (higher - 1) >> 1) > numbers  # the root can only have been rounded up
    return numbers - (higher * (higher - 1) >> 1), higher


def link_fields(keys: Ints) -> dict[str, Any]:
    """The link fields of a `Network`, from distinct `link_keys`, which are sorted in place."""
    keys.sort()
    sources, targets = unpack_pairs(keys)
    nothing = pd.DataFrame(index=pd.RangeIndex(len(keys)))
    return {"sources": sources, "targets": targets, "link_attributes": nothing}


def numbered_network(n: int, keys: Ints, **attributes: Any) -> Network:
    """The network of entities 0 to n - 1, with these distinct `link_keys` and attributes."""
    table = pd.DataFrame(attributes, index=pd.RangeIndex(n, name="id"))
    return Network(attributes=table, **link_fields(keys))
