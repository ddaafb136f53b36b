"""What the headings of columns mean, in any table. Those of one program are in `dialects`."""

import re
from collections.abc import Sequence
from typing import Any

from ...analytics.core.errors import InputError, option
from .cells import quote_all

_words = str.split

# Headings as `heading_key` spells them. Of several in one table, the first listed here wins.
SOURCES = _words("source src from sender caller origin ego tail start von quelle de origen")
TARGETS = _words(
    "target tgt trg dst dest destination to receiver recipient callee alter head end nach ziel "
    "vers cible destino recipients friend friends neighbour neighbor neighbours neighbors "
    "nomination nominee choice"
)
WEIGHTS = _words(
    "weight weights edgeweight combinedscore value strength score count frequency freq wt w "
    "gewicht poids peso"
)
TIMES = _words("time timestamp datetime date unixtime unixts ts year zeit datum fecha")
TYPES = _words("type kind edgetype linktype reltype relationtype relationshiptype")
DISTANCES = _words("distance dist dissimilarity divergence km miles")
ENTITIES = _words(
    "entity member person people actor author user student director character gene protein "
    "customer object woman man participant attendee inventor employee"
)
GROUPS = _words(
    "group affiliation event board club organisation organization company committee team "
    "community paper movie film course pathway item product attribute complex meeting project"
)
DESCRIPTIVE = _words(
    "label relation relationship interaction role description note notes comment comments remark "
    "remarks"
)
NAMES = _words("name label title ti articletitle documenttitle complexname term")
YEARS = _words("year py publicationyear")
GROUP_IDS = _words("eid ut utuniquewosid pmid complexid id paperid doi")
# A table with a row for each group lists its members under one of these.
MEMBERS = _words(
    "members authorfullnames authors subunits genes participants attendees cast authorkeywords "
    "keywords"
)
FRIENDS = _words("friends neighbours neighbors")
NO_END = (*WEIGHTS, *TIMES, *TYPES, *DISTANCES, *DESCRIPTIVE)
_NODES = _words("id name node vertex")
_KNOWN = {*SOURCES, *TARGETS, *ENTITIES, *GROUPS, *NAMES, *MEMBERS, *NO_END, *_NODES}

PAIRS = [("source", "target"), ("from", "to"), ("entity", "group"), ("src", "dst")]
_ROLES = ["|".join(words) for words in (SOURCES, TARGETS)]
_TWINS = "|".join([*ENTITIES, *_NODES, "interactor", "country"])
# Other pairs share a stem, which these capture: from_user, id_from, node1 and a_number.
_PATTERNS = [
    [re.compile(f"(?:{role})(id|name|node|nodeid|label|user|userid|)") for role in _ROLES],
    [re.compile(f"(id|name|node|nodeid|user)(?:{role})") for role in _ROLES],
    [re.compile(f"({_TWINS})[{marks}](?:id)?") for marks in ("1a", "2b")],
    [re.compile(f"{mark}(number|party)") for mark in "ab"],
]


def heading_key(heading: Any) -> str:
    """A heading without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(heading).casefold())


def is_heading(cell: Any) -> bool:
    """Whether a cell is a word that heads columns."""
    word = heading_key(re.sub(r"^\w+\.", "", str(cell)))  # Cypher's `a.name` is a name
    return word in _KNOWN or word.removesuffix("id") in _KNOWN


def find_heading(headings: Sequence[Any], words: Sequence[str]) -> int | None:
    """The position of the heading that is the earliest of these words, if any is."""
    keys = [heading_key(heading) for heading in headings]
    for word in words:
        if word in headings:
            return list(headings).index(word)
        if word in keys:
            return keys.index(word)
    return None


def find_column(headings: Sequence[Any], role: str, wanted: str | int) -> int:
    """The position of the column that an option gives by heading, or by number from 1."""
    if isinstance(wanted, str):
        position = find_heading(list(map(str, headings)), [wanted, heading_key(wanted)])
        if position is not None:
            return position
    if re.fullmatch("[0-9]{1,9}", str(wanted)) and 1 <= int(wanted) <= len(headings):
        return int(wanted) - 1
    raise InputError(
        f"there is no column {wanted!r} for {option(role)}. "
        f"The columns are {quote_all(headings) or 'none'}."
    )


def find_role(
    headings: Sequence[Any], role: str, wanted: str | int | None, synonyms: Sequence[str] = ()
) -> int | None:
    """The position of the column that an option names, or else that has a usual heading."""
    if wanted is None or wanted is True:
        return find_heading(headings, synonyms)
    return None if wanted is False else find_column(headings, role, wanted)


def named_ends(headings: Sequence[Any]) -> tuple[int, int] | None:
    """The positions of two headings that can only be the two ends of a link."""
    keys = [heading_key(heading) for heading in headings] if len(headings) > 1 else []
    for pair in PAIRS:
        if pair[0] in keys and pair[1] in keys:
            first, second = (find_heading(headings, [word]) or 0 for word in pair)
            return first, second
    if len(keys) > 2:  # beside other columns, these are more often times than nodes
        keys = ["" if word in ("start", "end") else word for word in keys]
    for family in numbered_columns(headings).values():  # author1 and author2, beside author3
        keys = ["" if len(family) > 2 and n in family else word for n, word in enumerate(keys)]
    for patterns in _PATTERNS:
        firsts, seconds = (_stems(pattern, keys) for pattern in patterns)
        for stem in sorted(firsts.keys() & seconds.keys(), key=lambda stem: (len(stem), stem)):
            if len(firsts[stem]) == len(seconds[stem]) == 1:
                return firsts[stem][0], seconds[stem][0]
    return None


def membership_ends(headings: Sequence[Any]) -> tuple[int, int] | None:
    """The positions of the one heading for entities and the one for groups, as person and board."""
    plain = [heading_key(heading).removesuffix("id") for heading in headings]
    sides = [[n for n, word in enumerate(plain) if word in kind] for kind in (ENTITIES, GROUPS)]
    return (sides[0][0], sides[1][0]) if len(sides[0]) == len(sides[1]) == 1 else None


def numbered_columns(headings: Sequence[Any]) -> dict[str, list[int]]:
    """The positions of headings such as pal1, pal2 and pal3, by their stem."""
    found = _stems(re.compile(r"(\D+)\d{1,3}"), [heading_key(heading) for heading in headings])
    return {stem: family for stem, family in found.items() if len(family) > 1}


def numbered_names(headings: Sequence[Any]) -> tuple[str, list[int]] | None:
    """The stem and the positions of numbered columns that hold names, as friend1 and friend2."""
    families = numbered_columns(headings).items()
    return next((it for it in families if it[0] in (*ENTITIES, *GROUPS, *TARGETS)), None)


def _stems(pattern: re.Pattern[str], keys: Sequence[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for position, word in enumerate(keys):
        if match := pattern.fullmatch(word):
            found.setdefault(match[1], []).append(position)
    return found
