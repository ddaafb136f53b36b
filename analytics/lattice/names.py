"""What to call a concept."""

from __future__ import annotations

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Ints, Rows
from ..core.names import join_names, shortened
from .concept import ConceptArrays

__all__ = ["concept_names", "labels_at"]

LISTED = 3  # names, before the rest are only counted
LONGEST_GROUP_NAME = 120


def labels_at(concepts: Ints, n_concepts: int) -> Rows:
    """For each concept, the entities or groups that label it."""
    placed = np.flatnonzero(concepts >= 0)
    return Rows.from_pairs(concepts[placed], placed, n_concepts)


def concept_names(lattice: ConceptArrays) -> pd.Index:
    """Name concepts by their own entities, or else by their own groups, or else by their extent."""
    context, n = lattice.context, lattice.n_concepts
    names = pa.nulls(n, pa.large_string())

    def name(rows: Rows, own: Ints, totals: Ints, words: pa.Array, separator: str) -> pa.Array:
        """List row `own[c]` for each concept c that has a total and no name yet."""
        chosen = (totals > 0) & names.is_null().to_numpy(zero_copy_only=False)
        starts, shown = rows.offsets[own[chosen]], np.minimum(rows.sizes()[own[chosen]], LISTED)
        text = join_names(rows.items, starts, shown, totals[chosen], words, separator)
        return pc.replace_with_mask(names, pa.array(chosen), text)

    entity_names = shortened(context.names)
    for concepts, words, separator in [
        (lattice.entity_concepts, entity_names, "; "),
        (lattice.group_concepts, shortened(context.group_names, LONGEST_GROUP_NAME), " / "),
    ]:
        labels = labels_at(concepts, n)
        names = name(labels, np.arange(n), labels.sizes(), words, separator)

    # The rest go by one entity from each of their first roles, which are those with most groups.
    sizes, roles = lattice.extent_sizes, lattice._table.entities.members()
    examples = entity_names.take(roles.items[roles.offsets[:-1]])
    totals = np.where(sizes < context.n_entities, sizes, 0)
    names = name(lattice._packed_extents, lattice._packed_rows, totals, examples, " & ")
    ends = pa.array(["(nobody)", "(everyone)"], pa.large_string()).take(np.minimum(sizes, 1))
    return pd.Index(pc.coalesce(names, ends), dtype="str", name="name")
