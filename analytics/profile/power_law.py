"""Whether degrees follow a power law, by the method of Clauset, Shalizi and Newman."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import log_ndtr

from .._util.arrays import Floats, Ints
from .._util.jit import inner, kernel

BOOTSTRAPS = 500  # p is then right to about 0.02
SIGNIFICANT = 0.1
FEWEST_IN_TAIL = 50  # a tail of fewer entities is not judged
LEAST_SPAN = 3  # a tail is not heavy unless its greatest degree is this many times its least
TABULATED = 4096  # this many of the law's first values are tabulated; past them it is continuous
REJECTED = "The degrees do not follow a power law"
MEASURES = (
    *("power_law_alpha", "power_law_xmin", "power_law_tail", "power_law_ks", "power_law_p"),
    *("power_law_max_degree", "lognormal_ratio", "lognormal_p"),
    *("exponential_ratio", "exponential_p"),
)


def power_law(degrees: Ints, rng: Generator) -> tuple[dict[str, Any], Floats]:
    """The fit's summary, and the fitted share of entities at or above each distinct degree."""
    distinct, repeats = np.unique(degrees, return_counts=True)
    values, counts = distinct[distinct > 0].astype(float), repeats[distinct > 0].astype(float)
    fitted = np.full(len(distinct), np.nan)
    start, alpha, distance = _best_tail(values, counts, math.inf)
    if start < 0:
        verdict = "There are too few distinct degrees to fit a power law."
        return {**dict.fromkeys(MEASURES), "power_law_verdict": verdict}, fitted

    law = _PowerLaw(alpha, int(values[start]))
    tail, weights = values[start:], counts[start:]
    fitted[-len(tail) :] = law.at_least(tail) * weights.sum() / len(degrees)
    # p is the share of samples from the fitted law that no tail of their own fits as closely.
    as_far = sum(
        _best_tail(*law.draw_histogram(values[:start], counts, rng), distance)[0] < 0
        for _ in range(BOOTSTRAPS)
    )
    expected_most = None  # unknown where alpha is so near 1 that it overflows
    with suppress(OverflowError):
        expected_most = len(degrees) ** (1 / (alpha - 1))
    measures = (
        *(alpha, law.least, int(weights.sum()), distance, as_far / BOOTSTRAPS, expected_most),
        *_likelihood_ratio(law.log_chance(tail) - _lognormal(tail, weights), weights),
        *_likelihood_ratio(law.log_chance(tail) - _exponential(tail, weights), weights),
    )
    summary: dict[str, Any] = dict(zip(MEASURES, measures, strict=True))
    return {**summary, "power_law_verdict": _verdict(summary, int(tail[-1]))}, fitted


class _PowerLaw:
    """The distribution with chances in proportion to x ** -alpha, for whole x from `least` on."""

    def __init__(self, alpha: float, least: int) -> None:
        self.alpha, self.least = alpha, least
        self.values = np.arange(least, least + TABULATED, dtype=float)
        self.edge = least + TABULATED - 0.5
        weights = np.append((self.values / least) ** -alpha, self._beyond(self.edge))
        self.total = weights.sum()
        self.chances = weights / self.total  # the last is that of passing the table

    def _beyond(self, x: Any) -> Any:
        return x * (x / self.least) ** -self.alpha / (self.alpha - 1)

    def log_chance(self, values: Floats) -> Floats:
        return -self.alpha * np.log(values / self.least) - math.log(self.total)

    def at_least(self, values: Floats) -> Floats:
        places = np.minimum(values - self.least, TABULATED).astype(int)
        tabulated = np.cumsum(self.chances[::-1])[::-1][places]
        continuous = self._beyond(np.maximum(values - 0.5, self.edge)) / self.total
        return np.where(places < TABULATED, tabulated, continuous)

    def draw_histogram(self, body: Floats, counts: Floats, rng: Generator) -> tuple[Floats, Floats]:
        """A histogram of as many entities, drawn from the observed body and the fitted tail."""
        shares = counts / counts.sum()
        chances = np.append(shares[: len(body)], shares[len(body) :].sum() * self.chances)
        drawn = rng.multinomial(int(counts.sum()), chances / chances.sum())
        far = np.rint(self.edge * (1 + np.minimum(rng.pareto(self.alpha - 1, drawn[-1]), 1e9)))
        far, repeats = np.unique(far, return_counts=True)
        values, counts = np.concatenate([body, self.values, far]), np.append(drawn[:-1], repeats)
        return values[counts > 0], counts[counts > 0].astype(float)


def _exponential(values: Floats, counts: Floats) -> Floats:
    """Each value's log chance under the likeliest geometric tail."""
    excess = values - values[0]
    mean = np.average(excess, weights=counts)
    return excess * math.log(mean) - (excess + 1) * math.log1p(mean)


def _lognormal(values: Floats, counts: Floats) -> Floats:
    """Each value's log chance under the likeliest tail of a rounded lognormal; NaN if no fit."""
    lower, upper = np.log(values - 0.5), np.log(values + 0.5)
    spread = math.sqrt(np.cov(np.log(values), fweights=counts.astype(int)))

    def log_chances(parameters: Floats) -> Floats:
        # The slope at the tail's start, and the width: unlike the mean, the slope stays
        # finite as a widening lognormal comes to look like a power law.
        slope, width = parameters[0], math.exp(parameters[1])
        edges = (np.array([lower, upper]) - lower[0]) / (spread * width) + slope * width
        above = log_ndtr(-edges)
        return above[0] + np.log(np.maximum(-np.expm1(above[1] - above[0]), 1e-300)) - above[0, 0]

    best = minimize(
        lambda parameters: -log_chances(parameters) @ counts / counts.sum(),
        x0=[0.0, 0.3],
        bounds=[(-100, 100), (-3, 4)],
        method="Nelder-Mead",
        options={"xatol": 1e-4, "fatol": 1e-9, "initial_simplex": [[0, 0], [1, 1], [-1, 0.5]]},
    )
    return log_chances(best.x) if best.success else np.full(len(values), np.nan)


