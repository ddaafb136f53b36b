"""What ties the nodes of one label together in a user's graph, and the Cypher that pulls it.

Nothing here reads the whole graph. Sizes come from the server's count store, and the rest from the
first `SAMPLE` relationships of each type. The sample only chooses the query's branches: the query
itself tests each node, so one that is unlike the sample is still taken for what it is.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...analytics.core.errors import InputError, LimitError, option
from ...analytics.core.ids import suggestions
from ..connection import Connection, quote
from ..schema import ORPHAN, PULLED_FROM

SAMPLE = 2_000
MAX_RELATIONSHIPS = 5_000_000
LINK_SHARE = 0.9  # of a label's nodes that must look like links, for any to be one
NOT_OURS = f"!Overlace&!{ORPHAN}"


class Step(NamedTuple):
    """A type of relationship in one direction, as seen from an entity."""

    type: str
    outgoing: bool

    def arrow(self, reverse: bool = False) -> str:
        step = f"-[:{_readable(self.type)}]-"
        return f"{step}>" if self.outgoing != reverse else f"<{step}"


class Neighbour(NamedTuple):
    """A sampled node that is no entity."""

    labels: list[str]
    steps: list[Step]  # from each of its entities; three stand for more
    n_holders: int


class Tie(NamedTuple):
    """One way in which entities are tied."""

    how: str  # "linked by", "linked through" or "sharing"
    name: str  # the type of a relationship, or else the label of a node
    steps: tuple[Step, ...]

    @property
    def types(self) -> list[str]:
        return sorted({step.type for step in self.steps})


def _readable(name: str) -> str:
    """A label, type or key as Cypher, quoted only if it must be, and safe to print."""
    if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        return name
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04X}", quote(name))


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(_readable, sorted(set(names))))


def _string(text: str) -> str:
    """Text as a Cypher literal. A backslash goes twice through the escapes, as in `quote`."""
    escaped = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).replace("\\", "\\u005C" * 2)
    return "'" + escaped.replace("'", "\\'") + "'"


def _check_known(noun: str, name: str, known: Sequence[str], owner: str) -> None:
    if name not in known:
        hint = suggestions(name, known) or f" It has {', '.join(known[:20]) or 'none'}."
        raise InputError(f"{owner} has no {noun} {name!r}.{hint}")


@dataclass(frozen=True)
class Survey:
    """The relationships of one label."""

    label: str
    sizes: dict[str, int]  # how many relationships of each type lead to the user's own nodes
    ties: list[Tie]
    may_link: set[str]  # the types that both start and end at this label
    may_share: set[str]  # the types that may also lead elsewhere

    @property
    def size(self) -> int:
        return sum(self.sizes.values())

    @property
    def too_large(self) -> bool:
        return self.size > MAX_RELATIONSHIPS

    def size_of(self, types: Iterable[str]) -> int:
        return sum(self.sizes[type_] for type_ in types)

    def types_that_fit(self) -> list[str]:
        """As many types as one pull can take: those of ties first, and the smallest first."""
        chosen: set[str] = set()
        for options in ([tie.types for tie in self.ties], [[type_] for type_ in self.sizes]):
            for types in sorted(options, key=self.size_of):
                if self.size_of({*chosen, *types}) <= MAX_RELATIONSHIPS:
                    chosen.update(types)
            if not chosen:  # what is left would tie nobody
                break
        return sorted(chosen)

    def query(self, weight: str | None = None) -> str:
        """Cypher with a row for each entity, each link, and each holder of a shared thing."""
        label, key = _readable(self.label), _readable(weight or "weight")
        holders = f"MATCH (x)-[:{_any_of(self.may_share)}]-(c:{label}) RETURN DISTINCT c"
        through = [tie for tie in self.ties if tie.how == "linked through"]
        # Each branch is a MATCH, and the columns that it fills.
        branches: list[tuple[str, dict[str, str]]] = [(f"(a:{label})", {})]
        if self.may_link:
            match = f"(a:{label})-[r:{_any_of(self.may_link)}]->(b:{label})"
            branches.append((match, {"target": "b", "type": "type(r)", "weight": f"r.{key}"}))
        for _, name, (first, second) in through:
            match = f"(a:{label}){first.arrow()}(x:{_readable(name)}){second.arrow(reverse=True)}"
            match += f"(b:{label})\nWHERE COUNT {{ {holders} LIMIT 3 }} = 2"
            if first == second:  # each pair matches in both orders
                match += " AND elementId(a) < elementId(b)"
            branches.append((match, {"target": "b", "type": _string(name), "weight": f"x.{key}"}))
        if self.may_share:
            too_few = "1"
            if through:
                too_few = f"CASE WHEN x:{_any_of(tie.name for tie in through)} THEN 2 ELSE 1 END"
            match = (
                f"(:{label})-[:{_any_of(self.may_share)}]-(x:!{label}&{NOT_OURS}) WITH DISTINCT x\n"
                f"WITH x, COLLECT {{ {holders} }} AS holders\n"
                f"WHERE size(holders) > {too_few} UNWIND holders AS a"
            )
            branches.append((match, {"thing": "x"}))
        columns = ["target", "type", "weight", "thing"] if weight else ["target", "type", "thing"]
        return "\nUNION ALL ".join(
            f"MATCH {match}\nRETURN a AS source, "
            + ", ".join(f"{filled.get(column, 'null')} AS {column}" for column in columns)
            for match, filled in branches
        )


@dataclass(frozen=True)
class Graph:
    """The user's own graph, as its counts and samples show it."""

    connection: Connection

    @cached_property
    def steps(self) -> dict[str, list[Step]]:
        """The steps from each of the user's labels."""
        [(nodes, relationships)] = self.connection.rows("CALL db.schema.visualization()")
        steps: dict[str, set[Step]] = {label: set() for node in nodes for label in node.labels}
        for one in relationships:
            for node, outgoing in ((one.start_node, True), (one.end_node, False)):
                for label in node.labels if one.type != PULLED_FROM else ():
                    steps[label].add(Step(one.type, outgoing))
        # Analysts add labels to Overlace's nodes too, so a label's name does not tell whose it is.
        theirs = [label for label in sorted(steps) if self._is_theirs(label)]
        return {label: sorted(steps[label]) for label in theirs}

    def _is_theirs(self, label: str) -> bool:
        first = f"MATCH (n:{_readable(label)}) WITH n LIMIT {SAMPLE} WITH n WHERE n:{NOT_OURS}"
        return bool(self.connection.rows(f"{first} RETURN 1 LIMIT 1"))

    def counts(self, patterns: Iterable[str]) -> list[int]:
        """How often each pattern occurs. Each names at most one label, as the count store needs."""
        wanted, counts = list(patterns), []
        for first in range(0, len(wanted), 25):  # planning a long query takes much longer
            columns = (f"COUNT {{ {text} }}" for text in wanted[first : first + 25])
            counts += self.connection.rows(f"RETURN [{', '.join(columns)}]")[0][0]
        return counts

    def survey(self, label: str, via: Sequence[str] = ()) -> Survey:
        """Look at the relationships of a label, or only at those of the types `via`."""
        _check_known("label", label, list(self.steps), "Your graph")
        for type_ in via:
            types = sorted({step.type for step in self.steps[label]})
            _check_known("relationship type", type_, types, f"The label {label}")
        steps = [step for step in self.steps[label] if not via or step.type in via]
        counted = self.counts(f"(:{_readable(label)}){step.arrow()}()" for step in steps)
        counts = dict(zip(steps, counted, strict=True))
        sizes: Counter[str] = Counter()
        linking, may_share, neighbours = set(), set(), []
        for step in steps:
            n_links, others = self._sample(label, step, steps)
            neighbours += others
            if n_links:
                linking.add(step.type)
            # A link among entities is counted at both of its ends, and others at one.
            opposite = Step(step.type, not step.outgoing)
            only_links = not others and counts[step] == counts.get(opposite)
            if others or (n_links and not only_links):
                may_share.add(step.type)
            if others or (n_links and (step.outgoing or not only_links)):
                sizes[step.type] += counts[step]
        ties = [Tie("linked by", type_, (Step(type_, True),)) for type_ in sorted(linking)]
        may_link = {t for t in sizes if Step(t, True) in counts and Step(t, False) in counts}
        return Survey(label, dict(sizes), ties + _ties_through(neighbours), may_link, may_share)

    def _sample(self, label: str, step: Step, steps: list[Step]) -> tuple[int, list[Neighbour]]:
        """How many of a step's first relationships lead to entities, and where the others lead."""
        label = _readable(label)
        [(n_links, rows)] = self.connection.rows(
            f"""MATCH (a:{label}){step.arrow()}(x:{NOT_OURS}) WITH a, x LIMIT {SAMPLE}
            WITH x, collect(a)[0] AS a
            RETURN count(CASE WHEN x:{label} THEN x END), collect(CASE WHEN NOT x:{label} THEN [
                [name IN labels(x) WHERE NOT name IN labels(a)],
                COLLECT {{
                    MATCH (x)-[r:{_any_of(one.type for one in steps)}]-(b:{label})
                    RETURN DISTINCT [type(r), endNode(r) = x, elementId(b)] LIMIT 3
                }}
            ] END)"""
        )
        return n_links, [
            Neighbour(labels, [Step(*one[:2]) for one in held], len({one[2] for one in held}))
            for labels, held in rows
        ]


