"""Writes measured rows into ``docs/performance.md``, as tables and a chart."""

import re
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from dctree._view.palette import PALETTE

DOCS = Path(__file__).parents[1] / "docs"


class Row(NamedTuple):
    """Our cost beside another's. The ratio is theirs over ours, so more is better."""

    case: str
    ours: float
    against: str
    theirs: float
    unit: str = "s"

    @property
    def ratio(self):
        return self.theirs / self.ours

    def __str__(self):
        ours, theirs = (_amount(it, self.unit) for it in (self.ours, self.theirs))
        ratio = f"{self.ratio:.3g}" if self.ratio < 1000 else f"{self.ratio:,.0f}"
        return f"| {self.case} | {ours} | {self.against} | {theirs} | {ratio} |"


def _amount(value, unit):
    if unit == "B":
        return f"{value / 1e6:,.0f} MB"
    return f"{value:.3g} s" if value >= 0.9995 else f"{value * 1000:.3g} ms"


def write_table(name, rows):
    """Replace what stands between the page's two markers of this name."""
    header = ["| Case | dctree | Against | Its cost | Ratio |", "|---|--:|---|--:|--:|"]
    table = "\n".join([*header, *map(str, rows)])
    page = DOCS / "performance.md"
    pattern = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    text, found = pattern.subn(lambda match: f"{table}\n", page.read_text(), 1)
    assert found == 1, f"{page} has no place for {name}"
    page.write_text(text)


def write_chart(rows):
    """Draw each row's ratio as a dot on a logarithmic scale."""
    figure = Figure((7, 0.9 + 0.2 * len(rows)), layout="constrained")
    ax = figure.subplots()
    cases, ratios = [row.case for row in rows], [row.ratio for row in rows]
    ax.hlines(cases, 1, ratios, color=PALETTE[5], linewidth=3)
    ax.scatter(ratios, cases, color=PALETTE[0], s=24, zorder=3)
    ax.axvline(1, color="0.3", linewidth=1)
    ax.set(xscale="log", ylim=(len(rows) - 0.4, -0.6))
    ticks = [tick for tick in (1, 2, 3, 5, 10, 20, 50, 100) if tick < 1.5 * max(ratios)]
    ax.set_xticks(ticks, [f"{tick}\N{MULTIPLICATION SIGN}" for tick in ticks])
    ax.set_title("The whole tree: times as fast as quitefastmst", loc="left", fontsize=11)
    ax.minorticks_off()
    ax.tick_params(left=False, labelsize=8.5)
    ax.spines[["top", "right", "left"]].set_visible(False)
    figure.savefig(DOCS / "images" / "speed.png", dpi=130)
