"""Seeded tables for the tests."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

SHARED = Path(os.environ.get("DCTREE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def shared_table(name):
    """Read a public table that is kept beside the repository."""
    path = SHARED / f"{name}.csv"
    if not path.exists() and not os.environ.get("CI"):
        pytest.skip(f"{path} is not there")
    return pd.read_csv(path)


def earthquakes(start="1900", end="2100"):
    """The places of the earthquakes from one date up to another."""
    table = shared_table("earthquakes")
    when = pd.to_datetime(table["Date"], format="mixed", utc=True)
    return table.loc[(start <= when) & (when < end), ["Latitude", "Longitude"]]


def col(*values):
    return np.array(values, float).reshape(-1, 1)


def blobs(centres, n=20, sd=0.3, seed=0):
    r = np.random.default_rng(seed)
    return np.vstack([r.normal(c, sd, (n, len(c))) for c in centres])


def noisy_blobs(n=400, p=2, seed=0):
    """Separated blobs of uneven spread with a tenth of uniform noise."""
    r = np.random.default_rng(seed)
    which = r.integers(0, 6, n)
    X = (
        r.uniform(-20, 20, (6, p))[which]
        + r.normal(size=(n, p)) * r.uniform(0.2, 1, 6)[which, None]
    )
    X[: n // 10] = r.uniform(-25, 25, (n // 10, p))
    return X


def integer_grid(n=400, p=2, seed=0):
    """Few distinct distances, so that nearly everything ties."""
    side = max(2, round(2 * n ** (1 / p)))
    return np.random.default_rng(seed).integers(1, side + 1, (n, p)).astype(float)


def repeated_rows(n=400, p=2, seed=0):
    r = np.random.default_rng(seed)
    return noisy_blobs(n // 3, p, seed)[(r.random(n) ** 2 * (n // 3)).astype(int)]


def gaussian(n=400, p=2, seed=0):
    return np.random.default_rng(seed).normal(size=(n, p))


def topics(n, p, spread=0.5, seed=0):
    """Float32 rows around twelve directions, with a falling spectrum, and the topic of each."""
    r = np.random.default_rng(seed)
    which, spectrum = r.integers(0, 12, n), np.arange(5, p + 5) ** -0.5
    X = (r.normal(size=(12, p))[which] + r.normal(0, spread, (n, p))) * spectrum
    return (X @ np.linalg.qr(r.normal(size=(p, p)))[0]).astype(np.float32), which


def crater():
    """A dense core of 1,000 rows, and then a sparse ring of 500 around it."""
    r = np.random.default_rng(1)
    radius = np.r_[4 * r.random(1000), 4.5 + 2 * r.random(500)]
    angle = 2 * np.pi * r.random(1500)
    return pd.DataFrame({"x": radius * np.cos(angle), "y": radius * np.sin(angle)})


SHAPES = [noisy_blobs, integer_grid, repeated_rows, gaussian]

_ROWS = np.arange(40)
_HOURS = pd.date_range("2021-10-30", periods=40, freq="h", tz="Europe/Berlin", unit="ns")
_GAPPED = [None, *(2**60 + _ROWS[1:]).tolist()]
INDEXES = {
    "reversed": pd.RangeIndex(39, -1, -1, name="row"),
    "repeated": pd.Index(_ROWS // 3),
    "text": pd.Index([f"r{row}" for row in _ROWS], name="id"),
    "text with a gap": pd.Index([None, *(f"r{row}" for row in _ROWS[1:])], dtype="string"),
    "mixed": pd.Index([("a", 1), "b", *range(38)]),
    "nullable": pd.Index(_GAPPED, dtype="Int64"),
    "levels": pd.MultiIndex.from_product([["a", "b"], range(20)], names=["group", None]),
    "categories": pd.CategoricalIndex(list("ba") * 20, list("cba"), ordered=True),
    "times": pd.DatetimeIndex(_HOURS.tz_localize(None), freq=None),
    "zoned times": pd.DatetimeIndex(_HOURS, freq=None),
    "periods": pd.period_range("2020-01", periods=40, freq="M"),
    "intervals": pd.interval_range(0, 40),
}