def _link_labels(neighbours: list[Neighbour]) -> list[str]:
    """The labels whose nodes stand between two entities, the commonest first.

    A payment has its two entities in different roles, though many payments have only one. Two in
    the same role make a link only if nearly every node has two: a phone that two people happen to
    hold, while most hold their own, is a shared thing.
    """
    found = []
    for label, total in Counter(label for one in neighbours for label in one.labels).most_common():
        shared = [one.steps for one in neighbours if label in one.labels and len(one.steps) > 1]
        pairs = [steps for steps in shared if len(steps) == 2]
        in_two_roles = sum(first != second for first, second in pairs)
        if len(pairs) > LINK_SHARE * total or in_two_roles > LINK_SHARE * len(shared):
            found.append(label)
    return found


def _ties_through(neighbours: list[Neighbour]) -> list[Tie]:
    """The ties that these nodes make: links through some, and the others as shared things."""
    link_labels, links = _link_labels(neighbours), set()
    shared: dict[str, set[Step]] = {}
    for labels, steps, n_holders in neighbours:
        if n_holders < 2:
            continue
        label = next((label for label in link_labels if label in labels), None)
        if label and len(steps) == 2:
            # The source is the entity that points at the node, if just one does.
            ends = sorted(steps, key=lambda step: (not step.outgoing, step.type))
            links.add(Tie("linked through", label, tuple(ends)))
        else:
            shared.setdefault(":".join(sorted(labels)) or "node", set()).update(steps)
    things = [Tie("sharing", name, tuple(sorted(steps))) for name, steps in shared.items()]
    return sorted(links) + sorted(things)


def check_property(connection: Connection, key: str) -> None:
    keys = [key for (key,) in connection.rows("CALL db.propertyKeys()")]
    _check_known("property", key, keys, "Your graph")


def entities_query(
    connection: Connection, label: str, via: Sequence[str], weight: str | None
) -> str:
    """The Cypher for `Pull(entities=label, via=via, weight=weight)`."""
    survey = Graph(connection).survey(label, via)
    if weight:
        check_property(connection, weight)
    if survey.too_large:
        largest = Counter(survey.sizes).most_common(5)
        sizes = ", ".join(f"{type_} {size:,}" for type_, size in largest)
        way_out = "Pull a part of them with a query of your own."
        if fitting := survey.types_that_fit():
            way_out = f"Narrow it with {option('via', fitting)}."
        raise LimitError(
            f"The label {label} has {survey.size:,} relationships ({sizes}), and a pull by label "
            f"takes up to {MAX_RELATIONSHIPS:,}. {way_out}"
        )
    return survey.query(weight)
