"""Tables whose clusters anyone can count: the default must agree in at least nine draws of ten."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from dctree import DCTree
from inputs import shared_table


def halves(n):
    return np.arange(n)[:, None] % 2


def imputed(r, n):
    return np.where(r.random((n, 1)) < 0.1, 0, r.normal(size=(n, 2)))


def far_groups(r, n):
    return np.repeat(r.random((20, 2)) * 1e5, 10, 0) + r.normal(size=(200, 2))


def rare(r, n):
    return r.normal(size=(n + 60, 2)) + np.repeat([(0, 0), (10, 0), (0, 10)], [n, 30, 30], 0)


CASES = {
    "rounded": (2, lambda r, n: (r.normal(0, 2, (n, 2)) + halves(n) * [12, 0]).round()),
    "counts": (2, lambda r, n: r.poisson(2 + 13 * halves(n), (n, 3))),
    "survey": (2, lambda r, n: (r.normal(1.5, 0.6, (n, 2)) + 3 * halves(n)).round().clip(1, 5)),
    "yes or no": (2, lambda r, n: (r.random((n, 10)) < 0.05) ^ halves(n)),
    "one-hot": (7, lambda r, n: np.eye(7)[r.integers(7, size=n)]),
    "imputed": (1, imputed),
    "far heap": (2, lambda r, n: r.normal(8, 1, (n, 2)) * (np.arange(n)[:, None] % 5 > 0)),
    "resampled": (1, lambda r, n: r.normal(size=(n // 2, 2))[r.integers(n // 2, size=n)]),
    "flat counts": (1, lambda r, n: r.integers(10, size=(n, 2))),
    "long": (1, lambda r, n: r.normal(size=(n, 2)) * [10, 1]),
    "very long": (1, lambda r, n: r.normal(size=(n, 2)) * [30, 1]),
    "long in five columns": (1, lambda r, n: r.normal(size=(n, 5)) + 5 * r.normal(size=(n, 1))),
    "in a row": (4, lambda r, n: r.normal(size=(n, 2)) + np.arange(n)[:, None] % 4 * [6, 0]),
    "one item": (2, lambda r, n: (r.normal(1.5, 0.6, (n, 1)) + 3 * halves(n)).round().clip(1, 5)),
    "three items": (2, lambda r, n: (r.random((n, 3)) < 0.05) ^ halves(n)),
    "bimodal": (2, lambda r, n: r.normal(size=(n, 1)) + 5 * halves(n)),
    "far groups": (20, far_groups),
    "rare": (3, rare),
}


@pytest.mark.parametrize("n", [200, 2000, 20_000])
@pytest.mark.parametrize("kind", CASES)
def test_nine_draws_in_ten(kind, n):
    k, draw = CASES[kind]
    found = [
        DCTree(draw(np.random.default_rng(seed), n)).hdbscan().n_clusters for seed in range(10)
    ]
    assert found.count(k) >= 9, found


def test_a_long_column_keeps_its_two_modes_across_chance_gaps():
    draws = (CASES["bimodal"][1](np.random.default_rng(seed), 200_000) for seed in range(5))
    assert [DCTree(X, progress=False).hdbscan().n_clusters for X in draws] == [2] * 5


def test_a_refit_on_a_few_more_rows_changes_little():
    table = shared_table("earthquakes")
    dates = pd.to_datetime(table.Date, format="mixed", utc=True)
    old, new = (table[dates < end].dc.cluster(metric="haversine") for end in ("2012-01", "2012-07"))
    assert abs(new.max() - old.max()) < 0.1 * old.max()
    assert adjusted_rand_score(old, new[old.index]) > 0.8
