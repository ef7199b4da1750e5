/** The geometry of the tree's picture, in pixels. */
import { max, range, sort } from "d3-array";
import { type Folds, type Placed, place } from "./layout";
import type { Axis } from "./protocol";
import { makeRuler, type Ruler } from "./ruler";
import { type Branch, outline, rowsAt, type Tree } from "./tree";

export const MARGIN = { top: 66, right: 10, bottom: 52, left: 54 };
/** A column is opened this wide, and may narrow to the minimum before the tree must be panned. */
export const COLUMN = { roomy: 46, min: 40, max: 170 };
export const HIT_HEIGHT = 20;
const MIN_WIDTH = 4;
const MAX_WIDTH = 84;
const MIN_LENGTH = 4;
const STEP = 2;
const NEARLY_ALL = 0.97;
const MOST_BRANCHES = 0.9;

export interface Figure extends Placed {
  centre: number;
  top: number;
  bottom: number;
  /** Where the toggle and the label go: below a tip's hit area, or on the fork. */
  foot: number;
  /** The side that faces away from the parent, and so is clear of its fork: -1 is left. */
  outward: number;
}

/** The rows that remain down the picture. It outlives a scene, since collapsing leaves it true. */
export class Profiles {
  readonly ruler: Ruler;
  readonly ys: number[];
  readonly heights: number[];
  private known = new Map<Branch, number[]>();

  constructor(
    private tree: Tree,
    readonly root: Branch,
    axis: Axis,
    height: number,
  ) {
    const low = Math.max(root.lowest, tree.bottom);
    const deaths = sort(tree.branches.slice(root.index, root.end).map(({ death }) => -death));
    const lower = Math.max(low, -deaths[Math.floor(MOST_BRANCHES * (deaths.length - 1))]);
    // A density starts at zero, however far that is from the first fork.
    const upper = axis.logHeights || !root.children.length ? knee(root) : root.death;
    const heights = [root.birth, root.parent ? root.birth : upper, lower, low];
    this.ruler = makeRuler(axis, heights, [MARGIN.top, height - MARGIN.bottom]);
    this.ys = range(this.ruler.top, this.ruler.bottom + STEP, STEP);
    this.heights = this.ys.map((y) => Math.max(low, this.ruler.height(y)));
  }

  /** The rows of a branch and its descendants at each of `ys`. */
  of(branch: Branch): number[] {
    const rows = this.known.get(branch) ?? outline(this.tree, branch, this.heights);
    this.known.set(branch, rows);
    return rows;
  }
}

export class Scene {
  readonly figures: Figure[];
  readonly column: number;
  /** The width of all the columns, which may exceed the picture's. */
  readonly span: number;
  /** Figures are at least half a column apart, so hit areas of this width never overlap. */
  readonly hitWidth: number;
  private thickness: number;
  private right: number;

  constructor(
    readonly profiles: Profiles,
    folds: Folds,
    width: number,
  ) {
    const { root, ruler } = profiles;
    const placed = place(root, folds);
    const tips = placed.filter(({ isTip }) => isTip).length;
    const room = width - MARGIN.left - MARGIN.right;
    this.column = Math.max(COLUMN.min, Math.min(COLUMN.max, room / tips));
    this.hitWidth = Math.min(this.column / 2, 32);
    this.span = this.column * tips;
    this.right = MARGIN.left + Math.max(room, this.span);
    const left = MARGIN.left + Math.max(0, room - this.span) / 2;
    const xAtDepth: number[] = []; // in preorder, the last figure one level up is the parent
    this.figures = placed.map((item) => {
      const { branch, trunk, isTip, depth, x } = item;
      xAtDepth[depth] = x;
      const top = ruler.y(branch.birth);
      const bottom = ruler.y(isTip ? branch.lowest : trunk[trunk.length - 1].death);
      return {
        ...item,
        centre: left + x * this.column,
        outward: depth && x > xAtDepth[depth - 1] ? 1 : -1,
        // A short tip grows down from its parent's fork, and a short fork up from its children.
        top: isTip ? top : Math.min(top, bottom - MIN_LENGTH),
        bottom: isTip ? Math.max(bottom, top + 2 * MIN_LENGTH) : bottom,
        foot: isTip ? Math.max(bottom, top + HIT_HEIGHT) : bottom,
      };
    });
    // A tip must stay in its column, and an open branch over the two columns beside it.
    const crowding = max(placed, ({ branch, isTip }) => {
      const allowed = Math.min(MAX_WIDTH, this.column * (isTip ? 0.84 : 1.3));
      return Math.sqrt(branch.size) / allowed;
    });
    this.thickness = 1 / (crowding || 1);
  }

  /** The width of a branch of so many rows. The root keeps small branches visible beside large. */
  width(rows: number): number {
    return Math.max(MIN_WIDTH, this.thickness * Math.sqrt(rows));
  }

  /** The nearest place to `x` at which a mark of some radius is not clipped. */
  within(x: number, radius: number): number {
    return Math.max(MARGIN.left + radius, Math.min(this.right - radius, x));
  }

  /** The rows in a figure at each sample: of the whole subtree for a tip, else of the trunk. */
  rows({ branch, trunk, isTip }: Figure): number[] {
    if (isTip) {
      // A tip may be drawn a little longer than it lives.
      const rows = this.profiles.of(branch);
      const last = rows.findLast(Boolean) ?? branch.size;
      return rows.map((left) => left || last);
    }
    let step = 0;
    return this.profiles.heights.map((height) => {
      while (step < trunk.length - 1 && height < trunk[step].death) step++;
      return rowsAt(trunk[step], height);
    });
  }

  /** The place in `ys` of the sample at or above a pixel. */
  sample(y: number): number {
    const { ys } = this.profiles;
    return Math.max(0, Math.min(ys.length - 1, Math.floor((y - ys[0]) / STEP)));
  }

  /**
   * The path of a figure from the pixel `top` down, or of the band in it between two shares of its
   * width, which `shares` gives for each sample.
   */
  path(figure: Figure, top = figure.top, shares = (_: number) => [0, 1]): string {
    const { centre, bottom } = figure;
    const rows = this.rows(figure);
    const last = this.sample(bottom);
    const left: string[] = [];
    const right: string[] = [];
    const edge = (y: number, i: number) => {
      const width = this.width(rows[i]);
      const [from, to] = shares(i).map((share) => (centre + (share - 0.5) * width).toFixed(1));
      left.push(`${from},${y.toFixed(1)}`);
      right.push(`${to},${y.toFixed(1)}`);
    };
    // The sample above the top would still count the rows of the parent.
    const first = Math.min(last, this.sample(top + STEP));
    edge(top, first);
    for (let i = first; i <= last && this.profiles.ys[i] > top; i++) edge(this.profiles.ys[i], i);
    edge(bottom, last);
    return `M${left.join(" ")} ${right.reverse().join(" ")}Z`;
  }
}

/** The height down to which the tree sheds only a few far rows, with little to see on the way. */
function knee(root: Branch): number {
  const isWhole = (rows: number) => rows >= NEARLY_ALL * root.size;
  let trunk = root;
  while (trunk.children.length && isWhole(trunk.children[0].size)) [trunk] = trunk.children;
  return trunk.heights[trunk.sizes.findLastIndex(isWhole)];
}
