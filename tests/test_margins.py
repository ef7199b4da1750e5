"""Attacks on the bounds of docs/exactness.md, with numbers chosen to round the wrong way."""

import numpy as np
import pytest

from dctree import DCTree
from dctree._engine import paths
from dctree._engine.index import Cheapest
from dctree._engine.kd.cheapest import attributes_of, cheapest
from dctree._engine.kd.tree import build_tree
from dctree._engine.kd.walk import sketch_tree
from dctree._engine.pairs.cells import Cells, Centers
from dctree._engine.pairs.frame import SLAB, Frame
from dctree._engine.pairs.sweep import Sweep
from dctree._engine.pairs.tiles import Side
from dctree._engine.space import Norm, formula
from dctree._runtime.workers import SERIAL

ULP = 2.0**-23


def rounding_apart(p=3):
    """Pairs far from the origin, whose ends are just off float32's midpoints and round apart."""
    steps = 2 ** np.arange(17)[:, None]
    sizes = np.vstack([np.full((17, p), sign) * 4.0 ** np.arange(17)[:, None] for sign in (1, -1)])
    low = sizes * (1 + 0.499 * ULP)
    high = sizes * (1 + (np.vstack([steps, steps[::-1]]) - 0.499) * ULP)
    crowd = np.random.default_rng(0).normal(size=(40, p)) * 1e-12  # which holds the origin
    return np.vstack([low, high, crowd])


def long_sums(term):
    """A first column so large that adding each of 2**16 others rounds up by half a unit."""
    rows = np.zeros((5, 2**16))
    rows[0], rows[1:, 0] = term * 1.01, [0, -3, -6, -9]
    rows[0, 0] = 1
    return rows


def long_sums_of_squares():
    return long_sums(2.0**-12)


def long_sums_of_sizes():
    return long_sums(2.0**-24)


def underflow_in_float32():
    """Detail so far below the extent that its sketch is subnormal, or its squares are."""
    r = np.random.default_rng(0)
    sizes = 2.0 ** -np.r_[np.full(60, 118), np.full(60, 194)][:, None]
    return np.insert(r.normal(size=(120, 2)) * sizes, 1, 1.0, axis=0)


def underflow_in_float64():
    """Squares of a few subnormal units, which the formula itself rounds down or to zero."""
    return np.random.default_rng(0).normal(size=(200, 3)) * 2.0**-535


def strokes():
    """Points along a line, where the triangle inequality is an equality but for rounding."""
    along = np.r_[np.arange(400), 5000 + np.arange(400)][:, None]
    return along * np.array([0.1, 0.7, 0.3]) + 1e3


ATTACKS = [rounding_apart, long_sums_of_squares, long_sums_of_sizes]
ATTACKS += [underflow_in_float32, underflow_in_float64, strokes]


class Search:
    """The k-d tree's search for each point's nearest of another component, and the true answer."""

    def __init__(self, rows, norm, component):
        tree = build_tree(rows, SERIAL)
        self.kd, self.points = sketch_tree(tree, norm), tree.points
        self.component = component[tree.order].astype(np.int32)
        foreign = self.component[:, None] != self.component
        self.true = formula(norm, self.points, self.points).min(1, where=foreign, initial=np.inf)

    def below(self, limit, together):
        """Search alone, where no other lane can lead the walk to the answer, or in packets."""
        n = len(self.points)
        best = Cheapest(np.array(np.broadcast_to(limit, n)), np.empty(n, np.int32))
        attributes = attributes_of(self.kd, np.zeros(n), self.component)
        for at in [slice(None)] if together else [slice(i, i + 1) for i in range(n)]:
            which, found = np.arange(n, dtype=np.int32)[at], Cheapest(*(it[at] for it in best))
            cheapest(self.kd, attributes, self.points, which, self.component[at], found)
        return best


@pytest.mark.parametrize("norm", Norm)
@pytest.mark.parametrize("attack", ATTACKS)
def test_the_walk_keeps_a_point_one_ulp_within_its_limit(attack, norm):
    rows = attack()
    search = Search(rows, norm, np.arange(len(rows)))
    attributes = attributes_of(search.kd, np.zeros(len(rows)), search.component)
    for point, true in enumerate(search.true):
        # A second query with a limit of zero keeps the packet from widening its search.
        best = Cheapest(np.array([np.nextafter(true, np.inf), 0]), np.empty(2, np.int32))
        which = np.full(2, point, np.int32)
        cheapest(search.kd, attributes, search.points, which, search.component[which], best)
        assert (best.cost[0], best.point[0] >= 0) == (true, True)


