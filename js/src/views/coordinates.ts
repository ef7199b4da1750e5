/** The two coordinates of the scatter: their ticks, their values and their gaps. */
import { max } from "d3-array";
import type { axisLeft } from "d3-axis";
import { type ScaleLinear, scaleLinear, scaleUtc } from "d3-scale";
import { nameOf } from "../clustering";
import { textWidth } from "../dom";
import type { State } from "../explorer";
import { count, exactly, listing, plural, simplest, tickTexts } from "../format";
import type { Points, Span } from "../points";
import type { About, Coordinate } from "../protocol";

const YEAR_MS = 365.2425 * 86_400_000;

type Units = ScaleLinear<number, number>;

export interface Ticks {
  units: Units;
  values: number[];
  texts: string[];
  /** Of the longest text, in pixels. */
  width: number;
}

/** Ticks in a coordinate's own units, for a scale that runs from its 0 to its 1. */
export function ticksOf(
  scale: Units,
  { low, high, kind }: Coordinate,
  pixels: Span,
  spacing: number,
): Ticks {
  const units = scaleLinear(
    pixels.map((pixel) => low + scale.invert(pixel) * (high - low)),
    pixels,
  );
  const room = Math.max(2, Math.max(...pixels) / spacing);
  const [values, texts] = kind === "date" ? dateTicks(units, room) : numberTicks(units, room, kind);
  return { units, values, texts, width: max(texts, (text) => textWidth(text, 11)) ?? 0 };
}

/** The map has none, as only nearness means anything on it. */
function numberTicks(units: Units, room: number, kind: string): [number[], string[]] {
  const every = kind === "map" ? [] : units.ticks(room);
  const values = kind === "whole" ? every.filter(Number.isInteger) : every;
  // Four digits go with no comma, as they may be years.
  const isShort = values.every((tick) => Math.abs(tick) < 10_000);
  return [values, tickTexts(values).map((text) => (isShort ? text.replace(",", "") : text))];
}

function dateTicks(units: Units, room: number): [number[], string[]] {
  const dates = scaleUtc(units.domain().map(dateOf), [0, 1]).ticks(room);
  const stamps = dates.map((date) => date.toISOString().replace("T", " "));
  // A stamp ends before the first field from which on every tick is at its start.
  const start = "0000-01-01 00:00:00.000Z";
  const isRound = (end: number) => stamps.every((it) => it.slice(end) === start.slice(end));
  const end = [4, 7, 10, 16, 19].find(isRound) ?? 23;
  const texts = stamps.map((it) => it.slice(end > 16 ? 11 : end > 10 ? 5 : 0, end));
  return [dates.map((date) => 1970 + date.getTime() / YEAR_MS), texts];
}

function dateOf(year: number): Date {
  return new Date(Math.round((year - 1970) * YEAR_MS));
}

/** A date's title ends in its unit, which only a still picture needs. */
export function titleOf({ coordinates }: About, { index, kind }: Coordinate): string {
  return kind === "date" ? coordinates[index].replace(/, year$/, "") : coordinates[index];
}

/** A point's value, as closely as the page knows it. */
export function valueText({ low, high, values, kind }: Coordinate, point: number): string {
  const value = low + values[point] * (high - low);
  if (kind !== "date") return exactly(simplest(value, 1e-5 * (high - low)));
  return dateOf(value + 1e-7 * (high - low))
    .toISOString()
    .slice(0, 10);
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
  if (x.kind === "map" || y.kind === "map") {
    const drawn = x.values.length - points.missing.length;
    const sample = drawn < about.rows ? ` of ${plural(drawn, about.noun)}` : "";
    return `A t-SNE map${sample}. Its gaps and areas mean little.`;
  }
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
