"""Progress bars on standard error for work that takes a while, and interrupting such work."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

log = logging.getLogger("overlace")

QUIET_SECONDS = 0.7  # before a bar shows
STEPS_PER_CALL = 1 << 22  # kernels return to Python this often, for the bar and for Ctrl-C
_guard = threading.Lock()
_thread = threading.local()  # in the background, it has `stop`: an event that cancels its work

Outcome = TypeVar("Outcome")


@cache
def _bars() -> Progress:
    from rich import progress as columns
    from rich.console import Console

    return columns.Progress(
        columns.TextColumn("{task.description}", markup=False),
        columns.BarColumn(),
        columns.TaskProgressColumn(),
        columns.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        speed_estimate_period=60,
    )


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar with the time left while the block runs; it yields `advance(amount)`.

    Quick work shows nothing. Without a terminal or notebook, the description is logged instead.
    Any thread may advance a bar, and several bars may run at once.
    """
    stop: threading.Event | None = getattr(_thread, "stop", None)
    bar: TaskID | None = None
    done = 0.0

    def show() -> None:
        nonlocal bar
        with _guard:
            bars = _bars()
            if bars.console.is_terminal or bars.console.is_jupyter:
                bars.start()
                bar = bars.add_task(description, True, total, int(done))
            else:
                log.info("%s...", description)

    def advance(amount: float) -> None:
        nonlocal done
        if stop and stop.is_set():
            raise CancelledError
        with _guard:
            done += amount
            if bar is not None:
                _bars().update(bar, completed=done)

    timer = threading.Timer(QUIET_SECONDS, show)
    timer.start()
    try:
        yield advance
    finally:
        timer.cancel()
        timer.join()
        if bar is not None:
            with _guard:
                _bars().remove_task(bar)
                if not _bars().tasks:
                    _bars().stop()


@contextmanager
def in_background(work: Callable[[], Outcome]) -> Iterator[Future[Outcome]]:
    """Do `work` on another thread while the block runs.

    Only the main thread hears Ctrl-C. So when the block ends, for any reason, work that is still
    running is cancelled the next time that it advances a bar.
    """
    stop = threading.Event()
    with ThreadPoolExecutor(1, initializer=setattr, initargs=(_thread, "stop", stop)) as pool:
        try:
            yield pool.submit(work)
        finally:
            stop.set()
