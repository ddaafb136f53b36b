"""What every benchmark shares: the data, a stopwatch, a time limit for peers, and the table."""

import multiprocessing
import time
from pathlib import Path

from tabulate import tabulate

DATA = Path(__file__).parent.parent.parent / "shared" / "data"


def timed(work, repeats=1):
    """The least of `repeats` wall times of `work()`, and its last result."""
    least = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        least = min(least, time.perf_counter() - start)
    return least, result


def within(seconds, work, *arguments):
    """`work(*arguments)` in a process of its own, or None if it takes longer than `seconds`."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(work, arguments).get(seconds)
        except multiprocessing.TimeoutError:
            return None


def show(title, rows):
    """Print rows, given as dicts, as the Markdown table that the docs hold."""
    table = tabulate(rows, "keys", "github", floatfmt=".3g", intfmt=",", missingval="-")
    print(f"\n## {title}\n\n{table}", flush=True)
