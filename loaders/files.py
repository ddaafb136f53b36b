"""From a path to bytes or text, within the stated limits."""

from __future__ import annotations

import gzip
import zlib
from pathlib import Path

import charset_normalizer

from ..analytics.errors import InputError, LimitError

__all__ = ["MAX_BYTES", "MAX_DEPTH", "MAX_DECLARED", "bytes_of", "text_of"]

MAX_BYTES = 1 << 30
MAX_DEPTH = 100
MAX_DECLARED = 20_000_000


def bytes_of(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot be read: {error}.") from None
    if len(data) > MAX_BYTES:
        raise LimitError("too large")
    return data


def text_of(data: bytes) -> str:
    match = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError("this is not text. Save it as UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")
