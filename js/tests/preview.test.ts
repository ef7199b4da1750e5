import { expect, test } from "vitest";
import type { Clustering } from "../src/clustering";
import { place, unfold, unfoldAround, withShown } from "../src/layout";
import { foresee, preview } from "../src/preview";
import type { Edit } from "../src/protocol";
import { branchOfSlot } from "../src/tree";
import { about, tree } from "./example";

const nothing: Clustering = {
  clusters: [],
  parts: [],
  joined: null,
  isPreview: false,
  origin: "hand",
  cut: null,
  filled: false,
  minSize: 5,
  note: "",
  remark: "",
  made: null,
  readings: [],
  step: 0,
  canUndo: false,
  canRedo: false,
};
const after = (...edits: Edit[]) =>
  edits.reduce((so, edit) => preview(so, edit, tree, about), nothing);
const ids = ({ clusters }: Clustering) => clusters.map(({ id }) => id);
const select = (...nodes: number[]): Edit => ({ kind: "select", nodes });

test("selecting a branch releases its ancestors and descendants, and no others", () => {
  expect(ids(after(select(101, 106), select(103)))).toEqual([103, 106]);
  expect(ids(after(select(103, 105, 106), select(101)))).toEqual([101, 106]);
});

test("deselecting a branch releases all that it holds", () => {
  expect(ids(after(select(103, 105, 106), { kind: "release", nodes: [101] }))).toEqual([106]);
});

test("a cut takes the rows that remain in the branches it crosses", () => {
  const { clusters, cut } = after({ kind: "cut", height: 6 });
  expect(cut).toBe(6);
  expect(clusters.map(({ id, size }) => [id, size])).toEqual([
    [101, 55],
    [106, 10],
    [108, 8],
    [109, 6],
  ]);
});

test("a cluster keeps its name and colour when the others change", () => {
  const named = after(select(101, 106), { kind: "rename", node: 106, name: "mine" });
  const edited = preview(named, select(103, 104, 105), tree, about);
  expect(edited.clusters.find(({ id }) => id === 106)).toMatchObject({ name: "mine", colour: 1 });
  expect(new Set(edited.clusters.map(({ colour }) => colour)).size).toBe(4);
});

test("a merged cluster takes the name and colour of its named part", () => {
  const parts = after(select(103, 105), { kind: "rename", node: 105, name: "mine" });
  const [merged] = preview(parts, select(101), tree, about).clusters;
  expect(merged).toMatchObject({ id: 101, name: "mine", colour: parts.clusters[1].colour });
});

test("a name that Python will refuse is not previewed", () => {
  const rename = (node: number, name: string): Edit => ({ kind: "rename", node, name });
  const { clusters } = after(
    select(101, 106),
    rename(101, "a"),
    rename(106, "a"),
    rename(106, "Noise"),
  );
  expect(clusters.map(({ name }) => name)).toEqual(["a", null]);
});

test("the clusters that stay keep their fringe, and a released one loses it", () => {
  const before = { ...after(select(101, 106)), joined: Uint8Array.of(1, 2, 0, 2) };
  const { joined } = preview(before, { kind: "release", nodes: [101] }, tree, about);
  expect([...(joined ?? [])]).toEqual([0, 1, 0, 1]);
});

test("a group keeps one label, name and colour while its parts come and go", () => {
  const { parts, ...rest } = after(select(103, 106, 108));
  const [first, second, third] = parts;
  const clusters = [{ ...first, name: "both" }, second];
  const grouped = { ...rest, clusters, parts: [...clusters, { ...third, label: 0, name: "both" }] };
  const more = preview(grouped, select(109), tree, about);
  expect(ids(more)).toEqual([103, 106, 109]);
  expect(more.parts[3]).toMatchObject({ id: 108, label: 0, colour: more.clusters[0].colour });
  expect(more.clusters[0].count).toBe(first.size + third.size);
  const renamed = preview(more, { kind: "rename", node: 108, name: "pair" }, tree, about);
  expect(renamed.parts.map(({ name }) => name)).toEqual(["pair", null, null, "pair"]);
  const fewer = preview(renamed, { kind: "release", nodes: [103] }, tree, about);
  expect(fewer.clusters.find(({ id }) => id === 108)).toMatchObject({
    name: "pair",
    count: third.size,
  });
});

test("undo and redo are foreseen through pending edits and those that Python has confirmed", () => {
  const history = { past: [after(select(101))], now: after(select(106)), future: [] };
  const [undo, redo]: Edit[] = [{ kind: "undo" }, { kind: "redo" }];
  const plot: Edit = { kind: "plot", x: 1, y: 0 };
  const foreseen = (...edits: Edit[]) => foresee(history, edits, tree, about);
  expect(ids(foreseen(select(108), plot, undo))).toEqual([106]);
  expect(ids(foreseen(select(108), undo, undo, undo))).toEqual([101]);
  expect(ids(foreseen(select(108), undo, undo, redo, redo))).toEqual([106, 108]);
  expect(foreseen(undo)).toMatchObject({ canUndo: false, canRedo: true });
  expect(ids(foreseen(undo, select(108), redo))).toEqual([101, 108]);
});

test("a revealed branch gets a figure of its own, and its sibling one to fork from", () => {
  const [root] = tree.branches;
  const folds = withShown(unfold(tree, root, [], 2), [tree.branches[4]]);
  const placed = place(root, folds);
  expect(placed.map(({ branch }) => branch.index)).toEqual([0, 1, 3, 4, 6]);
  expect(placed.flatMap(({ twigs }) => twigs.map(({ index }) => index))).toEqual([7, 5]);
});

test("small clusters get columns before large branches that are not selected", () => {
  const [root] = tree.branches;
  const figures = (wanted: number[], columns: number) => {
    const branches = wanted.map((index) => tree.branches[index]);
    return place(root, unfoldAround(tree, root, branches, columns)).map(
      ({ branch }) => branch.index,
    );
  };
  expect(figures([4, 9], 4)).toEqual([0, 1, 3, 4, 7, 8, 9]);
  expect(figures([4, 9], 2)).toEqual([0, 1, 6]);
});

test("a row belongs to the lowest branch that is born with it", () => {
  expect([0, 36, 59, 94, 99].map((slot) => branchOfSlot(tree, slot).index)).toEqual([
    3, 2, 1, 7, 0,
  ]);
});
