"""Checks on the parameters of public functions."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from ..core.errors import InputError

Choice = TypeVar("Choice")


def _span(least: float, most: float) -> str:
    if most == math.inf:
        return "" if least == -math.inf else f" of at least {least:,}"
    return f" from {least:,} to {most:,}"


def whole_number(name: str, value: Any, *, least: int = 0, most: float = math.inf) -> int:
    """The parameter `name` as an int, or an InputError that gives the allowed range."""
    is_whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not (is_whole and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number{_span(least, most)}, not {value!r}.")
    return int(value)


def number(name: str, value: Any, *, least: float = -math.inf, most: float = math.inf) -> float:
    """The parameter `name` as a finite float, or an InputError that gives the allowed range."""
    if not (isinstance(value, Real) and math.isfinite(value) and least <= float(value) <= most):
        raise InputError(f"{name} must be a number{_span(least, most)}, not {value!r}.")
    return float(value)


def positive(name: str, value: Any) -> float:
    """The parameter `name` as a float above 0, or an InputError."""
    if number(name, value) <= 0:
        raise InputError(f"{name} must be above 0, not {value!r}.")
    return float(value)


def one_of(name: str, value: Choice, choices: Collection[Any]) -> Choice:
    """The parameter `name` as it is, or an InputError that lists the choices."""
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def generator(seed: int | None, *stream: int) -> np.random.Generator:
    """A generator of its own for each seed and stream; with no seed, an unpredictable one."""
    return np.random.default_rng(None if seed is None else [whole_number("seed", seed), *stream])
