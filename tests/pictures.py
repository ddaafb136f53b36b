"""Reading what a picture or a report shows."""

import base64
import gzip
import json
import re
from itertools import combinations
from xml.etree import ElementTree

from matplotlib.backends.backend_agg import FigureCanvasAgg

from overlace.figures.style import styled


def texts(figure):
    return [text.get_text() for text in figure.axes[0].texts]


def depths(figure):
    """How far down the page each text is."""
    return {text.get_text(): text.get_position()[1] for text in figure.axes[0].texts}


def svg_texts(content):
    return [text.text for text in ElementTree.fromstring(content).findall(".//{*}text")]


def content_of(html):
    """The data that a report has packed."""
    packed = re.search(r'id="content" type="text/plain">([^<]*)', html)[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def found_in(html, words):
    """Those of the words that are anywhere in a report, its packed data and pictures included."""
    text = re.sub(r'(id="content" type="text/plain">)[^<]*', r"\1", html)
    text += json.dumps(content_of(html), ensure_ascii=False)
    return [word for word in words if word in text]


def assert_tidy(figure):
    """No two labels overlap and none leaves the page, by the renderer's own measure."""
    figure.set_dpi(150)
    renderer = FigureCanvasAgg(figure).get_renderer()
    with styled():
        boxes = [(t.get_text(), t.get_window_extent(renderer)) for t in figure.axes[0].texts]
    boxes = [(text, box) for text, box in boxes if text.strip()]
    assert boxes
    assert not [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)]
    assert not [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]


def diamonds(figure):
    """The number of entities that are marked as bridges."""
    marks = [
        m
        for m in figure.axes[0].collections
        if len(m.get_sizes() if hasattr(m, "get_sizes") else ())
    ]
    count = sum(len(m.get_offsets()) for m in marks if is_diamond(m.get_paths()[0].vertices))
    return max(count - 1, 0)  # one is in the legend


def is_diamond(corners):
    return len(corners) == 5 and abs(corners[0, 0]) < 1e-9
