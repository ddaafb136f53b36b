"""What the server's plan shows about a user's query, however the query is spelt.

A pull drops the rows that hold one of Overlace's nodes. That gives the rows of the user's graph
alone only if every node that the query touches is either known to be the user's, or leads to a
dropped row whenever it is ours. `check_isolated` proves that from the plan, or refuses the query.
It also refuses a plan with an operator that is not listed here, such as one of a later release.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...analytics.core.errors import InputError
from ..connection import Connection, Transaction
from ..schema import LABELS, PULLED_FROM, RELATIONSHIPS

COMMENTS = r"(?:\s|//[^\n]*+|/\*.*?\*/)*+"
PREFIX = re.compile(
    rf"{COMMENTS}(?:(?:EXPLAIN|PROFILE)\s+)?(CYPHER(?:\s+\d+|\s+\w+\s*=\s*\w+)*\s+)?(?:PROFILE\s+)?",
    re.IGNORECASE | re.DOTALL,
)

# How a plan writes names, nodes and relationships in the details of its operators.
NAME = r"(?:\w+|`(?:[^`]|``)*`)"
QUOTED_TEXT = re.compile(rf"""({NAME})|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
NODE = rf"\(({NAME})?(:{NAME})?\)"
TYPES = rf"(?::({NAME}(?:\|{NAME})*)(?:\([^\]]*\))?)?"  # an index adds its keys in brackets
STEP = re.compile(rf"{NODE}(<?)-(?:\[{NAME}?{TYPES}(\*[^\]]*)?\])?-(>?)(?={NODE})")
ALIAS = re.compile(rf"(?:^|, )({NAME})(?: AS ({NAME}))?(?=, |$)")
LABEL_TEST = re.compile(rf"({NAME}):{NAME}(?:[|&]{NAME})*(?: OR \1:{NAME})*|NOT ({NAME}):Overlace")
OUR_NAMES = "|".join([*LABELS, "Overlace", PULLED_FROM])

DYNAMIC_TYPE = re.compile(r":\$(?:any|all)?\([^\]]*\)(?=\]-)")  # which may be any type

# The known operators, by their whole name without its "(All, Trail)" and the like.
LABEL_SCANS = re.compile(
    "NodeByLabelScan|(Union|Intersection|Subtraction)NodeByLabelsScan"
    "|Node(Unique)?Index(Seek(ByRange)?|(Contains|EndsWith)?Scan)|(Asserting)?MultiNodeIndexSeek"
)
NODE_SCANS = re.compile("AllNodesScan|NodeBy(Element)?IdSeek|DynamicLabelNodeLookup")
RELATIONSHIP_SCANS = re.compile(
    "(Dynamic)?(Directed|Undirected)(AllRelationshipsScan|UnionRelationshipTypesScan|Relationship"
    "(Type(Scan|Lookup)|By(Element)?IdSeek|(Unique)?Index(Seek(ByRange)?|(Contains|EndsWith)?Scan)))"
)
EXPANSIONS = re.compile("(VarLength)?Expand|(Stateful)?ShortestPath")
# Their rows depend on other rows of their input, so that dropping rows later is too late.
MIXES_ROWS = re.compile(
    "(Exhaustive)?Limit|(Partial)?Top|Top1WithTies|Skip|Optional|Anti|Node(Left|Right)OuterHashJoin"
)
# They pass on only the variables that they list.
REGROUPS_ROWS = re.compile("(Eager|Ordered)Aggregation|(Ordered)?Distinct")
UNIONS = re.compile("(Ordered)?Union")
# Their second input extends the rows of the first, and does not test or count for them.
JOINS_ROWS = re.compile("Apply|CartesianProduct|NodeHashJoin|Value(Hash|Merge)Join")
# They find no node that their inputs did not. Any second input is checked on its own.
FINDS_NOTHING = re.compile(
    "ProduceResults|Argument(Tracker)?|Unwind|(Partial)?Sort|Eager|CacheProperties|PreserveOrder"
    "|(Let)?(SelectOr)?(Anti)?SemiApply|(Anti)?ConditionalApply|RollUpApply|LoadCSV|NonFuseable"
    "|Triadic(Selection|Build|Filter)|AssertSame(Node|Relationship)|ProjectEndpoints"
    "|Repeat|NullifyMetadata|(Node|Relationship)CountFromCountStore"
)
PASSES_ROWS_ON = (MIXES_ROWS, UNIONS, JOINS_ROWS, FINDS_NOTHING)


