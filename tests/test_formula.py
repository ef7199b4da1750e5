"""One formula decides on every path and processor, whatever SciPy and LLVM would like to fuse."""

import re
from fractions import Fraction

import llvmlite.binding as llvm
import numba
import numpy as np
import pytest
from scipy.spatial import distance as scipy_distance

from dctree import DCTree
from dctree._engine import lists, paths, space
from dctree._engine.kd import walk
from dctree._engine.kd.tree import build_tree
from dctree._engine.pairs.formula import sum_squares
from dctree._engine.space import Norm, Space
from dctree._runtime.jit import kernel
from dctree._runtime.lanes import store
from dctree._runtime.workers import SERIAL
from inputs import gaussian

TERMS = {"sqeuclidean": lambda d: d * d, "cityblock": abs, "chebyshev": abs}


def plain(x, y, name):
    total = 0.0
    for difference in (x - y).tolist():
        term = TERMS[name](difference)
        total = max(total, term) if name == "chebyshev" else total + term
    return total


def fused(x, y, name):
    """Round once for each multiply and add, as SciPy's Linux ARM wheel does."""
    if name != "sqeuclidean":
        return plain(x, y, name)
    total = 0.0
    for difference in (x - y).tolist():
        total = float(Fraction(difference) ** 2 + Fraction(total))
    return total


def backwards(x, y, name):
    return plain(x[::-1], y[::-1], name)


def all_pairs(measure):
    return lambda a, b, name: np.array([[measure(x, y, name) for y in b] for x in a])


@pytest.fixture(params=[None, fused, backwards])
def any_scipy(request, monkeypatch):
    """Run a test with the installed ``cdist``, and with stand-ins that round differently."""
    if request.param:
        monkeypatch.setattr(scipy_distance, "cdist", all_pairs(request.param))
    space._scipy_follows_formula.cache_clear()
    yield
    space._scipy_follows_formula.cache_clear()


@pytest.mark.parametrize("p", [1, 2, 3, 8, 100])
@pytest.mark.parametrize("norm", Norm)
def test_pairwise_is_the_formula(any_scipy, norm, p):
    metric, rows = Space(), gaussian(20, p)
    metric.norm, buffer = norm, np.getbufsize()
    for a in rows[:9], rows[:1], np.asfortranarray(rows)[::3]:
        np.testing.assert_array_equal(
            metric.pairwise(a, rows), all_pairs(plain)(a, rows, norm.name)
        )
    assert np.getbufsize() == buffer


@pytest.mark.parametrize("other", ["kd", "pairs"])
def test_the_scan_gives_the_bits_of_the_compiled_paths(any_scipy, monkeypatch, other):
    trees = []
    for path in "scan", other:
        monkeypatch.setattr(paths, "choose", lambda *data, path=path: path)
        trees.append(DCTree(gaussian(60, 4)).to_linkage())
    np.testing.assert_array_equal(*trees)


def walked_distance(kd, packet):
    store(packet.queries, 0, 0, walk.distance(kd, packet, 0))


@pytest.mark.parametrize("triple", ["aarch64-unknown-linux-gnu", "arm64-apple-darwin"])
def test_llvm_fuses_no_float64_arithmetic_for_arm(triple, deciding_code):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        machine = llvm.Target.from_triple(triple).create_target_machine(opt=3)
    except RuntimeError:
        pytest.skip("this llvmlite has no ARM back end")

    def instructions(code):
        module = llvm.parse_assembly(code)
        module.triple, module.data_layout = triple, str(machine.target_data)
        return set(re.findall(r"\bf(?:mul|n?madd|n?msub|ml[as])\b", machine.emit_assembly(module)))

    assert instructions(deciding_code) == {"fmul"}
    # With leave to contract, the same code is fused: so this test would see it.
    assert instructions(re.sub(r"= (fmul|fadd)", r"= \1 contract", deciding_code)) - {"fmul"}


def listed_distance(rows):
    return lists.between(0, rows, 0, 1)


@pytest.fixture(scope="module", params=["kd", "lists", "pairs"])
def deciding_code(request, tmp_path_factory):
    """Return the LLVM code of a compiled form of the formula."""
    rows = gaussian(20, 3)
    kd = walk.sketch_tree(build_tree(rows, SERIAL), Norm.sqeuclidean)
    function, *arguments = {
        "kd": (walked_distance, kd, walk.new_packet(kd)),
        "lists": (listed_distance, rows),
        "pairs": (sum_squares.function, rows, np.arange(4), rows, np.arange(4), np.empty(4)),
    }[request.param]
    with pytest.MonkeyPatch.context() as patch:  # cached code cannot be inspected
        patch.setattr(numba.config, "CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        probe = kernel(function)
        probe(*arguments)
    return probe.compiled.inspect_llvm(probe.signatures[0])
