"""What exists in both Python and TypeScript: colours, shapes, layout and packed arrays."""

import base64
import json
import zlib
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from dctree._model.colours import N_COLOURS, assign_colours
from dctree._view.branches import Branches
from dctree._view.layout import place, unfold
from dctree._view.palette import NOISE, PALETTE
from dctree._widget.protocol import pack

# js/tests/shared.test.ts holds the TypeScript to the same examples.
FIXTURE = json.loads((Path(__file__).parents[1] / "js/tests/fixtures/tree.json").read_text())
ARRAYS = FIXTURE["branches"] | {"spans": FIXTURE["branches"]["sizes"]}
BRANCHES = Branches(*(np.array(ARRAYS[field]) for field in Branches._fields))

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("example", FIXTURE["outlines"])
def test_outline(example):
    rows = BRANCHES.outline(example["branch"], np.array(example["heights"]))
    assert rows.tolist() == example["rows"]


@pytest.mark.parametrize("example", FIXTURE["layouts"])
def test_layout(example):
    wanted = np.array(example["wanted"], int)
    shown = unfold(BRANCHES.parent, BRANCHES.size, wanted, example["columns"])
    layout = place(BRANCHES.parent, shown)
    assert layout.last.tolist() == example["last"]
    assert layout.branch.tolist() == example["branch"]
    assert layout.x.tolist() == example["x"]


@pytest.mark.parametrize("example", FIXTURE["colours"])
def test_colours(example):
    colours = assign_colours(np.array(example["start"]), dict(example["previous"]))
    assert colours.tolist() == example["colours"]


def test_the_palette_has_every_colour_that_is_assigned():
    assert len(PALETTE) == N_COLOURS


def test_neighbours_in_the_tree_never_get_one_colour():
    start = np.random.default_rng(0).permutation(500)
    colours = assign_colours(start, {})
    assert np.diff(colours[np.argsort(start)]).all()
    assert np.ptp(np.bincount(colours)) <= 2


@pytest.mark.parametrize("example", FIXTURE["packed"])
def test_packing(example):
    packed = pack(np.array(example["values"], float), example["dtype"])
    assert zlib.decompress(packed["data"]) == zlib.decompress(base64.b64decode(example["data"]))


@pytest.mark.parametrize("vision", VISION)
def test_colours_stay_apart_for_the_colour_blind(vision):
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in (*PALETTE, NOISE)]) / 255
    seen = np.clip(((rgb + 0.055) / 1.055) ** 2.4 @ np.transpose(VISION[vision]), 0, 1)
    to_xyz = np.array([[0.412, 0.358, 0.180], [0.213, 0.715, 0.072], [0.019, 0.119, 0.950]])
    x, y, z = np.cbrt(seen @ to_xyz.T / to_xyz.sum(axis=1)).T
    lab = np.c_[116 * y, 500 * (x - y), 200 * (y - z)]
    assert pdist(lab).min() > 15
