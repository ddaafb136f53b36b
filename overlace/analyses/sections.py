"""What an analysis has to say: sentences, groups to open, tables and pictures.

The report shows all of a section. A command prints its `highlights`, and those of its sentences
that hold no `Link`: the others give examples, which a short table gives better.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from ..analytics.core.result import Result
from ..analytics.core.two_mode import TwoModeNetwork

MOST_ROWS = 5_000  # of a `Table` that the report holds


class Link(NamedTuple):
    """The name of an entity or a group in a sentence or a table, which leads to its view."""

    noun: str  # "entity", or that of a family
    position: int
    text: str


Sentence = str | list[str | Link]


class Family(NamedTuple):
    """Groups of one kind. Each gets a view of its own, and is listed in those of its members."""

    noun: str  # for one group, in one word
    groups: TwoModeNetwork
    meaning: str  # its first sentence must stand alone
    properties: pd.DataFrame  # a row for each group: what was measured, and what users added
    terms: Mapping[str, str] = {}  # the meaning of each measured column; others are the user's
    leader: str | None = None  # what makes a member a leader, if these groups have leaders
    ordered: bool = False  # whether these groups say who is above whom
    always_mapped: bool = False  # the first family that has members is mapped in any case


class Table(NamedTuple):
    """A cell is a plain value, a `Link`, or a list of those."""

    title: str
    frame: pd.DataFrame
    terms: Mapping[str, str] = {}  # the meaning of each column that needs one
    total: int | None = None  # the number of rows, if `frame` has only the first
    notes: pd.DataFrame | None = None  # what users added, by row; shown only where it is named
    case: str | None = None  # the title under which a group's page shows the rows that name it


class Section(NamedTuple):
    """A part of the report, and of a command's findings."""

    title: str
    findings: Sequence[Sentence]
    meaning: str  # for a reader who has not met the method; its first sentence must stand alone
    pictures: Sequence[tuple[Result, str]] = ()  # each a result and one of its views
    tables: Sequence[Table] = ()
    family: Family | None = None  # the groups that it lists
    bridges: str | None = None  # the noun of the family whose bridges it lists
    # The rest is for commands alone, and so may hold attributes that no report should.
    printed: bool = True
    highlights: Sequence[Table | str] = ()  # short tables of plain values, and remarks on them
    data: Mapping[str, Any] = {}  # what --json gives
