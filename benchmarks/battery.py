"""Seeded labelled tables for scoring a clustering rule.

A family draws its sizes, spreads and gaps from the generator that it is given, and returns its
groups of rows. A row's label is the group that made it; background rows are labelled -1.
"""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from dctree._arrays import Floats, Longs, Mask

TAU = 2 * np.pi


class Sample(NamedTuple):
    X: Floats
    labels: Longs


Family = Callable[[Generator], Sample]
FAMILIES: dict[str, Family] = {}


def draw(family: Family, seed: int) -> Sample:
    return family(np.random.default_rng([zlib.crc32(family.__name__.encode()), seed]))


def listed(family: Family) -> Family:
    return FAMILIES.setdefault(family.__name__, family)


# Building blocks


def labelled(groups: list[Floats]) -> Sample:
    return Sample(np.vstack(groups), np.repeat(np.arange(len(groups)), list(map(len, groups))))


def with_noise(r: Generator, sample: Sample, share: float) -> Sample:
    low, high = sample.X.min(axis=0), sample.X.max(axis=0)
    margin, n = (high - low) / 10, int(share * len(sample.X))
    noise = r.uniform(low - margin, high + margin, (n, len(low)))
    return Sample(np.vstack([sample.X, noise]), np.r_[sample.labels, np.full(n, -1)])


def whole(r: Generator, low: int, high: int) -> int:
    return int(r.integers(low, high + 1))


def between(r: Generator, low: int, high: int) -> int:
    """Return a whole number that is uniform on a log scale."""
    return int(np.exp(r.uniform(np.log(low), np.log(high + 1))))


def centres(r: Generator, k: int, p: int, gap: float, room: float = 1.5) -> Floats:
    """Return ``k`` points at least ``gap`` apart, in a box with ``room`` times that for each."""
    side, found = room * gap * k ** (1 / p), np.empty((0, p))
    while len(found) < k:
        point = r.uniform(0, side, p)
        if (np.linalg.norm(found - point, axis=1) >= gap).all():
            found = np.vstack([found, point])
        side *= 1.0002  # so that a crowded box still fills
    return found


def stretched(r: Generator, rows: Floats, most: float) -> Floats:
    p = rows.shape[1]
    return np.asarray(
        rows * most ** r.uniform(-0.5, 0.5, p) @ np.linalg.qr(r.normal(size=(p, p)))[0]
    )


def normal(r: Generator, centre: Floats, n: int, sd: float = 1, stretch: float = 1) -> Floats:
    return centre + stretched(r, r.normal(0, sd, (n, len(centre))), stretch)


def sphere(r: Generator, n: int, p: int) -> Floats:
    rows = r.normal(size=(n, p))
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def arc(t: Floats) -> Floats:
    return np.column_stack([np.cos(t), np.sin(t)])


def blurred(r: Generator, rows: Floats, sd: float) -> Floats:
    return rows + r.normal(0, sd, rows.shape)


def steps(r: Generator, n: int, even: bool) -> Floats:
    return np.linspace(0, 1, n) if even else r.random(n)


def polyline(corners: Floats, t: Floats) -> Floats:
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))]
    return np.column_stack([np.interp(t * along[-1], along, column) for column in corners.T])


def field(r: Generator, side: float, density: float, even: bool) -> Floats:
    """Fill a square around 0, at random or as evenly as points drawn one by one on a screen."""
    if not even:
        return r.uniform(-side / 2, side / 2, (int(density * side**2), 2))
    axis = np.arange(-side / 2, side / 2, density**-0.5)
    lattice = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    return blurred(r, lattice, r.uniform(0.08, 0.3) * density**-0.5)


def disc(rows: Floats, centre: Floats | tuple[float, float], radius: float) -> Mask:
    return np.asarray(np.linalg.norm(rows - centre, axis=1) < radius)


def regions(rows: Floats, masks: list[Mask]) -> Sample:
    inside = np.any(masks, axis=0)
    return Sample(rows[inside], np.argmax(masks, axis=0)[inside])


# Families that the rule was tuned on


@listed
def separated(r: Generator) -> Sample:
    n, middles = between(r, 30, 500), centres(r, between(r, 2, 15), whole(r, 2, 3), 7)
    return labelled([normal(r, c, n, stretch=2) for c in middles])


@listed
def touching(r: Generator) -> Sample:
    n, middles = between(r, 40, 200), centres(r, between(r, 10, 50), 2, r.uniform(3.8, 5.2))
    return labelled([normal(r, c, n) for c in middles])


