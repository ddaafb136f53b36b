"""The command line. Modules here import heavy things only inside commands, so help is instant."""

from __future__ import annotations

import gc
from importlib import import_module

from .app import app

__all__ = ["main"]

# Each registers its commands when imported, and help lists them in this order.
MODULES = ["main_job", "methods", "generate", "query", "lattice", "pictures", "manage", "server"]

for _module in MODULES:
    import_module(f"{__name__}.{_module}")
app.registered_commands.sort(
    key=lambda command: MODULES.index(command.callback.__module__.removeprefix(f"{__name__}."))
)


def main() -> None:
    # Imports and the driver make millions of objects that are no garbage; look at them less often.
    gc.set_threshold(200_000)
    try:
        app(prog_name="overlace")
    finally:
        gc.freeze()  # which spares the collection at exit
