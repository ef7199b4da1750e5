/** The marks of one branch: its shape in the colours of its clusters, its fork and its label. */
import { greatest, group, range, sort, sum } from "d3-array";
import { type Cluster, clusterOn, nameOf, overlaps } from "../clustering";
import { svg, textWidth } from "../dom";
import type { Explorer } from "../explorer";
import { count, shortCount } from "../format";
import type { Figure, Scene } from "../scene";
import { type Box, drawTags, TAG_HEIGHT } from "../tags";
import { type Branch, holds } from "../tree";

export const TOGGLE_RADIUS = 7;
const NEARLY_ALL = 0.8;
const A_GOOD_PART = 1 / 3;
const BADGE_HEIGHT = 16;

export function drawShape(explorer: Explorer, scene: Scene, figure: Figure): SVGElement {
  const { branch, trunk, isTip } = figure;
  const clusters = explorer.state.clustering.parts.filter(
    (cluster) => !cluster.small && overlaps(cluster, branch),
  );
  const owner = clusters.find((cluster) => holds(cluster.branch, trunk[trunk.length - 1]));
  const isWhole = owner !== undefined && owner.birth >= branch.birth;
  const parts = isWhole ? [] : [svg("path", { class: "dc-trunk", d: scene.path(figure) })];
  if (owner) {
    const born = Math.min(scene.profiles.ruler.y(owner.birth), figure.bottom - 3);
    const d = scene.path(figure, isWhole ? figure.top : born);
    // The branches below a cluster's own are paler: they are in it, but are not what is selected.
    const opacity = holds(branch, owner.branch) ? 1 : 0.55;
    parts.push(svg("path", { d, fill: explorer.colour(owner), opacity }));
  } else if (isTip) parts.push(...drawBands(explorer, scene, figure, clusters));
  return svg("g", { "data-branch": branch.id }, ...parts);
}

/** The clusters inside a collapsed branch: a band for each colour, as wide as its share of rows. */
function drawBands(explorer: Explorer, scene: Scene, figure: Figure, clusters: Cluster[]) {
  const { profiles } = scene;
  const total = profiles.of(figure.branch);
  let taken = total.map(() => 0);
  return Array.from(group(clusters, ({ colour }) => colour).values(), (alike) => {
    const from = taken;
    const to = [...from];
    let top = figure.bottom;
    for (const { branch, birth } of alike) {
      const y = profiles.ruler.y(birth);
      const rows = profiles.of(branch);
      top = Math.min(top, y);
      for (let i = scene.sample(y) + 1; i < rows.length && rows[i]; i++)
        to[i] += rows[i] / total[i];
    }
    taken = to;
    const d = scene.path(figure, top, (i) => [Math.min(1, from[i]), Math.min(1, to[i])]);
    return svg("path", { d, fill: explorer.colour(alike[0]) });
  });
}

/** The line from which an open branch's children hang. */
export function drawFork(scene: Scene, figure: Figure, children: Figure[]): SVGElement {
  const side = ({ centre, branch }: Figure, sign: number) =>
    centre + (sign * scene.width(branch.size)) / 2;
  const [left, right] = [side(children[0], -1), side(children[children.length - 1], 1)];
  return svg("path", { class: "dc-fork", d: `M${left},${figure.bottom}H${right}` });
}

export function drawToggle({ branch, centre, foot, isTip }: Figure): SVGElement {
  const y = isTip ? foot + TOGGLE_RADIUS - 2 : foot;
  return svg(
    "g",
    {
      class: `dc-toggle ${isTip ? "" : "dc-open"}`,
      "data-toggle": branch.id,
      transform: `translate(${centre},${y})`,
    },
    svg("circle", { class: "dc-hit", r: 10 }),
    svg("circle", { class: "dc-ring", r: isTip ? TOGGLE_RADIUS : TOGGLE_RADIUS - 1 }),
    svg("path", { d: isTip ? "M-3.5,0H3.5M0,-3.5V3.5" : "M-3,0H3" }),
  );
}

