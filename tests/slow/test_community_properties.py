"""What must hold of communities, over many seeds and sizes."""

import pytest

from tests.community_properties import CHECKS, share_of_random_graphs_with_a_community


@pytest.mark.parametrize("check", CHECKS)
def test_what_must_hold(check):
    for seed in range(2, 40):
        print("seed", seed)
        check(seed)


@pytest.mark.parametrize("kind", ["even", "skewed", "weighted"])
@pytest.mark.parametrize(("n", "degree"), [(20, 4), (30, 6), (100, 20), (300, 4), (2000, 4)])
def test_chance_is_not_a_finding(n, degree, kind):
    assert share_of_random_graphs_with_a_community(n, degree, 40, kind) <= 0.05
