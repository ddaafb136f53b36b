"""GraphML and GEXF, streamed through expat. No entity is ever expanded."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn
from xml.parsers import expat

import pandas as pd

from ...analytics.core.errors import InputError
from ..draft import Draft, ReadOptions
from ..files import MAX_DEPTH, check_depth, decode_text
from ..graphs import GraphRecords, labels_as_ids
from ..tables.cells import quote
from ..tables.dialects import CYTOSCAPES_OWN

# What `export` writes: a graph whose node ids are the real ids, a key that only repeats the
# names for Gephi to show, and a key that only a two-mode network has.
OWN_GRAPH, LABEL_KEY, SIDE_KEY = "overlace", "shown", "side"
ID_COLUMN = "overlace_id"  # repeats the ids, since Cytoscape replaces them with numbers
_SIDE_PREFIX = "^(?:entity|group):"  # of the ids in a two-mode network
_RENAMED = re.compile(r"((?:group_|node_|edge_)+)\.[0-9]+")  # the id of a key with such a prefix

Tag = dict[str, str]


def _truth(text: str) -> bool:
    return bool(["false", "true", "0", "1"].index(text.strip().lower()) % 2)


_TYPES: dict[str, Callable[[str], Any]] = {"boolean": _truth, "float": float, "double": float}
_TYPES |= dict.fromkeys(["int", "integer", "long", "short", "byte", "biginteger"], int)


class _Key(NamedTuple):
    name: str  # empty for a key whose values are not kept
    type: str = "string"
    owner: str = "all"  # or "node" or "edge"


class _Reader:
    """Expat's handlers. `open` holds the kind and the attributes of each element being read."""

    def __init__(self) -> None:
        self.graph = GraphRecords()
        self.keys: dict[str, _Key] = {}
        self.defaults: dict[_Key, Any] = {}
        self.open: list[tuple[str, dict[str, Any]]] = [("graph", {})]
        self.tags: list[Tag] = []
        self.text: list[str] = []
        self.owner = ""
        self.key: _Key | None = None
        self.own = False
        self.warnings: set[str] = set()
        self.weights_in_time: dict[int, list[tuple[str, Any]]] = {}  # by the link's number
        self.parser = expat.ParserCreate()
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self.start_root
        self.parser.EndElementHandler = self.end
        self.parser.CharacterDataHandler = self.text.append
        self.parser.EntityDeclHandler = self.parser.AttlistDeclHandler = self.refuse_definitions
        self.parser.SkippedEntityHandler = self.refuse_definitions

    def refuse(self, problem: str) -> NoReturn:
        raise InputError(f"line {self.parser.CurrentLineNumber} {problem}")

    def refuse_definitions(self, *_: Any) -> NoReturn:
        self.refuse("defines or uses an XML entity, and none is expanded. Remove the DOCTYPE.")

    def start_root(self, name: str, tag: Tag) -> None:
        prefix, colon, local = name.rpartition(":")
        if local not in ("graphml", "gexf"):
            self.refuse(f"opens {quote(name)}, where <graphml> or <gexf> is needed.")
        self.tags.append(tag)
        self.parser.StartElementHandler = self.start
        if colon:
            mark = prefix + colon
            self.parser.StartElementHandler = lambda it, tag: self.start(it.removeprefix(mark), tag)
            self.parser.EndElementHandler = lambda it: self.end(it.removeprefix(mark))

    def start(self, name: str, tag: Tag) -> None:
        self.tags.append(tag)
        self.text.clear()
        if len(self.tags) > MAX_DEPTH:
            check_depth(len(self.tags))
        if name == "data":
            return
        if name == "edge":
            record = self.inline(tag, "weight") if len(tag) > 2 else {}
            line = self.parser.CurrentLineNumber
            self.graph.add_link(tag.get("source"), tag.get("target"), record, line)
            self.open.append((name, record))
        elif name == "node":
            record = self.inline(tag)
            self.graph.add_node(tag.get("id"), record, self.parser.CurrentLineNumber)
            self.open.append((name, record))
        elif name == "attvalue":
            self.attvalue(tag)
        else:
            self.declare(name, tag)
            if name in ("graph", "port"):  # their data is not that of the node around them
                self.open.append((name, {}))

    def inline(self, tag: Tag, *more: str) -> dict[str, Any]:
        """What GEXF writes in the tag itself."""
        self.graph.directed |= tag.get("type") == "directed" or tag.get("directed") == "true"
        record = {it: tag[it] for it in ("label", "kind", "start", "end", *more) if it in tag}
        return record | {"time": tag["timestamp"]} if "timestamp" in tag else record

    def declare(self, name: str, tag: Tag) -> None:
        if name == "key":
            title = tag.get("attr.name", "" if "yfiles.type" in tag else tag.get("id", ""))
            title = "" if tag.get("id") == LABEL_KEY and title == "label" else title
            if renamed := _RENAMED.fullmatch(tag.get("id", "")):
                title = title.removeprefix(renamed[1])
            self.key = _Key(title, tag.get("attr.type", "string"), tag.get("for", "all"))
            self.keys[tag.get("id", "")] = self.key
            self.keys[f"{self.key.owner} {tag.get('id')}"] = self.key
        elif name == "attributes":
            self.owner = tag.get("class", "node")
        elif name == "attribute":  # GEXF numbers the attributes of nodes and of links apart
            self.key = _Key(tag.get("title", tag.get("id", "")), tag.get("type", ""), self.owner)
            self.keys[f"{self.owner} {tag.get('id')}"] = self.key
        elif name in ("nodes", "edges"):
            self.owner = name[:-1]
        elif name == "graph" and len(self.tags) == 2:
            if self.graph.keys:
                self.refuse("opens a second graph. Put each in a file of its own.")
            self.own = tag.get("id") == OWN_GRAPH
            self.graph.directed = "directed" in (tag.get("edgedefault"), tag.get("defaultedgetype"))
        elif name == "spell":
            self.warnings.add("The times in <spell> elements are not read.")
        elif name == "hyperedge":
            self.refuse("has a hyperedge. List its members in a two-mode table instead.")

    def end(self, name: str) -> None:
        tag, (owner, record) = self.tags.pop(), self.open[-1]
        if name == "data":
            code = tag.get("key", "")
            key = self.keys.get(f"{owner} {code}") or self.keys.get(code) or _Key(code)
            if key.name:
                record[key.name] = self.value(key, "".join(self.text))
        elif name in ("edge", "node", "graph", "port"):
            self.open.pop()
        elif name == "default" and self.key:
            self.defaults[self.key] = self.value(self.key, "".join(self.text))
        elif name == "y:NodeLabel" and "".join(self.text).strip():
            record.setdefault("label", "".join(self.text))

    def value(self, key: _Key, text: str) -> Any:
        try:
            return _TYPES.get(key.type, str)(text)
        except ValueError:
            if not text.strip():
                return None
            self.refuse(f"has {quote(text)} for {quote(key.name)}, whose type is {key.type}.")

    def attvalue(self, tag: Tag) -> None:
        code = tag.get("for", tag.get("id", ""))
        key = self.keys.get(f"{self.owner} {code}") or _Key(code)
        value, (owner, record) = self.value(key, tag.get("value", "")), self.open[-1]
        time = next((tag[it] for it in ("timestamp", "start", "startopen") if it in tag), None)
        timed = time is not None or "end" in tag or "endopen" in tag
        if time is not None and owner == "edge" and key.name.lower() == "weight":
            self.weights_in_time.setdefault(len(self.graph.links) - 1, []).append((time, value))
        elif timed and record.get(key.name) is not None:
            earlier = record[key.name] if isinstance(record[key.name], list) else [record[key.name]]
            if value not in earlier:
                record[key.name] = [*earlier, value]
                self.warnings.add(f"{quote(key.name)} changes over time, and lists its values.")
        else:
            record[key.name] = value

    def add_weights_in_time(self) -> None:
        """A link whose weight changes becomes a dated row for each weight."""
        graph = self.graph
        for link, weights in self.weights_in_time.items():
            record, ends = graph.links[link], (graph.sources[link], graph.targets[link])
            graph.links[link], *later = ({**record, "time": t, "weight": w} for t, w in weights)
            for row in later:
                graph.add_link(*ends, row, graph.link_places[link])
            self.warnings.add("Weights change over time. Each link has the sum of its own.")

    def fill_defaults(self) -> None:
        for key, value in self.defaults.items():
            for owner, records in (("node", self.graph.nodes), ("edge", self.graph.links)):
                for record in records if key.name and key.owner in (owner, "all") else ():
                    record.setdefault(key.name, value)


