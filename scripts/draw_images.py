"""Draw the pictures that the docs show: python -m scripts.draw_images [ENRON_FILE]

It analyses netscience in your own Overlace server, and needs Chromium for the screenshots.
The timeline is drawn only if the Enron mail is given.
"""

import contextlib
import re
import sys
import tempfile
from pathlib import Path

from PIL import Image

import overlace as ol
from tests.browsers import new_page
from tests.slow.test_browser import Browser
from tests.support import BUNDLED

DOCS = Path(__file__).parent.parent / "docs"


def draw_page(name):
    """Run a page's Python examples, which save their pictures in the working folder."""
    page, names = (DOCS / "guide" / name).read_text(encoding="utf-8"), {}
    for block in re.findall(r"^```python\n(.*?)^```", page, flags=re.MULTILINE | re.DOTALL):
        exec(block, names)


def draw_report(db):
    with new_page(width=1200, height=800) as page:
        page.goto(db.report("netscience", "report.html").resolve().as_uri())
        page.wait_for_selector("#search:enabled")
        page.screenshot(path="report.png")


def draw_browser():
    """The guide, beside the answer to the README's query."""
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    query = re.search(r"^```cypher\n(.*?)^```", readme, flags=re.MULTILINE | re.DOTALL)[1]
    with new_page(width=1400, height=680) as page:
        browser = Browser(page)
        browser.log_in(ol.LocalServer().address())
        page.get_by_text("More boxes").wait_for()
        browser.frame_after(lambda: browser.run(query), "Overview")
        page.get_by_title("Collapse the node properties display").click()
        page.wait_for_timeout(4_000)  # for the nodes to settle
        page.get_by_label("zoom-to-fit").click()
        page.mouse.move(0, 0)
        page.screenshot(path="browser.png")


def main():
    mail = [ol.read(path).between("2001-01-01", "2002-01-01") for path in sys.argv[1:]]
    shown = " ".join(page.read_text(encoding="utf-8") for page in DOCS.rglob("*.md"))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("netscience.gml").write_bytes((BUNDLED / "netscience.gml").read_bytes())
        draw_page("pictures.md")
        draw_page("case-paper.md")
        with ol.connect() as db:
            db.analyze(ol.read("netscience.gml").largest_component(), "netscience", replace=True)
            db.endpoint.publish_guide()
            draw_report(db)
        draw_browser()
        for network in mail:
            ol.timeline(network).plot("timeline.png")
        for path in Path().glob("*.png"):
            if f"images/{path.name}" in shown:
                Image.open(path).convert("RGB").save(DOCS / "images" / path.name, optimize=True)


if __name__ == "__main__":
    main()
