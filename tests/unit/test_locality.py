"""The order in which a large write takes its nodes."""

import numpy as np
import pytest

from overlace.analytics._util.arrays import inverse
from overlace.analytics._util.locality import local_order


def test_the_members_of_a_clique_come_together_even_beside_a_hub():
    cliques = np.random.default_rng(0).permutation(3000).astype(np.int32).reshape(-1, 6)
    first, second = np.triu_indices(6, 1)
    starts = np.append(cliques[:, first], np.full(3000, 3000, np.int32))
    ends = np.append(cliques[:, second], cliques)
    order = local_order(3002, starts, ends)
    assert sorted(order) == list(range(3002))
    assert (np.ptp(inverse(order)[cliques], axis=1) == 5).all()


@pytest.mark.parametrize("n_leaves", [0, 2000])
def test_nodes_without_a_telling_relationship_all_get_a_place(n_leaves):
    leaves = np.arange(1, n_leaves + 1, dtype=np.int32)
    assert sorted(local_order(2001, np.zeros_like(leaves), leaves)) == list(range(2001))
