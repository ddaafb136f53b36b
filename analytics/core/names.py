"""Ids and names for sets of entities: computed groups, clusters and concepts."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .._util.arrays import Flags, Floats, Ints, Rows, Words, hash_words, offsets_of, row_sums
from .ids import as_text, places_among
from .network import Network

FIRST_LISTED = 4  # a name starts with at most this many members,
MOST_LISTED = 6  # and grows to at most this many
LONGEST_NAME = 40  # characters of one member's name

_ALPHABET = np.frombuffer(b"abcdefghijklmnopqrstuvwxyz234567", np.uint8)


def id_words(ids: pd.Index) -> Words:
    """A word for each id, from the UTF-8 bytes of its text. Stored ids rest on this rule."""
    text = as_text(ids)
    offsets = offsets_of(pc.binary_length(text).to_numpy())
    letters = pc.binary_join(pa.ListArray.from_arrays([0, len(text)], text), _text(""))[0]
    codes = np.frombuffer(letters.as_buffer(), np.uint8)
    places = np.arange(len(codes)) - np.repeat(offsets[:-1], np.diff(offsets))
    sums = row_sums(offsets, hash_words(places << 8 | codes))
    if ids.dtype == object:  # 7 and "7" get the same word, unless one network has both
        sums += ids.astype("str").duplicated()
    return hash_words(sums)


def to_base32(words: Words) -> pd.Index:
    """Words as 13 characters of base 32. The first is a letter, so none is taken for a number."""
    letters = np.empty((len(words), 13), np.uint8)
    for place in range(13):
        letters[:, place] = _ALPHABET[(words >> np.uint64(60 - 5 * place)).astype(np.uint8) & 31]
    buffers = pa.py_buffer(13 * np.arange(len(words) + 1)), pa.py_buffer(letters.ravel())
    return pd.Index(pa.LargeStringArray.from_buffers(len(words), *buffers), dtype="str", name="id")


def set_ids(members: Rows, ids: pd.Index) -> pd.Index:
    """An id for each row of positions among `ids`. It depends on the members' ids alone."""
    return to_base32(hash_words(row_sums(members.offsets, id_words(ids)[members.items])))


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, pa.large_string())


def joined(*parts: Any) -> pa.Array:
    """Arrow text and plain text end to end, row by row; missing where any part is."""
    texts = [_text(part) if isinstance(part, str) else part for part in parts]
    return pc.binary_join_element_wise(*texts, _text(""))


def shortened(names: pd.Index, longest: int = LONGEST_NAME) -> pa.Array:
    """The names as Arrow text, none blank, with an ellipsis for the end of a long one."""
    text = as_text(names)
    text = pc.if_else(pc.equal(pc.utf8_trim_whitespace(text), ""), _text("(unnamed)"), text)
    long = pc.greater(pc.utf8_length(text), longest)
    cut = pc.utf8_slice_codeunits(text.filter(long), 0, longest - 1)
    return pc.replace_with_mask(text, long, joined(cut, "…"))


def join_names(
    items: Ints, starts: Ints, shown: Ints, totals: Ints, names: pa.Array, separator: str = "; "
) -> pa.Array:
    """For each start, the names of `shown` items from there, and ' +N' for the rest of `totals`."""
    offsets = offsets_of(shown)
    places = np.repeat(starts - offsets[:-1], shown) + np.arange(offsets[-1])
    lists = pa.LargeListArray.from_arrays(offsets, names.take(items[places]))
    text = pc.binary_join(lists, _text(separator))
    more = totals > shown
    rest = pa.array((totals - shown)[more]).cast(pa.large_string())
    return pc.replace_with_mask(text, pa.array(more), joined(text.filter(more), " +", rest))


def _repeated(text: pa.Array) -> Flags:
    codes = text.dictionary_encode().indices.to_numpy()
    return np.bincount(codes)[codes] > 1