/** An open cluster has no room for a label below, so its size is written on it, if that fits. */
export function drawBadge(explorer: Explorer, scene: Scene, figure: Figure): SVGElement[] {
  const { cluster } = explorer.targetOn(figure);
  if (!cluster) return [];
  const text = shortCount(cluster.own);
  const width = textWidth(text, 11, 600) + 8;
  const y = Math.max(figure.top, scene.profiles.ruler.y(cluster.birth)) + 6;
  const room = scene.width(scene.rows(figure)[scene.sample(y + BADGE_HEIGHT)]);
  if (width + 4 > room || y + BADGE_HEIGHT > figure.bottom - TOGGLE_RADIUS) return [];
  const paper = svg("rect", {
    x: figure.centre - width / 2,
    y,
    width,
    height: BADGE_HEIGHT,
    rx: 5,
  });
  const words = svg("text", { x: figure.centre, y: y + 12 }, text);
  return [svg("g", { class: "dc-badge dc-strong" }, paper, words)];
}

/** The pixel at which a tip's label begins. */
function under({ foot, branch }: Figure): number {
  return foot + (branch.children.length ? 2 * TOGGLE_RADIUS : 2);
}

/** A tip's size, which stays inside its column and so never meets another's. */
export function drawLabel(explorer: Explorer, scene: Scene, figure: Figure): SVGElement {
  const { branch, centre } = figure;
  const cluster = clusterOn(explorer.state.clustering, branch);
  const rows = cluster?.own ?? branch.size;
  const fits = (text: string) => textWidth(text, 11, 600) <= scene.column - 5;
  const y = under(figure);
  return svg(
    "g",
    { class: `dc-label ${cluster ? "dc-strong" : ""}`, "data-focus": (cluster ?? branch).id },
    svg("rect", {
      class: "dc-hit",
      x: centre - scene.column / 2,
      y,
      width: scene.column,
      height: 18,
    }),
    svg("text", { x: centre, y: y + 12 }, fits(count(rows)) ? count(rows) : shortCount(rows)),
  );
}

/** Each figure's name, or that of the one cluster in it: under a tip, or else on the figure. */
export function drawNames(explorer: Explorer, scene: Scene, figures: Figure[], frame: Box) {
  const obstacles = figures.map((figure) => {
    const { centre, foot, isTip } = figure;
    if (isTip) return { x: centre - 18, y: foot, width: 36, height: under(figure) - foot + 13 };
    return { x: centre - 7, y: foot - 7, width: 14, height: 14 };
  });
  const parts = explorer.state.clustering.parts.filter(({ name }) => name !== null);
  const named = figures.flatMap((figure) => {
    const own = explorer.targetOn(figure).cluster;
    const cluster = own?.name ? own : figure.isTip && !own && foremost(parts, figure.branch);
    return cluster ? { figure, cluster } : [];
  });
  const bySize = sort(named, ({ cluster }) => -cluster.own);
  const wishes = Array.from(group(bySize, ({ cluster }) => cluster.label).values(), ([first]) => {
    const { figure, cluster } = first;
    const step = TAG_HEIGHT + 1;
    const top = Math.max(figure.top, scene.profiles.ruler.y(cluster.birth));
    const below = range(under(figure) + 24, frame.height, step / 2);
    const along = range(figure.foot - step, top - step, -step / 2);
    const spots = (figure.isTip ? [...below, ...along] : [...along, ...below]).map((y) => [
      figure.centre,
      y,
    ]);
    return {
      id: cluster.id,
      text: nameOf(cluster),
      colour: explorer.colour(cluster),
      spots,
      from: [figure.centre, under(figure) + 15],
    };
  });
  return drawTags(wishes, frame, obstacles);
}

/** The largest of the nodes in a branch, if its cluster has nearly all their rows and is no speck. */
function foremost(parts: Cluster[], branch: Branch): Cluster | undefined {
  const inside = parts.filter((it) => holds(branch, it.branch));
  const first = greatest(inside, ({ own }) => own);
  const rows = sum(inside, ({ own, label }) => (label === first?.label ? own : 0));
  const isForemost = rows >= NEARLY_ALL * sum(inside, ({ own }) => own);
  return isForemost && rows >= A_GOOD_PART * branch.size ? first : undefined;
}
