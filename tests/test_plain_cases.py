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


@pytest.mark.parametrize("seed", range(3))
def test_columns_that_are_imputed_one_by_one_do_not_split_a_large_blob(seed):
    r = np.random.default_rng(seed)
    frame = pd.DataFrame(r.normal(size=(300_000, 2))).mask(r.random((300_000, 2)) < 0.2)
    assert frame.fillna(frame.mean()).dc.tree(progress=False).hdbscan().n_clusters == 1


def test_a_group_of_its_own_on_an_imputed_value_stays_in_any_row_order():
    r = np.random.default_rng(0)
    X = r.normal(size=(120_000, 2))
    X[:15_000, 0] = 0
    X[:100] += [0, 15]
    X[0, 0] = 0.2  # which is the only ordinary row there
    frame = pd.DataFrame(X)
    labels = frame.dc.tree(progress=False).hdbscan().labels
    assert (labels[:100] == 1).mean() > 0.95
    assert (labels[100:] == 0).mean() > 0.99
    assert frame[::-1].dc.tree(progress=False).hdbscan().labels[::-1].equals(labels)


def test_a_refit_on_a_few_more_rows_changes_little():
    table = shared_table("earthquakes")
    dates = pd.to_datetime(table.Date, format="mixed", utc=True)
    old, new = (table[dates < end].dc.cluster(metric="haversine") for end in ("2012-01", "2012-07"))
    assert abs(new.max() - old.max()) < 0.1 * old.max()
    assert adjusted_rand_score(old, new[old.index]) > 0.8