@listed
def overlapping(r: Generator) -> Sample:
    n, middles = between(r, 200, 400), centres(r, whole(r, 8, 19), 2, r.uniform(3.2, 5.5), 1.2)
    tails = [np.sqrt(8 / r.chisquare(8, (n, 1))) * r.uniform(0.7, 1) for _ in middles]
    rows = [stretched(r, r.normal(size=(n, 2)) * tail, 2.5) for tail in tails]
    return labelled([c + group for c, group in zip(middles, rows, strict=True)])


@listed
def few_overlapping(r: Generator) -> Sample:
    n, k = between(r, 100, 2000), whole(r, 2, 4)
    middles = centres(r, k, whole(r, 2, 3), r.uniform(3, 4.5), 0.7)
    return labelled([normal(r, c, n, stretch=1.8) for c in middles])


@listed
def unbalanced(r: Generator) -> Sample:
    large = [normal(r, c, between(r, 1000, 2000), 0.5) for c in centres(r, 3, 2, 5, 1)]
    small = [normal(r, c + 20, between(r, 60, 150)) for c in centres(r, 5, 2, 8, 1)]
    return labelled(large + small)


@listed
def uneven_density(r: Generator) -> Sample:
    n, middles = between(r, 40, 400), centres(r, whole(r, 2, 6), 2, r.uniform(3.5, 6), 1)
    sizes = [between(r, n // 2, 2 * n) for _ in middles]
    pairs = zip(middles, sizes, strict=True)
    return labelled([normal(r, c, size, 5 ** r.uniform(-0.9, 0.1), 2) for c, size in pairs])


@listed
def bridged_discs(r: Generator) -> Sample:
    density = r.uniform(1, 2)
    rows, masks = field(r, 70, density, r.random() < 0.7), []
    for x, y in centres(r, whole(r, 2, 4), 2, 23, 0.9) - 18:
        left, right, gap = r.uniform(3, 7), r.uniform(2.8, 5), r.uniform(1, 3)
        bridge = (abs(rows[:, 0] - x) < gap) & (abs(rows[:, 1] - y) < 0.6 * density**-0.5)
        masks += [disc(rows, (x - left - gap / 2, y), left) | bridge & (r.random() < 0.7)]
        masks += [disc(rows, (x + right + gap / 2, y), right)]
    return regions(rows, masks)


@listed
def diamonds(r: Generator) -> Sample:
    rows = field(r, 4.4, between(r, 60, 300), r.random() < 0.7)
    reach = r.uniform(0.95, 1.03)
    return regions(rows, [abs(rows - (x, 0)).sum(axis=1) < reach for x in (-1, 1)])


@listed
def cupped(r: Generator) -> Sample:
    """A disc in a crescent, with a thinly filled seam between them."""
    rows, seam = field(r, 16, r.uniform(1.8, 5), even=True), r.uniform(0.6, 1.2)
    radius = np.linalg.norm(rows, axis=1)
    kept = (abs(radius - 3.8) > seam / 2) | (r.random(len(rows)) < 0.35)
    return regions(rows, [kept & (radius < 3.8), kept & (radius < 7.5) & (rows[:, 1] < -0.5)])


@listed
def slabs(r: Generator) -> Sample:
    n, slope = between(r, 300, 2500), r.choice([0, 0.8])
    rows = field(r, 2, n / 2, r.random() < 0.5)
    x, y = rows.T
    kept = r.random(len(x)) > slope * (1 + np.sign(x) * y) / 2
    gap = r.uniform(1.5, 3) * (n / 2) ** -0.5
    return labelled([rows[kept & (x < 0)] - (gap, 0), rows[kept & (x > 0)] + (gap, 0)])


@listed
def moons(r: Generator) -> Sample:
    n, sd = between(r, 150, 1000), r.uniform(0.05, 0.14)
    upper, lower = arc(np.pi * r.random(between(r, n // 3, n))), arc(np.pi * r.random(n))
    return labelled([blurred(r, upper, sd), blurred(r, (1, 0.4) - lower, sd)])


@listed
def spirals(r: Generator) -> Sample:
    k, n, even = whole(r, 2, 3), between(r, 100, 800), r.random() < 0.6
    turns = r.uniform(1, 1.2 + n / 500)
    radii = [0.4 + turns * steps(r, n, even) ** 0.8 for _ in range(k)]
    arms = [t[:, None] * arc(TAU * (t + arm / k)) for arm, t in enumerate(radii)]
    return labelled([blurred(r, rows, r.uniform(0.005, 0.03)) for rows in arms])


@listed
def rings(r: Generator) -> Sample:
    n, sd = between(r, 300, 3000), r.uniform(0.01, 0.13)
    radii = r.choice([0.2, 1]) + np.arange(whole(r, 2, 3))
    sample = labelled([blurred(r, radius * arc(TAU * r.random(n)), sd) for radius in radii])
    return with_noise(r, sample, r.choice([0, 0.02, 0.05]))


@listed
def core_and_shell(r: Generator) -> Sample:
    n, p = between(r, 200, 800), whole(r, 2, 3)
    return labelled([r.normal(0, 0.12, (n, p)), blurred(r, sphere(r, n, p), 0.04)])


@listed
def strokes_in_noise(r: Generator) -> Sample:
    groups, density = [], r.uniform(8, 25)
    for centre in centres(r, whole(r, 5, 9), 2, 10, 1):
        rows, width = field(r, 10, density, even=False), r.uniform(0.7, 2)
        bend = r.uniform(0, 2) * np.sin(rows[:, 0] * r.uniform(0.3, 1))
        inside = (abs(rows[:, 1] - bend) < width) & disc(rows, (0, 0), 4.7)
        kept = r.random(len(rows)) < r.uniform(0.5, 1.5)
        groups.append(centre + stretched(r, rows[inside & kept], 1))
    return with_noise(r, labelled(groups), r.uniform(0.05, 0.2))


@listed
def zigzags(r: Generator) -> Sample:
    n, even, sd = between(r, 70, 1000), r.random() < 0.4, r.uniform(0.01, 0.08)
    corners = np.c_[np.arange(4), np.arange(4) % 2 * r.uniform(0, 1)]
    shifts = np.outer(np.arange(whole(r, 2, 4)), (0, 1.1))
    lines = [polyline(corners, steps(r, n, even)) + shift for shift in shifts]
    return with_noise(r, labelled([blurred(r, rows, sd) for rows in lines]), r.choice([0, 0.1]))


@listed
def cross(r: Generator) -> Sample:
    n, reach = between(r, 150, 600), r.uniform(2, 3)
    arms = [r.normal((reach, 0), (1, r.uniform(0.1, 0.4)), (n, 2)) for _ in range(4)]
    quarter = np.array([[0, 1], [-1, 0]])
    return labelled([rows @ np.linalg.matrix_power(quarter, k) for k, rows in enumerate(arms)])


@listed
def smile(r: Generator) -> Sample:
    n, sd = between(r, 80, 400), r.uniform(0.01, 0.06)
    face, mouth = 2 * arc(TAU * r.random(3 * n)), 1.2 * arc(r.uniform(-2.6, -0.5, n))
    eyes = [r.normal((x, 0.7), 0.1, (n, 2)) for x in (-0.7, 0.7)]
    return labelled([blurred(r, face, sd), blurred(r, mouth, sd), *eyes])


@listed
def enclosed(r: Generator) -> Sample:
    """Two blobs that nearly touch each other and the arc around them."""
    n = between(r, 80, 250)
    around = blurred(r, 6.5 * arc(5 * steps(r, n, even=True) - 1), 0.25)
    return labelled([around, *(r.normal((x, 0), r.uniform(0.9, 1.2), (n, 2)) for x in (-2.4, 2.4))])


@listed
def many_columns(r: Generator) -> Sample:
    p, k, n = between(r, 4, 64), whole(r, 2, 10), between(r, 40, 300)
    middles = r.normal(0, r.uniform(4.5, 9) / np.sqrt(2 * p), (k, p)) * (1 + p / 100)
    return labelled([normal(r, c, between(r, n // 2, 2 * n), stretch=2) for c in middles])


@listed
def mixed_units(r: Generator) -> Sample:
    """Skewed columns of very different scales, as in a table that nobody standardised."""
    p, n = between(r, 4, 30), between(r, 50, 200)
    units, middles = 10 ** r.uniform(0, 2, p), r.normal(0, 2, (whole(r, 2, 6), p))
    groups = [normal(r, c, between(r, n // 3, 2 * n), stretch=3) for c in middles]
    return labelled([units * np.exp(rows / 6) for rows in groups])


@listed
def one_column(r: Generator) -> Sample:
    middles = centres(r, whole(r, 2, 5), 1, r.uniform(5, 9))
    return labelled([normal(r, c, between(r, 100, 1000)) for c in middles])


@listed
def rare_groups(r: Generator) -> Sample:
    middles = centres(r, whole(r, 3, 6), whole(r, 2, 5), 9)
    sizes = [between(r, 1000, 4000), *(between(r, 20, 150) for _ in middles[1:])]
    return labelled([normal(r, c, n) for c, n in zip(middles, sizes, strict=True)])


@listed
def many_small(r: Generator) -> Sample:
    n, middles = between(r, 16, 40), centres(r, between(r, 30, 200), 2, r.uniform(6, 12))
    return labelled([normal(r, c, n) for c in middles])


@listed
def few_rows(r: Generator) -> Sample:
    middles = centres(r, whole(r, 2, 4), whole(r, 2, 4), r.uniform(4.5, 8), 1)
    return labelled([normal(r, c, between(r, 17, 50), stretch=2) for c in middles])


@listed
def rounded(r: Generator) -> Sample:
    n, step = between(r, 100, 1000), r.uniform(0.15, 0.8)
    middles = centres(r, whole(r, 2, 7), whole(r, 2, 3), r.uniform(5, 8))
    return labelled([np.round(normal(r, c, n) / step) for c in middles])


@listed
def repeated(r: Generator) -> Sample:
    X, labels = separated(r)
    picks = np.repeat(np.arange(len(X)), np.minimum(r.zipf(2.2, len(X)), 30))
    return Sample(blurred(r, X[picks], r.choice([0, 1e-9])), labels[picks])


# Families that played no part in choosing the rule


@listed
def worms(r: Generator) -> Sample:
    groups = []
    for start in centres(r, whole(r, 5, 24), 2, 9, 1.2):
        path = np.cumsum(arc(r.uniform(0, TAU) + np.cumsum(r.normal(0, 0.4, 8))), axis=0)
        rows = polyline(start + path - path.mean(axis=0), r.beta(2, 2, between(r, 150, 400)))
        groups.append(blurred(r, rows, r.uniform(0.3, 0.9)))
    return labelled(groups)


@listed
def window(r: Generator) -> Sample:
    rows = field(r, 10, between(r, 15, 60), r.random() < 0.5)
    panes = [abs(rows - (x, y)).max(axis=1) < 1.4 for x in (-1.8, 1.8) for y in (-1.8, 1.8)]
    return regions(rows, [*panes, abs(rows).max(axis=1) > r.uniform(4, 4.4)])


@listed
def chain(r: Generator) -> Sample:
    n, sd = between(r, 200, 1000), r.uniform(0.03, 0.12)
    links = [np.insert(arc(TAU * r.random(n)), 1 + k % 2, 0, 1) for k in range(whole(r, 2, 5))]
    shift = np.array([1.35, 0, 0])
    return labelled([blurred(r, rows + k * shift, sd) for k, rows in enumerate(links)])


@listed
def heavy_tails(r: Generator) -> Sample:
    p, n = whole(r, 2, 5), between(r, 80, 600)
    middles = centres(r, whole(r, 2, 11), p, r.uniform(4.5, 8), 1.2)
    return labelled([c + stretched(r, r.standard_t(3, (n, p)), 2) for c in middles])


@listed
def balls(r: Generator) -> Sample:
    p, n = whole(r, 2, 3), between(r, 60, 600)
    middles = centres(r, whole(r, 3, 8), p, r.uniform(1.9, 2.5), 0.9)
    return labelled([c + sphere(r, n, p) * r.random((n, 1)) ** (1 / p) for c in middles])


@listed
def waves(r: Generator) -> Sample:
    x = r.uniform(0, 10, (whole(r, 2, 5), between(r, 300, 2000)))
    lines = [np.c_[t, np.sin(t) + 1.5 * k] for k, t in enumerate(x)]
    return labelled([blurred(r, rows, r.uniform(0.05, 0.22)) for rows in lines])


@listed
def checkerboard(r: Generator) -> Sample:
    side, gap, n = whole(r, 2, 7), r.uniform(3.8, 6), between(r, 40, 200)
    return labelled([normal(r, gap * np.array(at), n) for at in np.ndindex(side, side)])


@listed
def blobs_in_noise(r: Generator) -> Sample:
    middles = centres(r, whole(r, 2, 9), whole(r, 2, 3), 7)
    groups = [normal(r, c, between(r, 100, 600), r.uniform(0.5, 1), 3) for c in middles]
    return with_noise(r, labelled(groups), r.uniform(0.1, 0.5))


@listed
def counts(r: Generator) -> Sample:
    rates = r.uniform(1, 6, (whole(r, 2, 6), between(r, 4, 20))) ** 2
    return labelled([r.poisson(it, (between(r, 60, 400), len(it))).astype(float) for it in rates])


@listed
def folded(r: Generator) -> Sample:
    """Flat groups, bent into many columns."""
    X, labels = uneven_density(r)
    p = between(r, 8, 64)
    return Sample(blurred(r, np.sin(X @ r.normal(0, 0.2, (2, p)) + r.random(p)), 0.02), labels)
