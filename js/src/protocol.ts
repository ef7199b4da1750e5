/** The wire format. `dctree/_widget/protocol.py` is its other half. */
import { unzlibSync } from "fflate";

/**
 * An array, compressed by zlib: the lowest byte of every value, then the next, and so on. It comes
 * as bytes from a kernel, and as base64 in an exported page.
 */
export interface Packed {
  dtype: keyof typeof ARRAYS;
  data: DataView | string;
}

const ARRAYS = {
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  i4: Int32Array,
  f4: Float32Array,
  f8: Float64Array,
};

export type Numbers = InstanceType<(typeof ARRAYS)[keyof typeof ARRAYS]>;

/** One way to read the tree's heights: `values[i]` is the reading at `heights[i]`. */
export interface Axis {
  name: string;
  title: string;
  heights: number[];
  values: number[];
  /** Whether to interpolate in the logarithm of the height. */
  logHeights: boolean;
  /** Whether `values` are powers of ten, which lets a density exceed the range of a float. */
  logValues: boolean;
  /** Whether readings between the entries are only close. */
  isRough: boolean;
}

export interface Method {
  name: string;
  title: string;
  takesK: boolean;
}

/** What never changes. */
export interface About {
  rows: number;
  /** The total, if rows have weights. Sizes and counts then go by weight, and spans by rows. */
  weight: number | null;
  facts: string[];
  hints: string[];
  palette: string[];
  axes: Axis[];
  methods: Method[];
  /** The least that the minimum size may be. */
  leastSize: number;
  /** The titles of what the scatter can show. */
  coordinates: string[];
}

/** The condensed tree, in preorder. */
export interface Branches {
  /** Heights below this one, such as the zero of repeated rows, are drawn at it. */
  bottom: number;
  rootBirth: number;
  id: Numbers;
  parent: Numbers;
  start: Numbers;
  /** Branch `b` tapers through the samples from `taper[b]` up to `taper[b + 1]`. */
  taper: Numbers;
  heights: Numbers;
  sizes: Numbers;
  /** Empty where they equal the sizes. */
  spans: Numbers;
}

/** The clustering as Python has it: each cluster's largest node by label, then the other nodes. */
export interface Selection {
  id: Numbers;
  start: Numbers;
  span: Numbers;
  size: Numbers;
  count: Numbers;
  /** The label of each of those other nodes. */
  owners: number[];
  birth: Numbers;
  branch: Numbers;
  small: Numbers;
  /** By label, as the names are. */
  colour: Numbers;
  names: Record<number, string>;
  /** For each point of the scatter, its label plus one. Empty when the nodes tell it all. */
  joined: Numbers;
  /** "hand", "cut", "code" or the name of a method. */
  origin: string;
  cut: number | null;
  /** The cut's true value on each axis. */
  readings: number[];
  filled: boolean;
  minSize: number;
  note: string;
  /** On the names that the last edit moved or dropped. */
  remark: string;
  /** The numbers of this state, and of those that undo and redo lead to, the nearest last. */
  step: number;
  past: number[];
  future: number[];
}

/** Python to paste, in terms of the notebook's own variables. */
export interface Code {
  restore: string;
  keep: string;
  /** Expressions for the two. */
  tree: string;
  widget: string;
}

/** Where the work is saved. */
export interface Saving {
  /** Of the tree. With the journal off there is none, and the page stores nothing either. */
  fingerprint: string | null;
  /** The present state, in a form that only Python reads. */
  step: string | null;
  /** A hash of the labels and names. */
  outcome: string;
  /** Whether anything has been edited on a page. */
  isBegun: boolean;
  file: string | null;
  journalFault: string;
  fileFault: string;
  /** Whether something else has written the file. */
  isContested: boolean;
}

/** An entry of the journal. */
export interface Earlier {
  /** In seconds since 1970. */
  time: number;
  names: string[];
  clusters: number;
  outcome: string;
  step: string;
  /** Whether it is worth offering unasked. */
  isNews: boolean;
}

/** For each page, the number of its last edit that Python has handled, and what went wrong. */
export type Receipts = Record<string, { number: number; errors: Failure[] }>;
type Failure = { number: number; text: string };

export interface Coordinate {
  index: number;
  low: number;
  high: number;
  /** From 0 at `low` to 1 at `high`; NaN where the value is missing. */
  values: Numbers;
}

export interface Scatter {
  /** The slot of each point. Empty when every row is drawn. */
  slots: Numbers;
  /** The width over the height that shows distances truly, where that is to be done. */
  aspect: number | null;
  x: Coordinate;
  y: Coordinate;
}

export interface Traits {
  _about: About;
  _branches: Branches;
  _selection: Selection;
  _scatter: Scatter;
  _code: Code;
  _saving: Saving;
  _receipts: Receipts;
}

export type Edit =
  | { kind: "select"; nodes: number[] }
  | { kind: "deselect"; node: number }
  | { kind: "clear" }
  | { kind: "restore"; step: string }
  | { kind: "cut"; height: number }
  | { kind: "method"; name: string; k: number }
  | { kind: "resize"; size: number }
  | { kind: "fill"; on: boolean }
  | { kind: "rename"; node: number; name: string }
  | { kind: "undo" }
  | { kind: "redo" }
  | { kind: "plot"; side: "x" | "y"; index: number }
  | { kind: "settle"; overwrite: boolean };

export type Numbered = Edit & { number: number };

/** A page's edits that Python has not confirmed, and the state that they start from. */
export interface Unconfirmed {
  page: string;
  step: string;
  /** The states that their undos and redos may reach, the nearest last; null for one never seen. */
  past: (string | null)[];
  future: (string | null)[];
  edits: Numbered[];
}

export interface Row {
  slot: number;
  label: string;
  cluster: number;
  values: [column: string, value: string][];
  x: number | null;
  y: number | null;
  /** For a row that was searched for: its place among the matches, from 1, and their number. */
  match?: [number, number];
}

/** How one column sets a cluster apart: the shares of its rows, and of the others, by bin. */
export interface Contrast {
  column: string;
  inside: number[];
  outside: number[];
  /** The category that marks the cluster most, or the two ends of a numeric column. */
  bins: string[];
  categorical: boolean;
  typicalInside: string;
  typicalOutside: string;
}

/** Each question that a page may ask, with its arguments and its answer. */
export interface Questions {
  ping: [Nothing, null];
  code: [Nothing, Code];
  earlier: [Nothing, Earlier[]];
  /** The answer tells whether the edits are safe now. */
  rescue: [Unconfirmed, boolean];
  row: [{ slot: number }, Row];
  find: [{ text: string; at: number }, Row];
  explain: [{ node: number; against: string }, Contrast[]];
  html: [{ look: unknown }, string];
}

type Nothing = Record<string, never>;

function isPacked(value: object): value is Packed {
  return "dtype" in value && "data" in value;
}

function unpack({ dtype, data }: Packed): Numbers {
  const planes = unzlibSync(
    typeof data === "string"
      ? Uint8Array.from(atob(data), (character) => character.charCodeAt(0))
      : new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
  );
  const width = ARRAYS[dtype].BYTES_PER_ELEMENT;
  const bytes = new Uint8Array(planes.length);
  for (let plane = 0, from = 0; plane < width; plane++)
    for (let to = plane; to < bytes.length; to += width) bytes[to] = planes[from++];
  return new ARRAYS[dtype](bytes.buffer);
}

/** Replace every packed array in a trait by a typed array. */
export function decode<T>(value: unknown): T {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value as T;
  if (isPacked(value)) return unpack(value) as T;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item)])) as T;
}
