/** The condensed tree as linked branches, and the rows that they hold at a height. */
import type { Branches, Numbers } from "./protocol";

export interface Branch {
  /** The position in preorder: the subtree is the branches from `index` up to `end`. */
  index: number;
  end: number;
  id: number;
  parent: Branch | null;
  children: Branch[];
  /** The branch is born with the rows in the slots from `start` up to `start + span`. */
  start: number;
  span: number;
  size: number;
  birth: number;
  death: number;
  /** The lowest height in the subtree. */
  lowest: number;
  /** The taper: `spans[i]` rows, which weigh `sizes[i]`, remain at `heights[i]`. */
  heights: Numbers;
  sizes: Numbers;
  spans: Numbers;
}

export interface Tree {
  branches: Branch[];
  byId: Map<number, Branch>;
  bottom: number;
}

export function growTree(wire: Branches): Tree {
  const branches: Branch[] = [];
  wire.id.forEach((id, index) => {
    const parent = branches[wire.parent[index]] ?? null;
    const own = (samples: Numbers) => samples.subarray(wire.taper[index], wire.taper[index + 1]);
    const [heights, sizes] = [own(wire.heights), own(wire.sizes)];
    const spans = wire.spans.length ? own(wire.spans) : sizes;
    const death = heights[heights.length - 1];
    const branch: Branch = {
      index,
      end: index + 1,
      id,
      parent,
      children: [],
      start: wire.start[index],
      span: spans[0],
      size: sizes[0],
      birth: parent?.death ?? wire.rootBirth,
      death,
      lowest: death,
      heights,
      sizes,
      spans,
    };
    parent?.children.push(branch);
    branches.push(branch);
  });
  for (const { parent, end, lowest } of branches.toReversed()) {
    if (!parent) continue;
    parent.end = Math.max(parent.end, end);
    parent.lowest = Math.min(parent.lowest, lowest);
  }
  const byId = new Map(branches.map((branch) => [branch.id, branch]));
  return { branches, byId, bottom: wire.bottom };
}

/** Whether `inner` is `outer` or one of its descendants. */
export function holds(outer: Branch, inner: Branch): boolean {
  return outer.index <= inner.index && inner.index < outer.end;
}

export function isAlive(branch: Branch, height: number): boolean {
  return branch.death <= height && (height < branch.birth || !branch.parent);
}

/** The size of a branch at a height in its life, or that of another of its tapers. */
export function rowsAt(branch: Branch, height: number, sizes = branch.sizes): number {
  const below = branch.heights.findIndex((sample) => sample <= height);
  return sizes[below < 0 ? sizes.length - 1 : below];
}

/** The rows left in a branch and its descendants at each of some falling heights. */
export function outline(tree: Tree, top: Branch, heights: number[]): number[] {
  const rows = heights.map(() => 0);
  for (let index = top.index; index < top.end; index++) {
    const branch = tree.branches[index];
    for (let i = 0; i < heights.length && heights[i] >= branch.death; i++) {
      if (branch === top || heights[i] < branch.birth) rows[i] += rowsAt(branch, heights[i]);
    }
  }
  return rows;
}

/** The lowest branch that is born with the row in a slot. */
export function branchOfSlot(tree: Tree, slot: number): Branch {
  let found = tree.branches[0];
  for (;;) {
    const child = found.children.find(({ start, span }) => start <= slot && slot < start + span);
    if (!child) return found;
    found = child;
  }
}
