import type { About, Axis } from "../src/protocol";
import { growTree } from "../src/tree";
import fixture from "./fixtures/tree.json";

const { parent, start, taper, heights, sizes } = fixture.branches;

/** The tree of the shared fixture. Branch `b` has the id `100 + b`. */
export const tree = growTree({
  bottom: 1,
  rootBirth: 20,
  id: Uint32Array.from(parent, (_, index) => 100 + index),
  parent: Int32Array.from(parent),
  start: Uint32Array.from(start),
  taper: Uint32Array.from(taper),
  heights: Float64Array.from(heights),
  sizes: Uint32Array.from(sizes),
  spans: new Uint32Array(),
});

export const eps: Axis = {
  name: "eps",
  title: "eps",
  heights: [1, 10],
  values: [0, 1],
  logHeights: true,
  logValues: true,
  isRough: false,
};

export const about: About = {
  tree: 0,
  within: [],
  canRebuild: true,
  noun: "row",
  isNameless: false,
  rows: 100,
  weight: null,
  facts: [],
  hints: [],
  palette: new Array(10).fill("#000000"),
  axes: [eps],
  methods: [],
  leastSize: 2,
  coordinates: [],
  usual: [0, 1],
  map: [],
  isWide: false,
  tints: [],
};
