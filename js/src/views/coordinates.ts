/** The two coordinates of the scatter: their ticks, their gaps and the menus that choose them. */

import { max } from "d3-array";
import type { axisLeft } from "d3-axis";
import { type ScaleLinear, scaleLinear } from "d3-scale";
import { nameOf } from "../clustering";
import { html, textWidth } from "../dom";
import type { Explorer, State } from "../explorer";
import { count, listing, plural, tickTexts } from "../format";
import type { Points, Span } from "../points";
import type { Coordinate } from "../protocol";

export interface Ticks {
  units: ScaleLinear<number, number>;
  values: number[];
  texts: string[];
  /** Of the longest text, in pixels. */
  width: number;
}

/** Ticks in a coordinate's own units, for a scale that runs from its 0 to its 1. */
export function ticksOf(
  scale: ScaleLinear<number, number>,
  { low, high }: Coordinate,
  pixels: Span,
  spacing: number,
): Ticks {
  const units = scaleLinear(
    pixels.map((pixel) => low + scale.invert(pixel) * (high - low)),
    pixels,
  );
  const values = units.ticks(Math.max(2, Math.max(...pixels) / spacing));
  // Four digits go with no comma, as they may be years.
  const isShort = values.every((tick) => Math.abs(tick) < 10_000);
  const texts = tickTexts(values).map((text) => (isShort ? text.replace(",", "") : text));
  return { units, values, texts, width: max(texts, (text) => textWidth(text, 11)) ?? 0 };
}

export function ticked(side: typeof axisLeft, { units, values, texts }: Ticks) {
  return side<number>(units)
    .tickValues(values)
    .tickFormat((_, at) => texts[at])
    .tickSize(3)
    .tickSizeOuter(0);
}

/** What the scatter leaves out. */
export function footnote(points: Points, { about, clustering }: State): string {
  const { slots, x, y } = points.scatter;
  const notes = slots.length
    ? [`A sample of ${count(slots.length)} rows, with more from small clusters.`]
    : [];
  if (points.missing.length) {
    const lacking = [x, y].filter(({ values }) =>
      points.missing.some((at) => Number.isNaN(values[at])),
    );
    const columns = [...new Set(lacking.map(({ index }) => `“${about.coordinates[index]}”`))];
    const hidden = points.hidden(clustering).map(nameOf);
    const whole = hidden.length ? `, among them all of ${listing(hidden, 3)}` : "";
    const rows = plural(points.missing.length, "row");
    notes.push(`Not drawn for lack of ${columns.join(" or ")}: ${rows}${whole}.`);
  }
  return notes.join(" ");
}

export function chooser(explorer: Explorer, side: "x" | "y"): HTMLElement {
  const options = explorer.state.about.coordinates.map((title, value) =>
    html("option", { value }, title),
  );
  const menu = html("select", { "aria-label": `${side} axis` }, ...options);
  menu.addEventListener("change", () =>
    explorer.kernel.edit({ kind: "plot", side, index: Number(menu.value) }),
  );
  explorer.watch(["scatter", "status", "pending"], ({ scatter, pending }) => {
    const wishes = pending.filter((edit) => edit.kind === "plot").filter((it) => it.side === side);
    menu.value = String((wishes.at(-1) ?? scatter[side]).index);
    menu.disabled = !explorer.canEdit;
  });
  return html("label", { class: "dc-menu" }, html("span", {}, `${side}:`), menu);
}