@pytest.mark.parametrize("norm", Norm)
@pytest.mark.parametrize("attack", ATTACKS)
def test_a_search_that_finds_nothing_gives_a_true_lower_bound(attack, norm):
    rows = attack()
    search = Search(rows, norm, np.arange(len(rows)))
    for fraction in 0.25, 0.9, 1.0:
        assert (search.below(search.true * fraction, together=False).cost <= search.true).all()


@pytest.mark.parametrize("norm", Norm)
@pytest.mark.parametrize("size", [1.0, 2.0**-440, 2.0**-530, 2.0**400])
def test_the_triangle_inequality_gives_a_true_lower_bound(norm, size):
    search = Search(strokes() * size, norm, np.arange(800) // 400)
    for limit in np.quantile(search.true, [0, 0.1, 0.5, 0.9]):
        best = search.below(limit, together=True)
        assert (best.cost <= search.true).all()
        np.testing.assert_array_equal(
            best.cost[search.true < limit], search.true[search.true < limit]
        )


@pytest.mark.parametrize("norm", Norm)
def test_the_triangle_inequality_from_an_exact_distance(norm):
    search = Search(strokes(), norm, np.arange(800) // 400)
    attributes = attributes_of(search.kd, np.zeros(800), search.component)
    own = np.flatnonzero(search.component == 0).astype(np.int32)
    # The farthest point walks with no limit, and every other packet starts from what it found.
    which = np.repeat(own[np.argsort(-search.true[own])], 16)
    best = Cheapest(np.where(which == which[0], np.inf, 1.0), np.empty(len(which), np.int32))
    cheapest(search.kd, attributes, search.points, which, search.component[which], best)
    assert (best.cost <= search.true[which]).all()
    assert (best.cost > search.true[which] * (1 - 1e-5)).all()  # no sketch is this precise


def equal_columns():
    """Rows that are nearly parallel and long, so that every term of a sum rounds the same way."""
    r = np.random.default_rng(0)
    sizes = np.repeat(r.uniform(1, 2, 32), 2) * np.tile([1, 1 + 1e-7], 32)
    return np.vstack([sizes, -sizes]).reshape(-1, 1) * np.ones(300)


def beyond_the_clip():
    return rounding_apart() * np.where(np.arange(108) % 5, 1, 1e30)[:, None]


@pytest.mark.parametrize("attack", [*ATTACKS, equal_columns, beyond_the_clip])
def test_a_tile_keeps_a_pair_at_its_limit_and_never_bounds_it_above(attack):
    rows = attack()
    n, true = len(rows), formula(Norm.sqeuclidean, rows, rows)
    frame = Frame.fitted(rows[np.abs(rows).max(axis=1) < 1e15])
    sketch = frame.sketch(rows, SERIAL)
    # Each of a few rows is a centre, so that lines run right along some pairs.
    places = sketch.rows[:: n // 8 + 1, :SLAB].copy()
    sweep = Sweep(Centers(places, np.zeros((len(places),) * 2, np.int8)), frame.scale)
    cells = Cells.of(np.arange(n), sweep.centers.homes(sketch.rows, 1, SERIAL))
    for shift in 1, 2, n // 3, n // 2:
        limit, bounds = true[np.arange(n), (np.arange(n) + shift) % n], np.full((n, n), np.inf)

        def take(pairs, bounds=bounds):
            bounds[pairs.a, pairs.b] = pairs.weight

        own, other = (Side(sketch, cells, np.zeros(n), it) for it in (limit, np.zeros(n)))
        sweep.run(own, other, range(1), take, SERIAL)
        assert (bounds <= true)[(true <= limit[:, None]) | (bounds < np.inf)].all()


def test_a_table_whose_squares_underflow(path, monkeypatch):
    X = np.c_[np.ones(300), np.random.default_rng(0).normal(size=(300, 3)) * 2.0**-976]
    found = DCTree(X).dc_distances()
    monkeypatch.setattr(paths, "choose", lambda *data: "scan")
    np.testing.assert_array_equal(found, DCTree(X).dc_distances())


def test_more_columns_than_the_margins_cover_are_scanned():
    widths = {p: np.broadcast_to(0.0, (100, p)) for p in (2**20, 2**20 + 1)}
    assert [paths.choose(Norm.cityblock, it, None) for it in widths.values()] == ["kd", "scan"]
