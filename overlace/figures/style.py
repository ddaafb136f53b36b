"""The look that every figure shares, and the options for its title and its size."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.collections import Collection, PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.patches import Patch
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from ..analytics._util.checks import number
from ..analytics._util.progress import log
from ..analytics.core.errors import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442")
GREY = "#9A9A9A"
INK = "#222222"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],  # text is measured in the widest
    "font.size": 9,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 150,
    "svg.fonttype": "none",  # text stays text, which can be searched and edited
    "svg.hashsalt": "overlace",
}
# Whichever of these are installed supply the letters that DejaVu Sans lacks.
SPARE_FONTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "WenQuanYi Micro Hei", "Droid Sans Fallback"),
    *("Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI"),
)
UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
MISSING_LETTER = r"Glyph \d+ .*missing from font|Matplotlib currently does not support"
LEAST_SCALE = 0.7  # below this, labels are under 5 points high


@cache
def _settings() -> dict[Any, Any]:
    installed = {font.name for font in fontManager.ttflist}
    families = ["sans-serif", *(name for name in SPARE_FONTS if name in installed)]
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    return {**defaults, **STYLE, "font.family": families}


@contextmanager
def styled() -> Iterator[None]:
    """Our style, whatever the user's own settings are. Missing letters are reported on saving."""
    with matplotlib.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_LETTER)
        yield


class Picture(Figure):
    """A figure that saves to the same bytes each time, and that shows in a notebook by itself."""

    def savefig(self, fname: Any, **options: Any) -> None:
        named = Path(fname).suffix[1:].lower() if isinstance(fname, str | Path) else None
        kind = options.get("format") or named
        if kind in UNDATED:
            options.setdefault("metadata", UNDATED[kind])
        with styled(), warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", MISSING_LETTER)
            super().savefig(fname, **options)
        others = [notice for notice in caught if not re.match(MISSING_LETTER, str(notice.message))]
        for notice in others:
            warnings.warn(notice.message, stacklevel=2)
        if len(others) < len(caught) and kind != "svg":
            log.warning(
                "No installed font has all the letters of these names, so some show as boxes. "
                "Save as SVG, or install Noto Sans CJK."
            )

    def to_bytes(self, format: str) -> bytes:
        """The content of an "svg", "png" or "pdf" file."""
        self.savefig(content := BytesIO(), format=format)
        return content.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.to_bytes("png"), {"width": round(100 * self.get_figwidth())}


def new_figure(width: float, height: float) -> Picture:
    """An empty figure, sized in inches, that needs no display."""
    return Picture(figsize=(width, height), layout="constrained")


class Page(NamedTuple):
    """The options that every view takes. Lengths are in points, and None leaves them free."""

    title: str | None = None
    width: float | None = None
    height: float | None = None
    caption: bool = True


PAGE: ContextVar[Page] = ContextVar("page")  # that of the view that is being drawn


def on_page(draw: Callable[[], Picture], title: str | None, size: Any, caption: bool) -> Picture:
    """Draw in our style, with the options that every view takes."""
    page = Page(None if title is None else str(title), *_in_points(size), caption)
    outer = PAGE.set(page)
    try:
        with styled():
            figure = draw()
            (_fit_chart if figure.get_constrained_layout() else _fit_sheet)(figure, page)
    finally:
        PAGE.reset(outer)
    return figure


def _in_points(size: Any) -> tuple[float | None, float | None]:
    if size is None:
        return None, None
    sides = list(size) if isinstance(size, tuple | list) else [size]
    if len(sides) not in (1, 2):
        raise InputError(f"size must be a width, or a width and a height, in inches, not {size!r}.")
    width, *height = (72 * number("size in inches", side, least=2, most=60) for side in sides)
    return width, height[0] if height else None


def _fit_chart(figure: Picture, page: Page) -> None:
    """A chart lays itself out in whatever room it has."""
    if page.title:
        figure.suptitle(page.title, x=0.01, ha="left", weight="bold", size=10, parse_math=False)
    if page.width:
        height = page.height or page.width * figure.get_figheight() / figure.get_figwidth()
        figure.set_size_inches(page.width / 72, height / 72)


def _fit_sheet(figure: Picture, page: Page) -> None:
    """A sheet is laid out already. If that is too large for the page, all of it shrinks."""
    if not page.width:
        return
    width, height = 72 * figure.get_size_inches()
    scale = min(1, page.width / width, (page.height or height) / height)
    shares = scale * width / page.width, scale * height / (page.height or scale * height)
    figure.set_size_inches(page.width / 72, (page.height or scale * height) / 72)
    figure.axes[0].set_position(((1 - shares[0]) / 2, 1 - shares[1], *shares))
    for artist in figure.axes[0].get_children():
        if isinstance(artist, Text):
            artist.set_fontsize(scale * float(artist.get_fontsize()))
        elif isinstance(artist, Collection | Patch):
            artist.set_linewidth(scale * artist.get_linewidth())  # type: ignore[operator]
        if isinstance(artist, PathCollection):
            artist.set_sizes(scale**2 * artist.get_sizes())
    if scale < LEAST_SCALE:
        log.warning("At this size the labels are hard to read. Lower limit, or raise size.")
