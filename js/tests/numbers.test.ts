import { expect, test } from "vitest";
import { exactly, measure, powerOfTen, shortCount, simplest, tickTexts } from "../src/format";
import { makeRuler } from "../src/ruler";
import { eps } from "./example";

test("far outliers leave most of the ruler to the clusters", () => {
  const ruler = makeRuler(eps, [1e6, 10, 1, 1], [0, 400]);
  expect([1e6, 10, 1].map(ruler.y)).toEqual([0, ruler.knees[0], 400]);
  expect(ruler.knees[0]).toBeLessThan(100);
  expect(ruler.height(ruler.y(3000))).toBeCloseTo(3000);
});

test("one long peak leaves most of the ruler to the forks", () => {
  const ruler = makeRuler(eps, [1000, 1000, 500, 1], [0, 400]);
  expect([1000, 500, 1].map(ruler.y)).toEqual([0, 320, 400]);
  expect(ruler.knees).toEqual([320]);
  expect(ruler.height(ruler.y(30))).toBeCloseTo(30);
});

test("ticks are round numbers", () => {
  const texts = (high: number, low: number) =>
    makeRuler(eps, [high, high, low, low], [0, 400]).ticks.map(({ text }) => text);
  expect(texts(900, 15)).toEqual(["20", "50", "100", "200", "500"]);
  expect(texts(4.2, 1.9)).toEqual(["2", "2.5", "3", "3.5", "4"]);
});

test.each([300, 4200, 1e6])("the ticks of a squeezed stretch up to %d do not overlap", (high) => {
  const ys = makeRuler(eps, [high, 50, 2, 2], [0, 250]).ticks.map(({ y }) => y);
  ys.sort((a, b) => a - b);
  expect(Math.min(...ys.slice(1).map((y, i) => y - ys[i]))).toBeGreaterThan(12);
});

test("ticks are true however close they are", () => {
  expect(tickTexts([5412300, 5412350, 5412400])).toEqual(["5,412,300", "5,412,350", "5,412,400"]);
  expect(tickTexts([0, 0.1 + 0.2, 0.6])).toEqual(["0", "0.3", "0.6"]);
  const { ticks } = makeRuler(eps, [1.0405, 1.0405, 1.0365, 1.0365], [0, 300]);
  expect(ticks.map(({ text }) => text)).toEqual(["1.037", "1.038", "1.039", "1.04"]);
});

test("a cut's value is exact, or marked", () => {
  expect([1.037, 500, 1234567, 1 / 3].map(exactly)).toEqual([
    "1.037",
    "500",
    "1,234,567",
    "≈0.3333",
  ]);
});

test("a ruler tells a height that is out of view", () => {
  expect([500, 113, 20, 1, 0].map(makeRuler(eps, [113, 113, 5, 5], [0, 400]).side)).toEqual([
    -1, 0, 0, 1, 1,
  ]);
});

test("numbers are short", () => {
  expect([0, 1234.5, 0.00012, 2e6, 1e10].map((value) => measure(value))).toEqual([
    "0",
    "1,230",
    "1.2e-4",
    "2e6",
    "1e10",
  ]);
  expect([9999, 23412, 1e6].map(shortCount)).toEqual(["9,999", "23.4K", "1M"]);
  expect(powerOfTen(-552 + Math.log10(2))).toBe("2e-552");
  expect(simplest(123.456, 4)).toBe(120);
});
