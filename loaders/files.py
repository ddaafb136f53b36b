"""From a path to bytes or text, within the stated limits."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..analytics.core.errors import InputError, LimitError, option

MAX_BYTES = 1 << 30  # of a file once unpacked
MAX_DEPTH = 100  # of brackets or elements inside one another
MAX_DECLARED = 10_000_000  # nodes that a file may announce without listing them

_UNPACKERS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}


def path_of(name: str | os.PathLike[str]) -> Path:
    """A path, in which a leading `~/` is the home folder."""
    path = Path(name)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def saving_path(name: str | os.PathLike[str], what: str, extensions: Sequence[str]) -> Path:
    """Where a picture or a report goes. A bad path is refused before any work is done."""
    path = path_of(name)
    if path.suffix.lower() not in extensions:
        choices = f"{', '.join(extensions[:-1])} or {extensions[-1]}"
        raise InputError(f"A {what} is saved as {choices}, and not as {path.name!r}.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {str(path.parent)!r} to save the {what} in.")
    return path


def plain_name(path: Path) -> str:
    """A file's name in lower case, without the extension of its compression."""
    return re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())


def companion_path(path: Path, side: str) -> Path:
    """Where a table of nodes lies beside a table of links: `a.nodes.csv` beside `a.csv`."""
    stem = re.sub(r"(?i)(\.\w+)?(\.gz)?$", "", path.name, count=1)
    return path.with_name(f"{stem}.{side}{path.name.removeprefix(stem)}")


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LimitError(
            f"it holds more than {MAX_BYTES >> 20:,} MiB once unpacked, which is the limit for a "
            "file. Read it with pandas and pass the frame, which has no limit."
        )


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(
            f"it is nested more than {MAX_DEPTH} levels deep, which is the limit. "
            "Flatten or remove its nested attributes."
        )


def declared_count(digits: str) -> int:
    """A number of nodes that a file announces."""
    if len(digits) > 18 or int(digits) > MAX_DECLARED:
        raise LimitError(
            f"it declares {digits[:20]} nodes, and the limit is {MAX_DECLARED:,}. "
            "Give its links as a link table instead."
        )
    return int(digits)


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if it is compressed."""
    try:
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise InputError("there is no such file. Check the name and the folder.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"it cannot be opened: {getattr(error, 'strerror', error)}.") from None
    for signature, unpacker in _UNPACKERS.items():
        if re.match(signature, data):
            try:
                data = unpacker(io.BytesIO(data)).read(MAX_BYTES + 1)
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise InputError(f"it is damaged or cut short ({error}). Copy it again.") from None
    check_size(len(data))
    if not data or data.isspace():
        raise InputError("the file is empty.")
    return data


def decode_text(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Text in which every line ends in a line feed alone, and the encoding that it was in."""
    from bs4 import UnicodeDammit

    chosen = [encoding] if encoding else []
    decoded = UnicodeDammit(data, chosen, user_encodings=["utf-8", "cp1252"])
    text, found = decoded.unicode_markup, decoded.original_encoding
    if encoding and found != encoding:
        advice = f"Give another {option('encoding')}, or none."
        raise InputError(f"it is not text in {encoding}. {advice}")
    if text is None or found is None or decoded.contains_replacement_characters or "\0" in text:
        raise InputError(
            "it is not text in UTF-8, UTF-16 or Windows-1252, or it holds NUL characters. "
            f"Unpack it if it is an archive, give its {option('encoding')}, or save it as UTF-8."
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, found


def codec_name(encoding: str) -> str:
    """The usual spelling of a text encoding."""
    try:
        "".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"encoding must be one such as 'cp1250', not {encoding!r}.") from None
    return codecs.lookup(encoding).name