def _drop_cytoscapes_columns(graph: GraphRecords) -> None:
    """Take out what Cytoscape adds to any network that passes through it."""
    for record in (*graph.nodes, *graph.links):
        for name in CYTOSCAPES_OWN:
            record.pop(name, None)
    for link in graph.links:
        if " (-) " in str(link.get("name")) and link.get("interaction") == "-":
            del link["name"], link["interaction"]
            graph.directed = False  # it calls every graph directed


def _restore_ids(graph: GraphRecords, *, from_cytoscape: bool) -> bool:
    """Put back the ids of a file of ours that another program saved. Say whether there were any.

    They are in `ID_COLUMN`; or else Cytoscape holds them as `name`, beside our labels.
    """
    nodes = graph.nodes
    if all(ID_COLUMN in node for node in nodes):
        column = ID_COLUMN
    elif from_cytoscape and all({"name", "label"} <= {*node} for node in nodes):
        column = "name"
    else:
        return False
    if not nodes or len({str(node[column]) for node in nodes}) < len(nodes):
        return False
    ids = {key: node.pop(column) for key, node in zip(graph.keys, nodes, strict=True)}
    for node, key in zip(nodes if from_cytoscape else (), ids.values(), strict=False):
        if node.get("name") == key:
            del node["name"]
        if node.get("label") in (node.get("name", key), re.sub(_SIDE_PREFIX, "", str(key))):
            node.pop("label", None)
    graph.keys, graph.sources, graph.targets = (
        [ids.get(key, key) for key in keys] for keys in (graph.keys, graph.sources, graph.targets)
    )
    return True


