"""`read`: any file or Python object to a network."""

from __future__ import annotations

import html
import io
import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..analytics.errors import InputError
from ..analytics.network import Network
from ..analytics.two_mode import TwoModeNetwork
from .files import bytes_of, text_of

__all__ = ["read"]


def read(data: Any, /, *, two_mode: bool | None = None, **options: Any) -> Any:
    """Read a network from a path or a Python object."""
    if isinstance(data, Network | TwoModeNetwork):
        return data
    if not isinstance(data, str | PathLike):
        frame = pd.DataFrame(data)
        if not len(frame.columns):
            frame = pd.DataFrame(columns=[0, 1])
        return _table(frame, two_mode)
    path = Path(data)
    text = text_of(bytes_of(path))
    name = path.name.lower().removesuffix(".gz")
    if name.endswith(".gml"):
        network = _gml(text)
    elif name.endswith(".mtx"):
        frame = pd.read_csv(io.StringIO(text), sep=r"\s+", comment="%", names=range(3))
        ids = np.arange(1, int(frame.iloc[0, 0]) + 1).astype(str)
        rows = frame.iloc[1:]
        weights = None if rows[2].isna().any() else rows[[2]].set_axis(["weight"], axis=1)
        ends = (rows[side].to_numpy() - 1 for side in (0, 1))
        network = Network.from_positions(ids, *ends, link_attributes=weights)
    elif name.endswith(".cxt"):
        lines = text.split("\n")
        n, m = int(lines[2]), int(lines[3])
        rest = [line.strip() for line in lines[4:] if line.strip()]
        crosses = np.array([list(row.upper()) for row in rest[n + m :]]) == "X"
        network = TwoModeNetwork.from_positions(rest[:n], rest[n : n + m], *np.nonzero(crosses))
    elif name.endswith((".dat", ".cmty.txt")):
        pairs = [(str(n), i) for n, row in enumerate(text.split("\n"), 1) for i in row.split()]
        columns = ["entity", "group"] if name.endswith(".dat") else ["group", "entity"]
        network = _table(pd.DataFrame(pairs, columns=columns), True)
    else:
        text = re.sub(r"\A([#%].*\n)+", "", text)
        first = text[: text.find("\n")]
        sep = next((mark for mark in "\t,;" if mark in first), r"\s+")
        header = 0 if re.search(r"(?i)source|src|woman|entity", first) else None
        frame = pd.read_csv(io.StringIO(text), sep=sep, header=header, dtype=str, na_filter=False)
        network = _table(frame, two_mode)
    return replace(network, report=replace(network.report, format=name.rpartition(".")[2]))


def _table(frame: pd.DataFrame, two_mode: bool | None) -> Any:
    if frame.columns[0] == 0:
        frame = frame.set_axis(["source", "target", "weight"][: frame.shape[1]], axis=1)
    frame = frame.rename(columns=str.lower)
    ends = list(frame.columns[:2])
    if {"entity", "group"} <= set(frame):
        ends, two_mode = ["entity", "group"], True
    elif {"source", "target"} <= set(frame):
        ends = ["source", "target"]
    if len(ends) < 2:
        raise InputError("A link table needs two columns.")
    rest = frame.drop(columns=ends).reset_index(drop=True)
    for column in {"weight", "time"} & set(rest):
        if rest[column].dtype == "str":
            rest[column] = pd.to_numeric(rest[column])
    if two_mode:
        (entities, ids), (groups, group_ids) = (pd.factorize(frame[end]) for end in ends)
        return TwoModeNetwork.from_positions(
            ids, group_ids, entities, groups, membership_attributes=rest
        )
    codes, ids = pd.factorize(pd.concat([frame[end] for end in ends]))
    return Network.from_positions(ids, *np.split(codes, 2), link_attributes=rest)


def _gml(text: str) -> Network:
    records: dict[str, list[dict[str, Any]]] = {"node": [], "edge": []}
    for kind, body in re.findall(r"\b(node|edge)\s*\[([^\]]*)\]", text):
        pairs = re.findall(r'(\w+)\s+("[^"]*"|\S+)', body)
        records[kind].append(
            {k: html.unescape(v[1:-1]) if v[0] == '"' else float(v) for k, v in pairs}
        )
    nodes, links = pd.DataFrame(records["node"]), pd.DataFrame(records["edge"])
    keys = pd.Index(nodes.pop("id").astype(int))
    ends = [keys.get_indexer(links.pop(end)) for end in ("source", "target")]
    ids = nodes.pop("label") if "label" in nodes and nodes["label"].is_unique else keys.astype(str)
    return Network.from_positions(
        ids, *ends, attributes=nodes, link_attributes=links.rename(columns={"value": "weight"})
    )
