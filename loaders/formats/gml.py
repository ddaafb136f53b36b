"""GML, keeping integers exact and nested values whole."""

import html
import re
from typing import Any

from ...analytics.core.errors import InputError
from ..draft import Draft, ReadOptions
from ..files import check_depth
from ..graphs import GraphRecords, labels_as_ids
from ..tables.cells import quote

# A key with its value (a string, an opening bracket, an integer or another word), a closing
# bracket, a comment, or else something that GML does not allow.
_TOKEN = re.compile(
    r'([A-Za-z_][\w.-]*+)\s*+(?:"([^"]*+)"|(\[)|([+-]?[0-9]{1,400}+)(?![^\s\]])|([^\s\]"]++))'
    r"|(\])|#.*|(\S+)"
)
_STRING, _OPEN, _INTEGER, _WORD, _CLOSE, _STRAY = range(2, 8)
_ENTITY = re.compile(r"&#?\w{1,30};")


def _word(word: str) -> float | str:
    try:
        return float(word)
    except ValueError:
        return word


def _store(record: dict[str, Any], key: str, value: Any) -> None:
    """A key that comes again makes a list."""
    if key not in record:
        record[key] = value
    elif isinstance(record[key], list):
        record[key].append(value)
    else:
        record[key] = [record[key], value]


def _parse(text: str) -> tuple[GraphRecords, dict[str, Any]]:
    """The nodes and links, and whatever else the file holds."""
    graph, record = GraphRecords(), dict[str, Any]()
    parents: list[tuple[dict[str, Any], str, int]] = []
    line, counted_to = 1, 0
    for token in _TOKEN.finditer(text):
        kind = token.lastindex
        if kind == _INTEGER:
            _store(record, token[1], int(token[kind]))
        elif kind == _OPEN:
            line, counted_to = line + text.count("\n", counted_to, token.start()), token.start()
            parents.append((record, token[1], line))
            check_depth(len(parents))
            record = {}
        elif kind == _CLOSE and parents:
            inner, (record, key, start) = record, parents.pop()
            if key == "edge" and len(parents) == 1:
                graph.add_link(inner.pop("source", None), inner.pop("target", None), inner, start)
            elif key == "node" and len(parents) == 1:
                graph.add_node(inner.pop("id", None), inner, start)
            else:
                _store(record, key, inner)
        elif kind == _STRING:
            _store(record, token[1], _ENTITY.sub(lambda it: html.unescape(it[0]), token[kind]))
        elif kind == _WORD:
            _store(record, token[1], _word(token[kind]))
        elif kind is not None:
            line += text.count("\n", counted_to, token.start())
            raise InputError(
                f"line {line} has {quote(token[0])} where GML needs a key and a value. "
                "Look for a missing quote or bracket."
            )
    if parents:
        _, key, start = parents[-1]
        raise InputError(f"`{key} [` on line {start} is never closed. The file may be cut short.")
    return graph, record


def read_gml(text: str, options: ReadOptions) -> Draft:
    graph, rest = _parse(text)
    if not isinstance(rest.get("graph"), dict):
        raise InputError("a GML file must hold exactly one `graph [ ... ]`.")
    graph.directed = rest["graph"].get("directed") == 1
    return labels_as_ids(graph.by_key(options, weights=("weight", "value")))
