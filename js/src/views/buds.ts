/** Dots beside a figure for what has no column: twigs, and clusters below the minimum size. */
import { greatest } from "d3-array";
import { type Cluster, overlaps } from "../clustering";
import { svg } from "../dom";
import type { Explorer } from "../explorer";
import type { Figure, Scene } from "../scene";
import type { Branch } from "../tree";

/** Buds closer than this share a dot, which keeps each dot large enough to click. */
const SPACING = 14;
const CLEARANCE = 12;
const RADIUS = 4;

interface Dot {
  x: number;
  y: number;
  /** The path from the figure's edge. */
  stalk: string;
  buds: (Branch | Cluster)[];
}

export function drawBuds(explorer: Explorer, scene: Scene, figures: Figure[]): SVGElement[] {
  const { parts } = explorer.state.clustering;
  const small = parts.filter((cluster) => cluster.small);
  const dots: Dot[] = [];
  for (const figure of figures) {
    const rows = scene.rows(figure);
    for (const bud of budsOf(figure, small)) {
      // A dot keeps clear of the fork and its toggle.
      const y = Math.min(scene.profiles.ruler.y(bud.birth), figure.bottom - CLEARANCE);
      const half = scene.width(rows[scene.sample(y)]) / 2;
      const reach = Math.max(half, scene.hitWidth / 2) + SPACING / 2;
      const x = scene.within(figure.centre + figure.outward * reach, RADIUS + 1);
      const near = dots.findLast((dot) => (dot.x - x) ** 2 + (dot.y - y) ** 2 < SPACING ** 2);
      if (near) near.buds.push(bud);
      else {
        const edge = figure.centre + figure.outward * half;
        dots.push({ x, y, stalk: `M${edge},${Math.max(y, figure.top)}L${x},${y}`, buds: [bud] });
      }
    }
  }
  return dots.map((dot) => drawDot(explorer, dot));
}

/** What leaves a figure, from the top down. */
function budsOf({ branch, trunk, twigs, isTip }: Figure, small: Cluster[]): (Branch | Cluster)[] {
  const onTrunk = new Set(trunk);
  const own = small.filter((cluster) =>
    isTip ? overlaps(cluster, branch) : onTrunk.has(cluster.branch),
  );
  return [...twigs, ...own].sort((a, b) => b.birth - a.birth);
}

function drawDot(explorer: Explorer, { x, y, stalk, buds }: Dot): SVGElement {
  const { parts } = explorer.state.clustering;
  const largest = greatest(buds, ({ size }) => size) ?? buds[0];
  const cluster = "branch" in largest ? largest : parts.find((other) => overlaps(other, largest));
  const twigs = buds.filter((bud) => "children" in bud).map(({ id }) => id);
  return svg(
    "g",
    {
      class: "dc-bud",
      "data-focus": largest.id,
      "data-others": buds.length - 1,
      "data-twigs": twigs.join() || null,
    },
    svg("path", { class: "dc-fork", d: stalk }),
    svg("circle", { class: "dc-hit", cx: x, cy: y, r: SPACING / 2 }),
    svg("circle", {
      cx: x,
      cy: y,
      r: buds.length > 1 ? RADIUS : RADIUS - 1,
      ...(cluster ? { fill: explorer.colour(cluster) } : { class: "dc-trunk" }),
    }),
  );
}