class Operator(NamedTuple):
    name: str
    into: bool  # whether it only joins nodes that are bound already
    details: str  # without the text of any string
    variables: list[str]
    inputs: list[Operator]

    @staticmethod
    def of(plan: Mapping[str, Any]) -> Operator:
        details = QUOTED_TEXT.sub(lambda found: found[1] or '""', plan["args"].get("Details", ""))
        details = DYNAMIC_TYPE.sub("", details)
        inputs = [Operator.of(child) for child in plan.get("children", ())]
        name, _, mode = plan["operatorType"].partition("@")[0].partition("(")
        name = name.removeprefix("Partitioned")  # the parallel runtime's form of a scan
        variables = list(map(_unquoted, plan["identifiers"]))
        return Operator(name, "Into" in mode or "ShortestPath" in name, details, variables, inputs)

    def with_all_below(self) -> Iterator[Operator]:
        yield self
        for child in self.inputs:
            yield from child.with_all_below()


class Plan(NamedTuple):
    options: str  # the query's CYPHER prefix, if it has one
    body: str
    columns: list[str]
    writes: bool
    root: Operator

    @property
    def names_overlace(self) -> bool:
        """Whether the query asks for Overlace's nodes, and so reads a stored network."""
        details = " ".join(operator.details for operator in self.root.with_all_below())
        positive = re.sub(rf"NOT {NAME}:{NAME}(?:[|&]{NAME})*", "", details)
        return re.search(rf"[:|&]({OUR_NAMES})\b", positive) is not None


def explain(connection: Connection, query: str, parameters: Mapping[str, Any]) -> Plan:
    """The plan of a query. One that would end others' work is refused; the server allows it."""
    prefix = PREFIX.match(query)
    assert prefix  # every piece of the pattern is optional
    options, body = prefix[1] or "", query[prefix.end() :]

    def work(tx: Transaction) -> Plan:
        result = tx.run(f"EXPLAIN {options}{body}", dict(parameters))
        columns, summary = list(result.keys()), result.consume()
        assert summary.plan
        return Plan(options, body, columns, summary.query_type != "r", Operator.of(summary.plan))

    plan = connection.reading(work)
    for operator in plan.root.with_all_below():
        if operator.name == "TerminateTransactions" or operator.details.startswith("dbms.kill"):
            raise InputError(
                "This query would end other work on the server, and Overlace runs read queries "
                "only; see db.driver."
            )
    return plan


def _unquoted(name: str) -> str:
    return name[1:-1].replace("``", "`") if name.startswith("`") else name


def _conjuncts(condition: str) -> Iterator[str]:
    """The terms that a condition joins by AND, without their brackets."""
    depth = start = 0
    for piece in re.finditer(r"`[^`]*`|[(\[{}\])]| AND |$", condition):
        depth += piece[0] in ("(", "[", "{")
        depth -= piece[0] in (")", "]", "}")
        if depth == 0 and piece[0] in (" AND ", ""):
            term, start = condition[start : piece.start()], piece.end()
            if term.startswith("(") and term.endswith(")"):
                yield from _conjuncts(term[1:-1])
            else:
                yield term


