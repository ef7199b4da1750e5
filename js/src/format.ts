/** Numbers as text. */
import { max, min, pairs, range } from "d3-array";
import type { About } from "./protocol";

const MOST_DIGITS = 7;

// Making a formatter costs far more than using one, and a drag formats hundreds of numbers a frame.
const whole = new Intl.NumberFormat("en-US");
const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});
const precise = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 15 });

export function count(value: number): string {
  return Math.abs(value) < 100 ? measure(value) : whole.format(Math.round(value));
}

/** A count in at most five characters. */
export function shortCount(value: number): string {
  return value < 10_000 ? count(value) : compact.format(value);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** A size in words. */
export function amount(size: number, { weight }: About): string {
  return weight === null ? plural(size, "row") : `weight ${count(size)}`;
}

/** The size of the whole table. */
export function total({ rows, weight }: About): number {
  return weight ?? rows;
}

export function percent(share: number): string {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${Number((100 * share).toFixed(share < 0.1 || share > 0.99 ? 1 : 0))}%`;
}

export function measure(value: number, digits = 3): string {
  if (value === 0) return "0"; // and not "-0"
  const size = Math.abs(value);
  if (size < 1e-3 || size >= (digits > 3 ? 1e15 : 1e6)) {
    return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  }
  return precise.format(Number(value.toPrecision(digits)));
}

/** The fewest digits that give a number to within a tolerance. */
function digitsFor(value: number, tolerance: number): number {
  const isClose = (digits: number) =>
    Math.abs(Number(value.toPrecision(digits)) - value) <= tolerance;
  return range(1, 17).find(isClose) ?? 17;
}

/** A number with all its digits or, if they are too many to show, marked as rounded. */
export function exactly(value: number): string {
  const digits = digitsFor(value, 0);
  return digits <= MOST_DIGITS ? measure(value, Math.max(3, digits)) : `≈${measure(value, 4)}`;
}

/** The ticks of an axis, with as many digits as make each true. */
export function tickTexts(ticks: number[]): string[] {
  const step = min(pairs(ticks), ([a, b]) => Math.abs(b - a)) ?? Infinity;
  const digits = max(ticks, (tick) => digitsFor(tick, 1e-3 * Math.min(step, Math.abs(tick))));
  return ticks.map((tick) => measure(tick, Math.max(3, digits ?? 0)));
}

/** Ten to a power that may be beyond the range of a float. */
export function powerOfTen(power: number): string {
  if (Math.abs(power) < 300) return measure(10 ** power);
  const exponent = Math.floor(power + 1e-9);
  return `${measure(10 ** (power - exponent))}e${exponent}`;
}

/** The number with the fewest digits that is within `tolerance` of `value`. */
export function simplest(value: number, tolerance: number): number {
  return Number(value.toPrecision(digitsFor(value, tolerance)));
}

/** Some names in quotes, with a count of those that are too many. */
export function listing(names: string[], most: number): string {
  const quoted = names.slice(0, most).map((name) => `“${name}”`);
  return quoted.join(", ") + (names.length > most ? ` and ${count(names.length - most)} more` : "");
}
