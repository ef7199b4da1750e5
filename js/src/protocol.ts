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

/** A flaw of the distance, with the words for a button that mends it, and for doing so in code. */
export interface Hint {
  fault: string;
  action: string;
  cure: string;
}

/** What changes only with the tree. */
export interface About {
  /** A hash of it. Each edit and question says which tree it is for. */
  tree: number;
  /** The clusters that this is a closer look at, the outermost first. */
  within: string[];
  canRebuild: boolean;
  /** Whether the used columns tell a reader nothing, as those of an embedding do. */
  isNameless: boolean;
  rows: number;
  /** What the tree's rows are. */
  noun: "row" | "cell";
  /** The total, if rows have weights. Sizes and counts then go by weight, and spans by rows. */
  weight: number | null;
  facts: string[];
  hints: Hint[];
  palette: string[];
  axes: Axis[];
  methods: Method[];
  /** The least that the minimum size may be. */
  leastSize: number;
  /** The titles of what the scatter can show. */
  coordinates: string[];
  /** Those that it opens with, and the two of the map if it can have one. */
  usual: number[];
  map: number[];
  /** Whether there are so many columns that the map gets a button. */
  isWide: boolean;
  /** The titles of what the points can be coloured by. The first is their cluster. */
  tints: string[];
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
  /** A node of the cluster that a lasso or a grouping has just made. */
  made: number | null;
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
  /** A date is in mean years. */
  kind: "real" | "whole" | "date" | "map";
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

/** The points' colours, where those are not their clusters'. */
export interface Tint {
  index: number;
  /** For each point, its place in the palette plus one, or 0 for none. */
  shades: Numbers;
  palette: string[];
  /** The words for each colour, or for the two ends of a ramp. */
  key: string[];
  isRamp: boolean;
}

/** The titles of the jobs in the background, and the number and error of the last that failed. */
export interface Jobs {
  running: string[];
  failure: [number, string];
}

export interface Progress {
  title: string;
  stage: string;
  share: number;
}

/** The options of a tree. */
export interface Form {
  metric: string;
  minPoints: number;
  used: Scaled[];
}

/** A used column, by its position. Only the ways "per" and "asinh" have an amount. */
export interface Scaled {
  at: number;
  way: string;
  amount: string;
}

export interface Column {
  at: number;
  title: string;
  kind: "number" | "time" | "category" | "vector";
}

/** The form as it stands, and what may be chosen in it. */
export interface Distance {
  form: Form;
  metrics: string[];
  /** The positions of latitude and longitude, if the table has them. */
  place: number[];
  columns: Column[];
}

export interface Traits {
  _about: About;
  _branches: Branches;
  _selection: Selection;
  _scatter: Scatter;
  _tint: Tint | null;
  _jobs: Jobs;
  _code: Code;
  _saving: Saving;
  _receipts: Receipts;
}

export type Edit =
  | { kind: "select"; nodes: number[] }
  | { kind: "release" | "keep" | "group"; nodes: number[] }
  | { kind: "split" | "closer"; node: number }
  | { kind: "lasso"; x: number; y: number; corners: number[][] }
  | { kind: "suggest" }
  | { kind: "back" }
  | { kind: "rebuild"; form: Form }
  | { kind: "hint" | "tint"; index: number }
  | { kind: "cancel"; title: string }
  | { kind: "clear" }
  | { kind: "restore"; step: string }
  | { kind: "cut"; height: number | null }
  | { kind: "method"; name: string; k: number }
  | { kind: "resize"; size: number }
  | { kind: "fill"; on: boolean }
  | { kind: "rename"; node: number; name: string }
  /** Of the cluster that the edit before it makes. */
  | { kind: "name"; name: string }
  | { kind: "undo" }
  | { kind: "redo" }
  | { kind: "plot"; x: number; y: number }
  | { kind: "settle"; overwrite: boolean };

export type Numbered = Edit & { number: number; tree: number };

/** Whether an edit is a step for undo as soon as Python has it. */
export function isStep({ kind }: Edit): boolean {
  return !["plot", "tint", "settle", "cancel", "rebuild", "hint", "closer"].includes(kind);
}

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
  /** The number of columns that are left out of `values`. */
  more: number;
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
  /** The category or the words that mark the cluster most, or the ends of a numeric column. */
  bins: string[];
  kind: "numeric" | "rate" | "categorical" | "text";
  typicalInside: string;
  typicalOutside: string;
}

/** A cluster's typical rows. */
export interface Examples {
  labels: string[];
  columns: { title: string; isText: boolean; cells: string[] }[];
}

/** Each question that a page may ask, with its arguments and its answer. */
export interface Questions {
  ping: [Nothing, null];
  code: [Nothing, Code];
  earlier: [Nothing, Earlier[]];
  /** The answer tells whether the edits are safe now. */
  rescue: [Unconfirmed, boolean];
  row: [{ slot: number; isWhole?: true }, Row];
  find: [{ text: string; at: number }, Row];
  explain: [{ node: number; against: string }, Contrast[]];
  examples: [{ node: number }, Examples];
  /** A name for each cluster that has none, by its id. */
  names: [Nothing, [number, string][]];
  distance: [Nothing, Distance];
  shares: [{ form: Form }, number[]];
  /** Python waits a moment for the jobs before it answers, and finishes those that are done. */
  progress: [{ isTyping: boolean }, Progress[]];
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