def read_xml(data: bytes, options: ReadOptions) -> Draft:
    reader = _Reader()
    content = decode_text(data, options.encoding)[0].lstrip() if options.encoding else data.lstrip()
    try:
        reader.parser.Parse(content, True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: its encoding
        raise InputError(f"it is not well-formed XML ({error}). Export it again.") from None
    reader.fill_defaults()
    reader.add_weights_in_time()
    graph = reader.graph
    from_cytoscape = bool(graph.nodes) and all("SUID" in node for node in graph.nodes)
    if from_cytoscape:
        _drop_cytoscapes_columns(graph)
    untouched = reader.own and not from_cytoscape
    if not (_restore_ids(graph, from_cytoscape=from_cytoscape) or untouched):
        return labels_as_ids(graph.by_key(options)).with_warnings(*sorted(reader.warnings))
    if options.two_mode is None:
        sided = all(re.match(_SIDE_PREFIX, str(key)) for key in graph.keys)
        options = replace(options, two_mode=SIDE_KEY in reader.keys or (sided and not untouched))
    draft = graph.by_key(options)

    def without_prefix(nodes: pd.DataFrame) -> pd.DataFrame:
        return nodes.set_axis(nodes.index.str.replace(_SIDE_PREFIX, "", regex=True))

    return draft if draft.groups is None else draft.on_each_side(without_prefix)
