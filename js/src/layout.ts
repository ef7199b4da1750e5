/**
 * Which branches show, and in which columns. `dctree/_view/layout.py` does the same.
 *
 * Real trees are combs: dozens of tiny branches leave the trunk before it parts into large ones.
 * So a branch may be hidden while its sibling shows, and is then a *twig* on the trunk.
 */
import { type Branch, holds, type Tree } from "./tree";

/** With nothing more to reveal, show branches until the tree has this many tips. */
const CALM_TIPS = 6;

const TWIGS_AT_ONCE = 4;

/** Both sets hold ids. */
export interface Folds {
  shown: ReadonlySet<number>;
  collapsed: ReadonlySet<number>;
}

export interface Placed {
  branch: Branch;
  /** The branches drawn as one, from `branch` down to its fork. A tip has only `branch`. */
  trunk: Branch[];
  twigs: Branch[];
  depth: number;
  /** In columns: a tip is in the middle of its column, an open branch between two columns. */
  x: number;
  isTip: boolean;
}

/**
 * Show as much as `columns` tips allow: first the way to the wanted branches, then a few more for
 * context, and in both cases the largest first.
 */
export function unfold(tree: Tree, root: Branch, wanted: Branch[], columns: number): Folds {
  const hiding = new Set<Branch | null>();
  for (const branch of wanted) {
    for (let above = branch.parent; above && !hiding.has(above); above = above.parent)
      hiding.add(above);
  }
  const bySize = tree.branches.slice(root.index + 1, root.end).sort((a, b) => b.size - a.size);
  const shown = new Set([root.id]);
  const parents = new Set<Branch | null>();
  let tips = 1;
  function show(branches: Branch[], limit: number): void {
    for (const { id, parent } of branches) {
      if (tips >= limit) return;
      if (shown.has(id)) continue;
      if (parents.has(parent)) tips++;
      parents.add(parent);
      shown.add(id);
    }
  }
  show(
    bySize.filter(({ parent }) => hiding.has(parent)),
    columns,
  );
  show(bySize, Math.min(columns, CALM_TIPS));
  return { shown, collapsed: new Set() };
}

/** As `unfold`, but where the columns allow it, each wanted branch has a figure of its own. */
export function unfoldAround(tree: Tree, root: Branch, wanted: Branch[], columns: number): Folds {
  const inside = wanted.filter((branch) => branch !== root && holds(root, branch));
  for (let room = inside.length <= columns ? columns : 0; room > 0; room--) {
    const folds = withShown(unfold(tree, root, wanted, room), inside);
    if (place(root, folds).filter(({ isTip }) => isTip).length <= columns) return folds;
  }
  return unfold(tree, root, wanted, columns);
}

/** The fewest folds in which each wanted branch has a figure, if the columns allow that. */
export function tidyAround(root: Branch, wanted: Branch[], columns: number): Folds | null {
  const inside = wanted.filter((branch) => branch !== root && holds(root, branch));
  if (!inside.length || inside.length > columns) return null;
  const folds = withShown({ shown: new Set([root.id]), collapsed: new Set() }, inside);
  return place(root, folds).filter(({ isTip }) => isTip).length <= columns ? folds : null;
}

/** The twigs to open of many. The others stay a dot, which opens the next few. */
export function largest(twigs: Branch[]): Branch[] {
  return twigs.toSorted((a, b) => b.size - a.size).slice(0, TWIGS_AT_ONCE);
}

/** The folds in which each of some branches has a figure of its own. */
export function withShown(folds: Folds, branches: Branch[]): Folds {
  const [shown, collapsed] = [new Set(folds.shown), new Set(folds.collapsed)];
  for (const { id } of branches) shown.add(id);
  for (const parent of new Set(branches.flatMap(({ parent }) => parent ?? []))) {
    // With only one child shown, the trunk would run on through it instead of forking.
    const hidden = parent.children.filter(({ id }) => !shown.has(id));
    if (hidden.length === parent.children.length - 1) shown.add(hidden[0].id);
    for (let above: Branch | null = parent; above; above = above.parent) {
      shown.add(above.id);
      collapsed.delete(above.id);
    }
  }
  return { shown, collapsed };
}

/**
 * The figures, in preorder. No two share an `x`, so that each can have a hit area of its own
 * however short it is: an open branch takes the central gap between its children.
 */
export function place(root: Branch, { shown, collapsed }: Folds): Placed[] {
  const isShown = ({ id }: Branch) => shown.has(id);
  const placed: Placed[] = [];
  const firstColumn = new Map<Branch, number>();
  const middleChild = new Map<Placed, Branch>();
  let columns = 0;
  const stack = [{ branch: root, depth: 0 }];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const { branch, depth } = next;
    const trunk = [branch];
    let below = collapsed.has(branch.id) ? [] : branch.children.filter(isShown);
    for (; below.length === 1; below = below[0].children.filter(isShown)) trunk.push(below[0]);
    firstColumn.set(branch, columns);
    if (below.length === 0) {
      placed.push({ branch, trunk: [branch], twigs: [], depth, x: columns++ + 0.5, isTip: true });
      continue;
    }
    const twigs = trunk.flatMap(({ children }) => children.filter((child) => !isShown(child)));
    const item = { branch, trunk, twigs, depth, x: 0, isTip: false };
    placed.push(item);
    middleChild.set(item, below[below.length >> 1]);
    for (const child of below.toReversed()) stack.push({ branch: child, depth: depth + 1 });
  }
  for (const [item, child] of middleChild) item.x = firstColumn.get(child) ?? 0;
  return placed;
}