def unique_names(
    members: Rows, ranks: Ints, leading: Ints, names: pd.Index, ids: pd.Index
) -> pd.Index:
    """A name for each row of `members` that no other row has.

    Members are listed by ascending `ranks`, a permutation of the entities: first as many as
    `leading` gives for the row, then more until the name is unique. Leaders beyond the fourth
    are counted (' +12'). Rows that six members do not tell apart are numbered (' (2)'), by
    falling size and then by their `ids`.
    """
    ranked = Rows.from_pairs(members.owners(), ranks[members.items], members.n_rows)
    words = shortened(names).take(np.argsort(ranks))

    def text(rows: Any, shown: Ints) -> pa.Array:
        return join_names(
            ranked.items, ranked.offsets[:-1][rows], shown[rows], leading[rows], words
        )

    most = np.minimum(members.sizes(), MOST_LISTED)
    least = np.minimum(np.clip(leading, 1, FIRST_LISTED), most)
    shown, growing = least.copy(), np.arange(members.n_rows)
    while len(growing):
        growing = growing[_repeated(text(growing, shown)) & (shown < most)[growing]]
        shown[growing] += 1
    full = text(slice(None), shown)
    # Rows that would still be alike go back to their shortest names, and are numbered.
    alike = _repeated(full)
    full = pc.replace_with_mask(full, pa.array(alike), text(alike, least))
    full = pc.if_else(pa.array(most == 0), _text("(empty)"), full)
    while alike.any():  # more than once only if a member's own name ends in such a number
        rows = pd.DataFrame({"name": pd.array(full.filter(alike), "str"), "id": ids[alike]})
        rows = rows.assign(size=-members.sizes()[alike]).sort_values(["size", "id"])
        numbers = as_text(pd.Index(rows.groupby("name").cumcount().sort_index() + 1))
        numbered = joined(full.filter(alike), " (", numbers, ")")
        full = pc.replace_with_mask(full, pa.array(alike), numbered)
        alike = _repeated(full)
    return pd.Index(full, dtype="str", name="name")


def numbered(names: pd.Index) -> pd.Index:
    """The names, with ' (2)', ' (3)' and so on after those that came before."""
    while names.has_duplicates:
        turn = pd.Series(names).groupby(names, sort=False).cumcount().to_numpy() + 1
        names = names.where(turn == 1, names + " (" + pd.Index(turn).astype("str") + ")")
    return names.rename("name")


def names_around(
    network: Network,
    members: Rows,
    strengths: Floats,
    prefixes: Sequence[str | pd.Series] = ("Around ",),
    settled: pd.Index | None = None,
    taken: Sequence[str] = (),
) -> pd.Index:
    """A distinct name for each group, after its most linked member: 'Around Ann'.

    If an earlier group has that name, or it is `taken`, the other prefixes are tried, and then the
    next member is named too: 'Around Ann and Bo', or else 'Around Ann and Cy'. `settled` has the
    names that some groups have already, and gaps for the others.
    """
    degrees, sizes = network.positive.degrees[members.items], members.sizes()
    ranked = members.items[np.lexsort([-degrees, -strengths, members.owners()])]

    def member_names(place: int) -> pd.Series:
        chosen = ranked[members.offsets[:-1] + np.minimum(place, sizes - 1)]
        return pd.Series(shortened(network.names[chosen]), dtype="str")

    first = member_names(0)
    names = pd.Series([None] * len(sizes) if settled is None else settled.array, dtype="str")
    plain = prefixes[0] + first
    with_second = (
        (plain + " and " + member_names(at))[sizes > at] for at in range(1, FIRST_LISTED)
    )
    for tried in chain((prefix + first for prefix in prefixes), with_second):
        tried = tried[names.isna()[tried.index]]
        used = pd.Index(names.dropna()).append(pd.Index(taken, dtype="str")).unique()
        names = names.fillna(tried[places_among(tried, used) < 0].drop_duplicates())
        if not names.hasnans:
            break
    return numbered(pd.Index([*taken, *names.fillna(plain)], dtype="str"))[len(taken) :]


def renamed(names: pd.Index, ids: pd.Index, annotations: pd.DataFrame | None) -> pd.Index:
    """The names of the things with these ids, with those that a user gave in their place.

    `annotations` is indexed by id, and may lack any id and the column `name`.
    """
    if annotations is None or "name" not in annotations:
        return names
    given = annotations["name"].dropna().astype("str").reindex(ids)
    return names.where(given.isna().to_numpy(), given.array)


def added_columns(ids: pd.Index, annotations: pd.DataFrame | None) -> pd.DataFrame:
    """The other columns of `annotations`, with a row for each id."""
    if annotations is None:
        return pd.DataFrame(index=ids)
    return annotations.drop(columns="name", errors="ignore").reindex(ids)
