"""Fits the constants of the default clustering, or shows what moving each of them does.

python benchmarks/fit.py SETS.npz [GENERATIONS]

The sets are those of quality.py, parts of them and generated tables. With GENERATIONS an evolution
strategy starts from the present constants, and prints its best after each.
"""

import sys
import warnings

import numpy as np

import battery
from dctree._basins import evidence
from quality import default, header, labelled, means, report

OFFSPRING, PARENTS, STEP = 12, 4, 0.15


def with_parts(sets):
    """Yield each set and 70% of its rows, so that no constant fits the luck of one draw."""
    r = np.random.default_rng(0)
    for group, X, y in sets:
        kept = r.random(len(X)) < 0.7
        yield from [(group, X, y), (group, X[kept], y[:, kept])]


def generated():
    """Yield the generated families, and blobs of which the one right cluster is all rows."""
    for family in battery.FAMILIES.values():
        X, y = battery.draw(family, 0)
        yield "generated", X, y[None] + 1
    for seed in range(40):
        r = np.random.default_rng(seed)
        for group, X in (
            ("round blobs", r.normal(size=(1000, 1 + seed % 10))),
            ("flat", r.random((200 * (1 + seed % 5), 1 + seed % 3))),
            ("long blobs", r.normal(size=(2000, 2)) * [(5, 10, 20, 30)[seed % 4], 1]),
        ):
            yield group, X, np.ones((1, len(X)), int)


def scaled(fitted, logs):
    """Return the constants, each times the exponential of its entry in ``logs``."""
    values = (np.multiply(it, np.exp(log)).round(3) for it, log in zip(fitted, logs, strict=True))
    return evidence.Fitted(*(value.tolist() for value in values))


def sweep(fitted, sets):
    header(sets)
    report("as fitted", default, sets)
    for name, step in zip(fitted._fields, np.eye(len(fitted)), strict=True):
        for factor in 0.75, 1.25:
            evidence.FITTED = scaled(fitted, step * np.log(factor))
            report(f"{name} x {factor}", default, sets)


def fit(fitted, sets, generations):
    def merit(logs):
        evidence.FITTED = scaled(fitted, logs)
        return means(default, sets).mean()

    r, middle = np.random.default_rng(0), np.zeros(len(fitted))
    print(f"{merit(middle):.4f}", evidence.FITTED, flush=True)
    for _ in range(generations):
        tried = middle + STEP * r.normal(size=(OFFSPRING, len(fitted)))
        middle = np.mean(sorted(tried, key=merit)[-PARENTS:], axis=0)
        print(f"{merit(middle):.4f}", evidence.FITTED, flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sets = [*with_parts(labelled(sys.argv[1])), *generated()]
    if sys.argv[2:]:
        fit(evidence.FITTED, sets, int(sys.argv[2]))
    else:
        sweep(evidence.FITTED, sets)
