/** Numbers as text. */
import type { About } from "./protocol";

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
  if (size < 1e-3 || size >= 1e6) {
    return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
  }
  return precise.format(Number(value.toPrecision(digits)));
}

/** Ten to a power that may be beyond the range of a float. */
export function powerOfTen(power: number): string {
  if (Math.abs(power) < 300) return measure(10 ** power);
  const exponent = Math.floor(power + 1e-9);
  return `${measure(10 ** (power - exponent))}e${exponent}`;
}

/** The number with the fewest digits that is within `tolerance` of `value`. */
export function simplest(value: number, tolerance: number): number {
  for (let digits = 1; digits < 17; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.abs(rounded - value) <= tolerance) return rounded;
  }
  return value;
}
