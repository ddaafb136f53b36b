"""Make the tutorial's notebook from its page: python -m scripts.make_tutorial"""

import re
from pathlib import Path

import nbformat

DOCS = Path(__file__).parent.parent / "docs" / "guide"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
SHOWN_BY_CELLS = r"^!\[[^\n]*\n+|^```output\n.*?^```\n+"


def notebook_of(page):
    """A cell for each Python block and each stretch of prose."""
    page = re.sub(SHOWN_BY_CELLS, "", page, flags=re.MULTILINE | re.DOTALL)
    parts = re.split(r"^```python\n(.*?)^```\n", page, flags=re.MULTILINE | re.DOTALL)
    cells = []
    for place, part in enumerate(parts):
        new_cell = nbformat.v4.new_code_cell if place % 2 else nbformat.v4.new_markdown_cell
        if source := part.strip():
            cells.append(new_cell(source, id=f"cell-{place}"))
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


if __name__ == "__main__":
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    nbformat.write(notebook_of(page), DOCS / "tutorial.ipynb")
