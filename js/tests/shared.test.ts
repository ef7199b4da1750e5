/** What exists in both languages. `tests/test_widget_drawing.py` reads the same fixture. */
import { expect, test } from "vitest";
import { assignColours } from "../src/colours";
import { place, unfold } from "../src/layout";
import { decode, type Numbers } from "../src/protocol";
import { outline } from "../src/tree";
import { tree } from "./example";
import fixture from "./fixtures/tree.json";

const { branches } = tree;

test.each(fixture.outlines)("the outline of branch $branch", ({ branch, heights, rows }) => {
  expect(outline(tree, branches[branch], heights)).toEqual(rows);
});

test.each(fixture.layouts)("revealing $wanted in $columns columns", (example) => {
  const wanted = example.wanted.map((index) => branches[index]);
  const placed = place(branches[0], unfold(tree, branches[0], wanted, example.columns));
  expect(placed.map(({ branch }) => branch.index)).toEqual(example.branch);
  expect(placed.map(({ trunk }) => trunk.at(-1)?.index)).toEqual(example.last);
  expect(placed.map(({ x }) => x)).toEqual(example.x);
});

test.each(fixture.packed)(
  "$dtype from base64 or from part of a buffer",
  ({ dtype, data, values }) => {
    const padded = Uint8Array.from(`..${atob(data)}.`, (character) => character.charCodeAt(0));
    for (const form of [data, new DataView(padded.buffer, 2, padded.length - 3)]) {
      const { array } = decode<{ array: Numbers }>({ array: { dtype, data: form } });
      expect([...array]).toEqual(values.map(Number));
    }
  },
);

test.each(fixture.colours)("the colours after $previous", ({ start, previous, colours }) => {
  expect(assignColours(start, new Map(previous as [number, number][]), 16)).toEqual(colours);
});