def _likelihood_ratio(gains: Floats, counts: Floats) -> tuple[float | None, float | None]:
    """Vuong's test: the log ratio, positive where the power law is likelier, and its p."""
    ratio = float(gains @ counts)
    if not math.isfinite(ratio):
        return None, None
    variance = float((gains - ratio / counts.sum()) ** 2 @ counts)
    return ratio, math.erfc(abs(ratio) / math.sqrt(2 * variance)) if variance else 1.0


def _verdict(fit: dict[str, Any], greatest: int) -> str:
    least = fit["power_law_xmin"]
    if greatest < LEAST_SPAN * least:
        return f"{REJECTED}: the best tail spans only {least} to {greatest}."
    if fit["power_law_tail"] < FEWEST_IN_TAIL:
        return f"A tail of {fit['power_law_tail']} entities is too short to judge a power law."
    rivals = {"a lognormal": "lognormal", "an exponential": "exponential"}
    rivals = {words: key for words, key in rivals.items() if fit[f"{key}_p"] is not None}
    clear = {
        words: fit[f"{key}_ratio"] for words, key in rivals.items() if fit[f"{key}_p"] < SIGNIFICANT
    }
    better = " or ".join(words for words, ratio in clear.items() if ratio < 0)
    alike = " or ".join(words for words in rivals if words not in clear)
    if fit["power_law_p"] < SIGNIFICANT:
        return f"{REJECTED}; {better} tail fits better." if better else f"{REJECTED}."
    plausible = f"A power law is plausible from degree {least}"
    if better:
        return f"{plausible}, but {better} tail fits better."
    if alike:
        return f"{plausible}, but {alike} tail fits as well."
    return f"{plausible}, and fits better than {' or '.join(rivals)} tail."


@kernel
def _best_tail(values: Floats, counts: Floats, to_beat: float) -> tuple[int, float, float]:
    """The tail nearest its fitted power law: where it starts, alpha, and the KS distance.

    `values` ascend from 1 or more. A tail has three distinct values at least, and a distance
    under `to_beat`; where there is none, the start is -1.
    """
    best, best_alpha = -1, 0.0
    size = log_sum = 0.0
    for start in range(len(values)):
        size += counts[start]
        log_sum += counts[start] * math.log(values[start])
    for start in range(len(values) - 2):
        log_least = math.log(values[start])
        alpha = _fit_alpha(values[start], log_sum / size - log_least)
        distance = _ks_distance(values[start:], counts[start:], size, alpha, to_beat)
        if distance < to_beat:
            best, best_alpha, to_beat = start, alpha, distance
        size -= counts[start]
        log_sum -= counts[start] * log_least
    return best, best_alpha, to_beat


@inner
def _zeta(alpha: float, least: float) -> float:
    """The sum of (x / least) ** -alpha from x = least on. Unscaled, steep tails would underflow."""
    total, x, term = 0.0, least, 1.0
    while x < 4 * alpha + 12:
        total += term
        x += 1
        term = (x / least) ** -alpha
        if term < 1e-17:
            return total
    # Euler and Maclaurin's series for the rest.
    second, fourth = (alpha + 1) * (alpha + 2) / (x * x), (alpha + 3) * (alpha + 4) / (x * x)
    corrections = alpha / (12 * x) * (1 - second / 60 * (1 - fourth / 42))
    return total + term * (x / (alpha - 1) + 0.5 + corrections)


@inner
def _fit_alpha(least: float, mean_log: float) -> float:
    """The alpha under which ln(x / least) has this mean, by Newton's method."""
    alpha = 1 + 1 / (mean_log + math.log(least / (least - 0.5)))
    for _ in range(60):
        nudge = 1e-4 * (alpha - 1)
        below, above = math.log(_zeta(alpha - nudge, least)), math.log(_zeta(alpha + nudge, least))
        mean = (below - above) / (2 * nudge)
        variance = (below - 2 * math.log(_zeta(alpha, least)) + above) / (nudge * nudge)
        # The mean is near 1 / (alpha - 1), so its reciprocal is nearly straight.
        step = (mean / mean_log - 1) * mean / variance if variance > 0 else 0.0
        alpha += min(max(step, (1 - alpha) / 2), alpha)
        if abs(step) < 1e-5 * alpha:
            break
    return alpha


@inner
def _ks_distance(values: Floats, counts: Floats, size: float, alpha: float, enough: float) -> float:
    """The greatest gap between the observed and fitted distributions, or a gap of `enough`."""
    whole, left, gap = _zeta(alpha, values[0]), size, 0.0
    for place in range(len(values)):
        chance = (values[place] / values[0]) ** -alpha / whole
        at_least = chance * _zeta(alpha, values[place])
        gap = max(gap, abs(left / size - at_least))
        left -= counts[place]
        gap = max(gap, abs(left / size - (at_least - chance)))
        if gap >= enough:
            break
    return gap
