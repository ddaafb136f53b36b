"""The schema and the saved queries, which are the text files in this folder.

A saved query's file is plain Cypher under a header of comments:

    // The question that it answers?
    // needs: affiliations
    // $network: a required parameter, and what it means
    // $min_size = 6: an optional one, with its default as JSON
"""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

__all__ = ["FOLDER", "SavedQuery", "saved_queries", "schema_statements"]

FOLDER = Path(__file__).parent
PARAMETER = re.compile(r"^// \$(\w+)(?: = (.+?))?: (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class SavedQuery:
    name: str
    question: str
    needs: list[str]  # the kinds of analysis that must be stored
    parameters: dict[str, str]  # each one's meaning
    defaults: dict[str, Any]
    text: str


def _parse(path: Path) -> SavedQuery:
    text = path.read_text(encoding="utf-8")
    parameters = PARAMETER.findall(text)
    return SavedQuery(
        name=path.stem,
        question=text.partition("\n")[0].removeprefix("// "),
        needs=" ".join(re.findall(r"^// needs: (.+)$", text, re.MULTILINE)).split(),
        parameters={name: meaning for name, _, meaning in parameters},
        defaults={name: json.loads(default) for name, default, _ in parameters if default},
        text=text,
    )


@cache
def saved_queries() -> dict[str, SavedQuery]:
    return {path.stem: _parse(path) for path in sorted(FOLDER.glob("queries/*.cypher"))}


def schema_statements() -> dict[str, str]:
    """The statement that creates each index and constraint, by its name."""
    text = (FOLDER / "schema.cypher").read_text(encoding="utf-8")
    return {found[2]: found[1] for found in re.finditer(r"^(CREATE \w+ (\w+) .+);$", text, re.M)}
