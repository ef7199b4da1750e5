/** The vertical axis: heights to pixels and back, and its ticks. */
import { pairs, range, ticks } from "d3-array";
import { scaleLinear, scaleLog } from "d3-scale";
import { measure, powerOfTen, tickTexts } from "./format";
import type { Axis } from "./protocol";

export interface Ruler {
  y(height: number): number;
  height(y: number): number;
  /** Whether a height is above the picture (-1), in it (0) or below it (1). */
  side(height: number): number;
  /** A height as the axis reads it, given its true reading where that is known. */
  read(height: number, known?: number): string;
  ticks: { y: number; text: string }[];
  /** The pixels at which the scale changes. */
  knees: number[];
  top: number;
  bottom: number;
}

const TICK_SPACING = 48;
const LINE_HEIGHT = 16;
/** The shares of the picture that a squeezed stretch gets, and from which the lower is squeezed. */
const SQUEEZED = 0.2;
const MOST_BELOW = 0.6;

/**
 * A ruler that puts the height `high` at the pixel `top`, and `low` and below at `bottom`. The
 * heights above `upper` and below `lower`, where little happens, are squeezed if they would take
 * more than their share of the picture.
 */
export function makeRuler(axis: Axis, heights: number[], [top, bottom]: number[]): Ruler {
  const [high, upper, lower, low] = heights;
  const value = (axis.logHeights ? scaleLog() : scaleLinear())
    .domain(axis.heights)
    .range(axis.values);
  const between = (stops: number[][]) =>
    scaleLinear(
      stops.map(([height]) => value(height)),
      stops.map(([, y]) => y),
    );
  const length = bottom - top;
  const stops = [
    [high, top],
    [low, bottom],
  ];
  const end = between(stops)(value(lower));
  if (lower < upper && end > top && bottom - end > MOST_BELOW * length)
    stops.splice(1, 0, [lower, bottom - SQUEEZED * length]);
  const [start, limit] = [between(stops)(value(upper)), top + SQUEEZED * length];
  if (upper > low && start > limit + TICK_SPACING && start < stops[1][1])
    stops.splice(1, 0, [upper, limit]);
  const pixel = between(stops);
  const format = axis.logValues ? powerOfTen : measure;

  function ticksBetween(from: number, to: number) {
    const [least, most] = [pixel.invert(from), pixel.invert(to)].sort((a, b) => a - b);
    const room = Math.max(2, (to - from) / TICK_SPACING);
    if (!(least < most)) return [];
    const found = axis.logValues ? logTicks(least, most, room) : ticks(least, most, room);
    const clear: Ruler["ticks"] = [];
    const isHuge = axis.logValues && found.some((power) => Math.abs(power) >= 300);
    const texts = isHuge
      ? found.map(format)
      : tickTexts(found.map((tick) => (axis.logValues ? 10 ** tick : tick)));
    found.map(pixel).forEach((y, at) => {
      if (clear.every((other) => Math.abs(other.y - y) >= LINE_HEIGHT))
        clear.push({ y, text: texts[at] });
    });
    return clear;
  }

  return {
    y: (height) => pixel(value(Math.max(low, Math.min(high, height)))),
    height: (y) => value.invert(pixel.invert(y)),
    side(height) {
      // A cut is rounded, which may take it up to half a pixel past an end.
      const isAt = (end: number) => Math.abs(pixel(value(height)) - end) <= 1;
      if (height > high) return isAt(top) ? 0 : -1;
      return height < low && !isAt(bottom) ? 1 : 0;
    },
    read(height, known) {
      // The slope that a table gives its flat stretches is no part of the reading.
      const reading =
        Math.abs(value(height)) < 1e-8 * Math.abs(value(high) - value(low)) ? 0 : value(height);
      if (height > 0 || !axis.logHeights)
        return known === undefined ? (axis.isRough ? "≈" : "") + format(reading) : format(known);
      return value(high) > value(low) ? "0" : "∞";
    },
    // Each break's mark has the pixels above it to itself.
    ticks: pairs(stops).flatMap(([[, from], [, to]]) =>
      ticksBetween(from, to < bottom ? to - 32 : to),
    ),
    knees: stops.slice(1, -1).map(([, y]) => y),
    top,
    bottom,
  };
}

/** About `room` round numbers between two powers of ten, as powers of ten. */
function logTicks(least: number, most: number, room: number): number[] {
  const decades = most - least;
  if (decades > room) return ticks(least, most, room).filter(Number.isInteger);
  const shift = Math.floor(least);
  if (decades < 0.9) {
    const round = ticks(10 ** (least - shift), 10 ** (most - shift), room * 0.7);
    return round.map((tick) => Math.log10(tick) + shift);
  }
  const steps = decades * 2.5 <= room ? [1, 2, 5] : decades * 1.6 <= room ? [1, 3] : [1];
  return range(shift, Math.floor(most) + 1)
    .flatMap((power) => steps.map((step) => power + Math.log10(step)))
    .filter((tick) => least <= tick && tick <= most);
}
