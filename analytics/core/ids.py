"""The ids of entities and groups: their fixed order, and looking one up by id or name."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._util.arrays import Ints, inverse
from .errors import InputError

Id = int | str
IdList: TypeAlias = Sequence[Id] | NDArray[Any] | pd.Index


def as_text(ids: pd.Index) -> pa.Array:
    """The ids as an Arrow array of text."""
    values = ids.astype("str") if ids.dtype == object else ids
    return pa.chunked_array([pa.array(values)]).combine_chunks().cast(pa.large_string())


def places_among(wanted: IdList, ids: IdList) -> Ints:
    """Where each wanted value is among distinct ids, or -1. A number is not its digits as text."""
    sides = [
        pd.Index(values, getattr(values, "dtype", object), tupleize_cols=False)
        for values in (wanted, ids)
    ]
    texts = [side.infer_objects() for side in sides]
    if texts[0].dtype == texts[1].dtype == "str":  # pandas would make an object of each text
        return pc.index_in(*map(as_text, texts)).fill_null(-1).to_numpy().astype(np.int64)
    if sides[0].dtype != sides[1].dtype:  # as floats, large integers would run together
        sides = [side.astype(object) for side in sides]
    return sides[1].get_indexer(sides[0])


def sorted_ids(values: IdList) -> tuple[pd.Index, Ints]:
    """Distinct ids in their fixed order, and the position in `values` that each came from.

    Integers ascend and precede text. Text is in code-point order, except that ids which are all
    digits ascend as numbers do. So no result can depend on the order of the input's rows.
    """
    ids = pd.Index(values, tupleize_cols=False).infer_objects().rename("id")
    if ids.dtype.kind in "iu":
        order = np.argsort(ids.to_numpy(), kind="stable")
    elif isinstance(ids.dtype, pd.StringDtype):
        ids, text = ids.astype("str"), as_text(ids)
        keys = {"text": text}
        if pc.all(pc.ascii_is_decimal(text)).as_py():
            keys = {"length": pc.binary_length(text), **keys}
        order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]).to_numpy()
    else:
        pairs = [(isinstance(value, str), value) for value in ids]
        order = np.array(sorted(range(len(ids)), key=pairs.__getitem__))
    order = order.astype(np.int64)
    return ids.take(order), order


def text_ranks(ids: pd.Index) -> Ints:
    """For ids in their fixed order, each one's place when sorted as text, which breaks ties."""
    if ids.dtype == np.int64 and len(ids) and ids[0] >= 0 and ids[-1] < 10**18:
        # Padded with zeros on the right, ascending numbers sort as their text does.
        digits = np.searchsorted(10 ** np.arange(1, 19), ids, "right")
        return inverse(np.argsort(ids.to_numpy() * 10 ** (17 - digits), kind="stable"))
    return inverse(pc.sort_indices(as_text(ids)).to_numpy())


def suggestions(typed: Any, known: Iterable[Any]) -> str:
    """' Did you mean ...?' for a misspelt name, or nothing if none is close."""
    wanted = str(typed).casefold()
    names = as_text(pd.Index(known))
    folded = pc.utf8_lower(names)
    # difflib is slow, so it sees only the names that share most pairs of letters with this one.
    shared = np.zeros(len(names))
    for pair in {wanted[start : start + 2] for start in range(max(1, min(len(wanted) - 1, 24)))}:
        shared += pc.match_substring(folded, pair).to_numpy(zero_copy_only=False)
    closeness = shared / (len(wanted) + pc.utf8_length(names).to_numpy())
    likely = names.take(np.argsort(-closeness, kind="stable")[:200]).to_pylist()
    spelling = {name.casefold(): name for name in likely}
    close = difflib.get_close_matches(wanted, spelling, n=3)
    close = close or [name for name in spelling if wanted and wanted in name][:3]
    return f" Did you mean {' or '.join(repr(spelling[name]) for name in close)}?" if close else ""


def locate(wanted: Iterable[Id], ids: pd.Index, names: pd.Index, noun: str) -> Ints:
    """The positions of things given by id, or by a name that only one of them has."""
    typed = pd.Index([wanted] if isinstance(wanted, Id) else list(wanted))
    positions = ids.get_indexer(typed)
    for place in np.flatnonzero(positions < 0):
        text = unicodedata.normalize("NFC", str(typed[place]).strip()).replace("\xa0", " ")
        found = np.flatnonzero(ids.astype("str") == text)
        found = found if len(found) else np.flatnonzero(names == text)
        if not len(found):
            raise InputError(f"There is no {noun} {text!r}.{suggestions(text, names)}")
        if len(found) > 1:
            choices = ", ".join(map(repr, ids[found[:10]].tolist()))
            raise InputError(f"More than one {noun} is named {text!r}. Give an id: {choices}.")
        positions[place] = found[0]
    return positions
