/** The branches as the pointer and a screen reader meet them: hit areas with ARIA roles. */
import { select } from "d3-selection";
import { nameOf, overlaps } from "../clustering";
import { html } from "../dom";
import type { Explorer, Target } from "../explorer";
import { amount, percent, plural, total } from "../format";
import { type Figure, HIT_HEIGHT, type Scene } from "../scene";
import { TOGGLE_RADIUS } from "./shapes";

export function drawItems(
  parent: SVGGElement,
  explorer: Explorer,
  scene: Scene,
  figures: Figure[],
  focused: Figure | undefined,
): void {
  const hadFocus = parent.matches(":focus-within");
  const width = scene.hitWidth;
  const lowest = ({ foot, isTip }: Figure) => (isTip ? foot : foot - TOGGLE_RADIUS);
  const height = (figure: Figure) => Math.max(HIT_HEIGHT, lowest(figure) - figure.top);
  const siblings = ({ branch, depth }: Figure) => (depth && branch.parent?.children) || [branch];
  const items = select(parent)
    .selectAll<SVGRectElement, Figure>("rect")
    .data(figures, ({ branch }) => branch.id)
    .join("rect")
    .attr("class", "dc-hit")
    .attr("role", "treeitem")
    .attr("data-node", ({ branch }) => branch.id)
    .attr("x", ({ centre }) => centre - width / 2)
    .attr("y", (figure) => lowest(figure) - height(figure))
    .attr("width", width)
    .attr("height", height)
    .attr("tabindex", (figure) => (figure === focused ? 0 : -1))
    .attr("aria-level", ({ depth }) => depth + 1)
    .attr("aria-setsize", (figure) => siblings(figure).length)
    .attr("aria-posinset", (figure) => siblings(figure).indexOf(figure.branch) + 1)
    .attr("aria-selected", (figure) => explorer.targetOn(figure).cluster !== undefined)
    .attr("aria-expanded", ({ branch, isTip }) => (branch.children.length ? !isTip : null))
    .attr("aria-label", (figure) => {
      const lines = describe(explorer, scene, explorer.targetOn(figure));
      return lines.map((line) => line.textContent).join(", ");
    })
    .on("focus", (_, figure) => {
      if (figure !== focused || explorer.state.isStray)
        explorer.set({ focus: explorer.targetOn(figure).id });
    });
  if (hadFocus)
    items
      .filter((figure) => figure === focused)
      .node()
      ?.focus({ preventScroll: true });
}

/** A few lines about a cluster or a branch. */
export function describe(
  explorer: Explorer,
  scene: Scene,
  { cluster, branch }: Target,
): HTMLElement[] {
  const { about, axis, clustering } = explorer.state;
  const { read } = scene.profiles.ruler;
  const rows = cluster?.own ?? branch.size;
  const life = cluster?.small
    ? `from ${read(cluster.birth)}`
    : `${read((cluster ?? branch).birth)} to ${read(branch.death)}`;
  const lines = [
    `${amount(rows, about)} (${percent(rows / total(about))})`,
    `${about.axes[axis].name} ${life}`,
  ];
  const others = cluster ? [] : clustering.parts.filter((other) => overlaps(other, branch));
  const owner = others.find((other) => other.branch.index < branch.index);
  if (owner) lines.push(`part of ${nameOf(owner)}`);
  else if (others.length)
    lines.push(`holds ${plural(new Set(others.map(({ label }) => label)).size, "cluster")}`);
  if (cluster && cluster.count > rows)
    lines.push(`part of a group of ${amount(cluster.count, about)}`);
  return [
    html("strong", {}, cluster ? nameOf(cluster) : "Branch"),
    ...lines.map((line) => html("div", { class: "dc-muted" }, line)),
  ];
}
