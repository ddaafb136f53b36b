"""What formats 1 and 2 recorded differently, told as today's format would tell it.

Their nodes and relationships are read as they are, and a part takes today's format when it is next
written.
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..analytics._util.progress import log
from .checksums import ORIGIN, ORIGIN_KEY
from .schema import GROUP, KEY_PROPERTIES, PULLED_FROM

GUESSABLE_KEYS = ("id", "name", "title")
# Format 2 kept only the last write's events, as an analysis. They join the history.
ADOPT_CHANGES = """
MATCH (owner:OverlaceAnalysis {run: $run}), (c:OverlaceChange {network: $name, run: $run})
SET c.date = owner.created, c.watched = false, c.before_name = c.before, c.after_name = c.after,
    c.joined_names = c.joined, c.left_names = c.left
REMOVE c.run, c.before, c.after, c.joined, c.left
"""


def upgraded(layout: dict[str, Any], owner: Mapping[str, Any]) -> dict[str, Any]:
    """The `layout` of a part, given all properties of the node that owns it."""
    version, details = layout.setdefault("format", 1), layout.setdefault("details", {})
    if "two_mode" not in owner:  # an analysis
        return layout
    details.setdefault("keying", {})
    if version == 1 and "pull" in details:
        _upgrade_pull(layout)
    if version < 3 and "pull" in details:
        attached = {start for type_, start, *_ in layout["patterns"] if type_ == PULLED_FROM}
        for label, keys in layout["labels"].items():
            if label in attached or ORIGIN in keys:
                checked_by = None if ORIGIN_KEY in keys else owner.get(KEY_PROPERTIES[label])
                details["keying"][label] = _keying(layout, label, checked_by)
    return layout


def _upgrade_pull(layout: dict[str, Any]) -> None:
    details = layout["details"]
    options = details["pull"]
    options |= options.pop("shaping")
    options.pop("of_stored", None)
    options["attach"] = any(pattern[0] == PULLED_FROM for pattern in layout["patterns"])
    keys = [options["key"], options["group_key"]]
    details["memory"] = {
        # Format 1 took any unique property as the key, and did not record who chose it.
        "guessed_keys": [key for key in keys if key and key not in GUESSABLE_KEYS],
        "reads_stored": options.pop("sees_ours", None),
    }
    if details["numbered"]:
        options |= {name: options[name] or False for name in ("key", "group_key")}
        details["memory"]["last_number"] = layout["size"]  # no number was higher


def _keying(layout: dict[str, Any], label: str, checked_by: str | None) -> dict[str, Any]:
    """Neither format says whether a key was guessed, so each that could have been counts so."""
    options, memory = layout["details"]["pull"], layout["details"]["memory"]
    of_groups = label == GROUP or options["project"] == "groups"
    key = options["group_key" if of_groups else "key"] or checked_by
    guessed = key in (*GUESSABLE_KEYS, *memory.get("guessed_keys", ()))
    return {"key": key, "guessed": guessed, "last_number": memory.get("last_number", 0)}


def warn_of_guessed_keys(name: str, details: Mapping[str, Any]) -> None:
    for key in details.get("memory", {}).get("guessed_keys", ()):
        log.warning(
            f"The ids of {name!r} are the values of the property {key!r}, which Overlace 0.1.0 may "
            "have picked unasked. Reports and exports show ids, so make sure that it is no secret "
            f"and never passes to another node. `overlace refresh {name} --key PROPERTY` confirms "
            "or changes it (--group-key for groups), and `--key none` numbers the nodes."
        )


def unverified_tables(
    layout: Mapping[str, Any], details_now: Callable[[], Mapping[str, Any]]
) -> list[str]:
    """The tables of a network in format 1 that have been edited, somewhere.

    That format has no checksums of values, only digests of the whole network.
    """
    if layout["format"] > 1:
        return []
    was, now, edited = layout["details"], details_now(), []
    for table, columns in was["columns"].items():
        keys = {key for _, key, *_ in columns} - {"id", "name"}
        digest = "shape" if (table, keys) == ("LINKED", {"weight"}) else "values"
        if keys and was[digest] != now[digest]:
            edited.append(table)
    return edited
