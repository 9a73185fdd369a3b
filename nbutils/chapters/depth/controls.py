"""Two classical learners, fitted afresh to each prompt. Each gives the log-odds of the new days."""

import numpy as np

from nbutils.chapters.depth.towns import APPS, DAYS, Prompts

MAX_NEWTON_STEPS, SETTLED = 30, 1e-6


def naive_bayes(prompts: Prompts, smoothing: float) -> np.ndarray:
    """Each app votes with the odds of its being right, from its hits and misses."""
    hits = (prompts.reports == prompts.weather[..., None]).sum(axis=1)
    return np.einsum(
        "pqa,pa->pq", prompts.questions, np.log((hits + smoothing) / (DAYS - hits + smoothing))
    )


def logistic_regression(prompts: Prompts, penalty: float) -> np.ndarray:
    """The weights with the best log-likelihood less half of `penalty` times their squares."""
    reports, weights = prompts.reports.astype(float), np.zeros((len(prompts.reports), APPS, 1))
    for _ in range(MAX_NEWTON_STEPS):
        rain = 1 / (1 + np.exp(-reports @ weights))
        slope = reports.mT @ ((prompts.weather[..., None] > 0) - rain) - penalty * weights
        bend = reports.mT @ (rain * (1 - rain) * reports) + penalty * np.eye(APPS)
        weights += (step := np.linalg.solve(bend, slope))
        if np.abs(step).max() < SETTLED:
            return (prompts.questions @ weights)[..., 0]
    raise ArithmeticError(f"Newton's method did not settle with a penalty of {penalty}: raise it.")
