"""BibTeX, RIS and Web of Science's tagged text, as authors by papers."""

import re
from typing import Any

from ...analytics.core.errors import InputError
from ..draft import Draft, ReadOptions
from ..graphs import frame_of
from ..tables.cells import quote
from ..tables.header import InputTable
from ..tables.layout import read_table

_NOBODY = ("others", "[Anonymous]")  # stand where an author's name would


def read_bibtex(text: str, options: ReadOptions) -> Draft:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.library import Library
    from bibtexparser.middlewares import RemoveEnclosingMiddleware
    from bibtexparser.middlewares.names import parse_single_name_into_parts as name_parts
    from bibtexparser.middlewares.names import split_multiple_persons_names
    from bibtexparser.model import Entry
    from pylatexenc.latex2text import LatexNodes2Text

    latex, unwrap = LatexNodes2Text(), RemoveEnclosingMiddleware()

    def plain(value: str) -> str:
        if re.search(r"[\\{~]", value):
            value = latex.latex_to_text(re.sub(r"(?<!\\)([%&])", r"\\\1", value))
        return " ".join(value.split())

    library = parse_string(text.replace("\xa0", " "))
    entries = list(library.entries)
    for block in library.failed_blocks:
        if isinstance(block.ignore_error_block, Entry):  # it only repeats a key or a field
            entries += unwrap.transform(Library([block.ignore_error_block])).entries
        elif block.ignore_error_block is None:
            raise InputError(
                f"the entry on line {(block.start_line or 0) + 1} is not valid BibTeX: "
                f"{quote(block.raw)}. Look for a missing brace or comma."
            )
    papers = []
    for entry in entries:
        fields = {field.key.lower(): str(field.value) for field in entry.fields}
        names = split_multiple_persons_names(fields.get("author", ""))
        fields["journal"] = fields.get("journal") or fields.get("booktitle", "")
        paper = {it: plain(fields.get(it, "")) for it in ("title", "journal", "doi")}
        # `Ann Lee` and `Lee, Ann` are one author.
        authors = [plain(name_parts(it, strict=False).merge_last_name_first) for it in names]
        year = fields.get("year") or fields.get("date")
        papers.append({"id": entry.key, **paper, "year": year, "authors": authors})
    return _authors_by_papers(papers, options)


def read_ris(text: str, options: ReadOptions) -> Draft:
    tags = {"title": "TI T1 ST", "year": "PY Y1 DA", "journal": "JO JF T2", "doi": "DO"}
    return _read_tagged(text, options, "RisParser", {**tags, "authors": "AU A1"})


def read_web_of_science(text: str, options: ReadOptions) -> Draft:
    tags = {"ut": "UT", "title": "TI", "year": "PY", "journal": "SO", "doi": "DI"}
    return _read_tagged(text, options, "WokParser", {**tags, "authors": "AF AU"})


def _read_tagged(text: str, options: ReadOptions, parser: str, tags: dict[str, str]) -> Draft:
    """Read the fields that `tags` names, each from the first of its tags that a record has."""
    import rispy

    reader = getattr(rispy, parser)
    every_tag = {tag: tag for tag in (*reader.DEFAULT_MAPPING, *" ".join(tags.values()).split())}
    text = re.sub("(?m)^(..  )[\u2013\u2014]", r"\1-", text.replace("\xa0", " "))  # Word's dashes
    lines = "\n".join(line for line in text.split("\n") if line.strip())
    lists = tags["authors"].split()
    try:
        records = reader(mapping=every_tag, list_tags=lists, skip_unknown_tags=True).parse(lines)
    except KeyError:
        raise InputError("a record's second line has no tag. Give it one, or remove it.") from None
    started = len(re.findall(f"(?m)^{reader.START_TAG} ", lines))
    if len(records) < started:
        raise InputError(
            f"it starts {started:,} records and ends {len(records):,} with ER. "
            "The file may be cut short."
        )

    def field(record: dict[str, Any], choices: str) -> Any:
        return next((record[tag] for tag in choices.split() if record.get(tag)), None)

    papers = [{name: field(it, choices) for name, choices in tags.items()} for it in records]
    return _authors_by_papers(papers, options)


def _authors_by_papers(papers: list[dict[str, Any]], options: ReadOptions) -> Draft:
    if not papers:
        raise InputError("it holds no reference.")
    for paper in papers:
        year = re.search(r"[0-9]{4}", paper["year"] or "")
        paper["year"] = year and int(year[0])
        paper["authors"] = [name for name in paper["authors"] or [] if name not in _NOBODY]
    frame = frame_of([{k: v for k, v in paper.items() if v != ""} for paper in papers])
    table = InputTable.of_frame(frame, from_file=True, unit="record")
    return read_table(table, options)
