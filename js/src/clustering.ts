/** The clustering that the page shows: Python's, with a preview of the edits still on their way. */
import { assignColours, bySize } from "./colours";
import type { About, Edit, Numbers, Selection } from "./protocol";
import { type Branch, holds, isAlive, rowsAt, type Tree } from "./tree";

export interface Cluster {
  id: number;
  /** In a preview this is a guess from the sizes: only Python decides labels. */
  label: number;
  /** The name that the user gave, if any. */
  name: string | null;
  colour: number;
  /** The node's rows are in the slots from `start` up to `start + span`. */
  start: number;
  span: number;
  size: number;
  /** The rows with this label, border rows and filled noise included. */
  count: number;
  birth: number;
  /** The branch that the node lies on or, if it is `small`, that it falls out of. */
  branch: Branch;
  small: boolean;
}

type Settings = Pick<
  Selection,
  "origin" | "cut" | "filled" | "minSize" | "note" | "code" | "canUndo" | "canRedo"
>;

export interface Clustering extends Settings {
  clusters: Cluster[];
  /** Each point's label plus one. In a preview, a new cluster has only the rows of its node. */
  joined: Numbers | null;
  isPreview: boolean;
}

export function readClustering(wire: Selection, tree: Tree): Clustering {
  const clusters = Array.from(wire.id, (id, label) => ({
    id,
    label,
    name: wire.names[label] ?? null,
    colour: wire.colour[label],
    start: wire.start[label],
    span: wire.span[label],
    size: wire.size[label],
    count: wire.count[label],
    birth: wire.birth[label],
    branch: tree.branches[wire.branch[label]],
    small: wire.small[label] > 0,
  }));
  return { ...wire, clusters, joined: wire.joined.length ? wire.joined : null, isPreview: false };
}

export function nameOf({ name, label }: Cluster): string {
  return name ?? `Cluster ${label}`;
}

/** Whether a cluster has rows in common with a branch. */
export function overlaps(cluster: Cluster, branch: Branch): boolean {
  return holds(branch, cluster.branch) || (!cluster.small && holds(cluster.branch, branch));
}

/** The cluster that lies on a branch, if one does. */
export function clusterOn({ clusters }: Clustering, branch: Branch): Cluster | undefined {
  return clusters.find((cluster) => cluster.branch === branch && !cluster.small);
}

export function clusterOfSlot({ clusters }: Clustering, slot: number): Cluster | undefined {
  return clusters.find(({ start, span }) => start <= slot && slot < start + span);
}

/** What an edit will give, as far as the drawn branches tell. */
export function preview(before: Clustering, edit: Edit, tree: Tree, about: About): Clustering {
  const replace = (clusters: Cluster[], cut: number | null): Clustering => {
    const sorted = clusters.toSorted(bySize);
    // A cut replaces every cluster, so only the first few, whose colours differ, pass them on.
    const donors = cut === null ? before.clusters : before.clusters.slice(0, about.palette.length);
    const colours = assignColours(
      sorted,
      new Map(donors.map(({ start, colour }) => [start, colour])),
      about.palette.length,
    );
    return {
      ...before,
      clusters: sorted.map((cluster, label) => ({ ...cluster, label, colour: colours[label] })),
      joined: cut === null ? rejoined(before, sorted) : null,
      isPreview: true,
      origin: cut === null ? "hand" : "cut",
      cut,
      filled: before.filled && cut === null,
      note: "",
    };
  };

  switch (edit.kind) {
    case "select": {
      const added = edit.nodes.flatMap((id) => tree.byId.get(id) ?? []);
      const kept = before.clusters.filter((old) => !added.some((branch) => overlaps(old, branch)));
      return replace([...kept, ...added.map((branch) => draft(branch, branch.birth))], null);
    }
    case "deselect": {
      const branch = tree.byId.get(edit.node);
      const isKept = (old: Cluster) => old.id !== edit.node && !(branch && overlaps(old, branch));
      return replace(before.clusters.filter(isKept), null);
    }
    case "cut": {
      const { height } = edit;
      const alive = tree.branches.filter((branch) => isAlive(branch, height));
      return replace(
        alive.map((branch) => draft(branch, height)),
        height,
      );
    }
    case "rename": {
      const clusters = before.clusters.map((old) =>
        old.id === edit.node ? { ...old, name: edit.name || null } : old,
      );
      return { ...before, clusters };
    }
    case "resize":
      return { ...before, minSize: edit.size };
    case "fill":
      return { ...before, filled: edit.on };
    default:
      return before;
  }
}

/** The labels of the points in clusters that stay, so that their fringes do not blink. */
function rejoined({ clusters, joined }: Clustering, after: Cluster[]): Numbers | null {
  if (!joined) return null;
  const labels = new Map(after.map(({ id }, label) => [id, label + 1]));
  const renumber = [0, ...clusters.map(({ id }) => labels.get(id) ?? 0)];
  const moved = new Uint32Array(joined.length);
  for (let i = 0; i < moved.length; i++) moved[i] = renumber[joined[i]];
  return moved;
}

/** A cluster of the rows that a branch holds at a height. */
function draft(branch: Branch, birth: number): Cluster {
  const { id, start } = branch;
  const size = rowsAt(branch, birth);
  return {
    id,
    label: 0,
    name: null,
    colour: 0,
    start,
    span: rowsAt(branch, birth, branch.spans),
    size,
    count: size,
    birth,
    branch,
    small: false,
  };
}
