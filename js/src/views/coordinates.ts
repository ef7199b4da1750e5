/** The two coordinates of the scatter: their ticks, and the menus that choose them. */
import type { axisLeft } from "d3-axis";
import { type ScaleLinear, scaleLinear } from "d3-scale";
import { html } from "../dom";
import type { Explorer } from "../explorer";
import { measure } from "../format";
import type { Span } from "../points";
import type { Coordinate } from "../protocol";

/** An axis in a coordinate's own units, for a scale that runs from its 0 to its 1. */
export function ticked(
  side: typeof axisLeft,
  scale: ScaleLinear<number, number>,
  { low, high }: Coordinate,
  pixels: Span,
  spacing: number,
) {
  const units = scaleLinear(
    pixels.map((pixel) => low + scale.invert(pixel) * (high - low)),
    pixels,
  );
  const ticks = units.ticks(Math.max(2, Math.max(...pixels) / spacing));
  const isDistinct = (digits: number) =>
    new Set(ticks.map((tick) => measure(tick, digits))).size === ticks.length;
  const digits = [4, 5, 6].find(isDistinct);
  // Ticks that differ only in far digits are given as steps from the first.
  const text = (tick: number, i: number) =>
    digits || !i ? measure(tick, digits ?? 3) : `+${measure(tick - ticks[0])}`;
  // Four digits go with no comma, as they may be years.
  const isShort = ticks.every((tick) => Math.abs(tick) < 10_000);
  const bare = (tick: number, i: number) => text(tick, i).replace(",", "");
  return side<number>(units)
    .tickValues(ticks)
    .tickFormat(isShort ? bare : text)
    .tickSize(3)
    .tickSizeOuter(0);
}

export function chooser(explorer: Explorer, side: "x" | "y"): HTMLElement {
  const options = explorer.state.about.coordinates.map((title, value) =>
    html("option", { value }, title),
  );
  const menu = html("select", { "aria-label": `${side} axis` }, ...options);
  menu.addEventListener("change", () => {
    const { x, y } = explorer.state.scatter;
    explorer.kernel
      .ask("scatter", { x: x.index, y: y.index, [side]: Number(menu.value) })
      .catch(explorer.fail);
  });
  explorer.watch(["scatter", "status", "error"], ({ scatter }) => {
    menu.value = String(scatter[side].index);
    menu.disabled = !explorer.canEdit;
  });
  return html("label", { class: "dc-menu" }, html("span", {}, `${side}:`), menu);
}
