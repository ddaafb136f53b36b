"""The main job in memory: a network's affiliations together with their lattice."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from ._util.checks import one_of
from .affiliations import Affiliations, affiliations
from .core.errors import InputError
from .core.result import Result, counted
from .core.two_mode import AnyNetwork, TwoModeNetwork
from .lattice import Lattice
from .lattice import lattice as lattice_of


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Analysis(Result):
    """Groups, found or given, and their concept lattice.

    `groups` are the affiliations of a one-mode network, or a two-mode network itself.
    `lattice_kind` and `concept_annotations` are the `kind` and the `annotations` of the lattice.
    """

    _kind = "affiliations"

    groups: TwoModeNetwork
    lattice_kind: str = "auto"
    concept_annotations: pd.DataFrame | None = None

    @staticmethod
    def of(result: Analysis | Affiliations | Lattice) -> Analysis:
        """Make the analysis of which a `result` is a part."""
        if isinstance(result, Lattice):
            if result.min_support:
                raise InputError("A lattice with a minimum support cannot be stored; export it.")
            kind = "full" if result.full else "labelled"
            return Analysis(
                groups=result.context, lattice_kind=kind, concept_annotations=result.annotations
            )
        return result if isinstance(result, Analysis) else Analysis(groups=result)

    @property
    def network(self) -> AnyNetwork:
        """The network that was analysed."""
        return self.groups.network if isinstance(self.groups, Affiliations) else self.groups

    @cached_property
    def lattice(self) -> Lattice:
        """The concept lattice of the groups, which is built on first use."""
        lattice = lattice_of(self.groups, kind=self.lattice_kind)
        return replace(lattice, annotations=self.concept_annotations)

    def to_frame(self) -> pd.DataFrame:
        """List the groups, as `groups.to_frame()` does."""
        return self.groups.to_frame()

    def __repr__(self) -> str:
        concepts = counted(self.lattice.n_concepts, "concept")
        return f"<Analysis: {counted(self.groups.n_groups, 'group')}, {concepts}>"


def analyze(network: AnyNetwork, *, lattice: str = "auto", **search: Any) -> Analysis:
    """Find a network's affiliations, or take a two-mode network's groups, with their lattice.

    `lattice` is the `kind` of `ol.lattice`, and `search` has options of `ol.affiliations`.
    """
    one_of("lattice", lattice, ["auto", "full", "labelled"])
    if not isinstance(network, TwoModeNetwork):
        return Analysis(groups=affiliations(network, **search), lattice_kind=lattice)
    if given := search.keys() - {"threads", "client"}:
        raise InputError(
            f"{', '.join(sorted(given))} applies to a one-mode network, and this one's groups are "
            "given. Project it first: network.project(), or --project entities."
        )
    return Analysis(groups=network, lattice_kind=lattice)
