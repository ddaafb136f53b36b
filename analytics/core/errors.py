"""The errors that Overlace raises. A message gives the value, where it was and what to do."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

# While a command runs: for each of its parameters, the words that say False, such as "--no-header".
_command_options: dict[str, str] = {}


def option(name: str, value: object = ...) -> str:
    """An option as its reader must type it: in Python, or for the command that is running.

    >>> option("source"), option("weight", "calls")
    ('source=', "weight='calls'")
    >>> with worded_for_command({"header": "--no-header", "min_weight": "--min-weight none"}):
    ...     option("header", False), option("min_weight", 2)
    ('--no-header', '--min-weight 2')
    """
    if name not in _command_options:
        return f"{name}=" if value is ... else f"{name}={value!r}"
    if value is False or value is None:
        return _command_options[name]
    flag = "--" + name.replace("_", "-")
    if value is True or value is ...:
        return flag
    values = value if isinstance(value, list | tuple) else [value]  # a list repeats the option
    return " ".join(f"{flag} {shlex.quote(str(one))}" for one in values)


@contextmanager
def worded_for_command(options: Mapping[str, str]) -> Iterator[None]:
    """Make `option` give a command's options, on every thread, while the block runs."""
    _command_options.update(options)
    try:
        yield
    finally:
        _command_options.clear()


class OverlaceError(Exception):
    """The root of every error that Overlace raises on purpose."""


class InputError(OverlaceError, ValueError):
    """A file, a query, a network or a parameter cannot be used as given."""


class LimitError(OverlaceError):
    """The job would pass a stated limit on size."""


class ServerError(OverlaceError):
    """Neo4j cannot be fetched, started or reached, or it failed."""


class StoreError(OverlaceError):
    """The store refuses: a name is unknown or taken, or a write would lose something."""
