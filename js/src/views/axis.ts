/** The tree's axis and grid. */
import { svg } from "../dom";
import type { Explorer } from "../explorer";
import type { Ruler } from "../ruler";
import { MARGIN } from "../scene";

/** How near to the cut its handle would cover a label. */
const HANDLE_REACH = 17;

export function drawAxis(
  explorer: Explorer,
  { ticks, knees }: Ruler,
  width: number,
  cutAt: number,
): SVGElement[] {
  const { about, axis } = explorer.state;
  const isClear = (y: number) => Math.abs(y - cutAt) > HANDLE_REACH;
  const parts = [
    svg("text", { class: "dc-title", x: 12, y: 20 }, about.axes[axis].title),
    ...ticks.map(({ y }) => svg("path", { d: `M${MARGIN.left},${y}H${width - MARGIN.right}` })),
    ...ticks
      .filter(({ y }) => isClear(y))
      .map(({ y, text }) => svg("text", { x: MARGIN.left - 6, y: y + 4 }, text)),
  ];
  for (const knee of knees.filter((y) => isClear(y - 16))) {
    parts.push(
      svg("path", { class: "dc-knee", d: `M${MARGIN.left - 18},${knee - 16}l12,-4m-12,8l12,-4` }),
    );
  }
  return parts;
}
