"""From rows as they were given to simple undirected links, and the account of what was done."""

from .dates import DATE_LISTS, links_between
from .kinds import KIND_PREFIX, MAX_KINDS, kind_columns, kind_weights
from .merging import simple_links, simple_memberships
from .rules import LinkRules, LoadReport

__all__ = [
    "DATE_LISTS",
    "KIND_PREFIX",
    "MAX_KINDS",
    "LinkRules",
    "LoadReport",
    "kind_columns",
    "kind_weights",
    "links_between",
    "simple_links",
    "simple_memberships",
]