@dataclass
class _Stage:
    """Operators between which rows pass one by one, and what they show about node variables."""

    attached: bool  # whether a PULLED_FROM may lead from our nodes to the user's
    theirs: set[str] = field(default_factory=set)  # in every row that counts, the user's own nodes
    matched: list[str] = field(default_factory=list)  # variables that must be proven so
    aliases: set[str] = field(default_factory=set)
    implies: list[tuple[str, str]] = field(default_factory=list)  # if the first is, the second is
    # The inputs that are stages of their own, and the variables that each passes on.
    inputs: list[tuple[Operator, Collection[str]]] = field(default_factory=list)

    def add(self, operator: Operator) -> None:
        """Add an operator with all below it."""
        name, details = operator.name, operator.details
        if LABEL_SCANS.fullmatch(name):
            self.theirs.update(map(_unquoted, re.findall(rf"({NAME}):", details)[:1]))
        elif NODE_SCANS.fullmatch(name):
            self.matched += map(_unquoted, re.findall(NAME, details)[:1])
        elif name == "ProcedureCall":  # what it reads is hidden, but not which nodes it gives
            results = details.rpartition(") :: (")[2]
            self.matched += map(_unquoted, re.findall(rf"({NAME}) :: NODE", results))
        elif RELATIONSHIP_SCANS.fullmatch(name) and STEP.search(details):
            self.add_steps(details, binds=True, binds_start=True)
        elif EXPANSIONS.fullmatch(name) and STEP.search(details):
            self.add_steps(details, binds=not operator.into, repeated="Stateful" in name)
        elif name == "OptionalExpand" and STEP.search(details):
            pattern, _, condition = details.partition(" WHERE ")
            optional = _Stage(self.attached)
            optional.add_steps(pattern, binds=not operator.into)
            optional.add_condition(condition)
            optional.check()
        elif name == "Filter":
            self.add_condition(details)
        elif name == "Projection" or REGROUPS_ROWS.fullmatch(name):
            for old, new in ALIAS.findall(details):
                if new:
                    self.aliases.add(_unquoted(new))
                    self.implies.append((_unquoted(new), _unquoted(old)))
        elif not any(known.fullmatch(name) for known in PASSES_ROWS_ON):
            raise InputError(
                f"Neo4j plans this query with {name} {details}, and Overlace cannot tell whether "
                "that meets its own nodes. Write that step as a MATCH with labels and types."
            )
        if name.endswith("CountStore") or re.search(r"getDegree\(|MATCH \(", details):
            self._check_expression(operator)
        self._add_inputs(operator)

    def _add_inputs(self, operator: Operator) -> None:
        name = operator.name
        for place, child in enumerate(operator.inputs):
            if REGROUPS_ROWS.fullmatch(name):
                keys = [_unquoted(old) for old, _ in ALIAS.findall(operator.details)]
                self.inputs.append((child, keys))
            elif UNIONS.fullmatch(name):
                self.inputs.append((child, operator.variables))
            elif MIXES_ROWS.fullmatch(name) or (place and not JOINS_ROWS.fullmatch(name)):
                self.inputs.append((child, ()))
            else:
                self.add(child)

    def add_condition(self, condition: str) -> None:
        for term in _conjuncts(condition):
            if test := LABEL_TEST.fullmatch(term):
                self.theirs.add(_unquoted(test[1] or test[2]))

    def add_steps(
        self, text: str, binds: bool, binds_start: bool = False, repeated: bool = False
    ) -> None:
        """Add the relationships in `text`, which may bind the nodes at their ends."""
        for step in STEP.finditer(text):
            start, start_label, left, types, length, right, end, end_label = step.groups()
            # A node without a variable is known by its place in the text.
            start = _unquoted(start or f"anon_{step.start()} in {text}")
            end = _unquoted(end or f"anon_{step.end()} in {text}")
            if binds:
                self.matched.append(end)
            if binds_start:
                self.matched.append(start)
            self.theirs.update(n for n, label in ((start, start_label), (end, end_label)) if label)
            names = set(map(_unquoted, re.findall(NAME, types or "")))
            if names and not names & RELATIONSHIPS.keys() and not (length or "").startswith("*0"):
                self.theirs |= {start, end}
            # Only a PULLED_FROM joins our nodes to the user's, and it points at theirs.
            may_cross = self.attached and not names
            if may_cross and not right and (repeated or (length and not left)):
                raise _refusal("a path without relationship types", "-[:KNOWS*..3]-", "Name them")
            if right or not may_cross:
                self.implies.append((start, end))
            if left or not may_cross:
                self.implies.append((end, start))

    def _check_expression(self, operator: Operator) -> None:
        """Check the patterns that an operator counts or tests within one expression."""
        text, inner = operator.details, _Stage(self.attached)
        inner.add_steps(text, binds=True, binds_start=True)
        lone = re.findall(rf"(?:MATCH|count\(|,) \(({NAME})?\)(?![-<])", text)
        inner.matched += [_unquoted(name or "anon_0") for name in lone]
        inner.matched = [name for name in inner.matched if name not in operator.variables]
        for test in re.finditer(rf"(?:WHERE|AND) \(?(?:{LABEL_TEST.pattern})", text):
            inner.theirs.add(_unquoted(test[1] or test[2]))
        inner.check()

    def _closure(self, known: set[str]) -> set[str]:
        while more := {second for first, second in self.implies if first in known} - known:
            known = known | more
        return known

    def check(self) -> None:
        """Refuse this stage, or one below it, if it matches a node that may be Overlace's."""
        # A variable from another stage has been checked there.
        others = {first for first, _ in self.implies} - {*self.matched, *self.aliases}
        known = self._closure(self.theirs | others)
        if loose := [name for name in self.matched if name not in known]:
            name = next((name for name in loose[::-1] if not name.startswith("anon_")), "")
            fix = f"({name}:Person) or ({name}:!Overlace)"
            raise _refusal(f"the node ({name}) without a label", fix, "Give it one")
        proven = self._closure(self.theirs)
        for operator, passed_on in self.inputs:
            stage = _Stage(self.attached, proven & set(passed_on))
            stage.add(operator)
            stage.check()


def _refusal(what: str, example: str, fix: str) -> InputError:
    return InputError(
        f"Through {what}, this query could meet Overlace's own nodes, and its rows would then "
        f"depend on what is stored. {fix}, as in {example}. A refresh takes the new query with "
        "--cypher."
    )


def check_isolated(plan: Plan, ends: Sequence[str], attached: bool) -> None:
    """Refuse a query whose rows could change with what Overlace has stored.

    Rows that hold one of Overlace's nodes in the columns `ends` will be dropped. `attached` says
    that there are PULLED_FROM relationships, or soon will be.
    """
    stage = _Stage(attached, set(ends))
    stage.add(plan.root)
    stage.check()
