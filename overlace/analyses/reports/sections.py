from ..sections import MOST_ROWS, Family, Link, Section, Table  # noqa: F401
