/** The clustering that the page shows: Python's, with a preview of the edits still on their way. */
import { group, sum } from "d3-array";
import { assignColours, bySize } from "./colours";
import type { About, Edit, Numbers, Selection } from "./protocol";
import { type Branch, holds, isAlive, rowsAt, type Tree } from "./tree";

/** A selected node, with what it has from its cluster. Only a group has more than one. */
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
  /** Those of them that go with this node. */
  own: number;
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
  /** Each cluster's largest node, by label. */
  clusters: Cluster[];
  /** All the selected nodes, those first. */
  parts: Cluster[];
  /** Each point's label plus one. In a preview, a new cluster has only the rows of its node. */
  joined: Numbers | null;
  isPreview: boolean;
}

export function readClustering(wire: Selection, tree: Tree): Clustering {
  const k = wire.colour.length;
  const counts = wire.count.slice(0, k);
  wire.owners.forEach((label, at) => {
    counts[label] += wire.count[k + at];
  });
  const parts = Array.from(wire.id, (id, at) => {
    const label = wire.owners[at - k] ?? at;
    return {
      id,
      label,
      name: wire.names[label] ?? null,
      colour: wire.colour[label],
      start: wire.start[at],
      span: wire.span[at],
      size: wire.size[at],
      count: counts[label],
      own: wire.count[at],
      birth: wire.birth[at],
      branch: tree.branches[wire.branch[at]],
      small: wire.small[at] > 0,
    };
  });
  const joined = wire.joined.length ? wire.joined : null;
  return { ...wire, clusters: parts.slice(0, k), parts, joined, isPreview: false };
}

export function nameOf({ name, label }: Cluster): string {
  return name ?? `Cluster ${label}`;
}

/** Whether a cluster has rows in common with a branch. */
export function overlaps(cluster: Cluster, branch: Branch): boolean {
  return holds(branch, cluster.branch) || (!cluster.small && holds(cluster.branch, branch));
}

/** The cluster that lies on a branch, if one does. */
export function clusterOn({ parts }: Clustering, branch: Branch): Cluster | undefined {
  return parts.find((cluster) => cluster.branch === branch && !cluster.small);
}

export function clusterOfSlot({ parts }: Clustering, slot: number): Cluster | undefined {
  return parts.find(({ start, span }) => start <= slot && slot < start + span);
}

/** What an edit will give, as far as the drawn branches tell. */
export function preview(before: Clustering, edit: Edit, tree: Tree, about: About): Clustering {
  const replace = (nodes: Cluster[], cut: number | null): Clustering => {
    const sets = Array.from(group(nodes, (node) => (node.label < 0 ? node : node.label)).values())
      .map((set) => ({ set, start: set[0].start, size: sum(set, ({ size }) => size) }))
      .sort(bySize);
    const sorted = sets.map(({ set }) => set[0]);
    // A cut replaces every cluster, so only the first few, whose colours differ, pass them on.
    const donors = cut === null ? before.clusters : before.clusters.slice(0, about.palette.length);
    const colours = assignColours(
      sorted,
      new Map(donors.map(({ start, colour }) => [start, colour])),
      about.palette.length,
    );
    const labelled = sets.map(({ set }, label) => {
      const count = sum(set, ({ own }) => own);
      return set.map((node) => ({ ...node, label, count, colour: colours[label] }));
    });
    const clusters = labelled.map(([lead]) => lead);
    return {
      ...before,
      clusters,
      parts: [...clusters, ...labelled.flatMap((set) => set.slice(1))],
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
      const kept = before.parts.filter((old) => !added.some((branch) => overlaps(old, branch)));
      return replace([...kept, ...added.map((branch) => draft(branch, branch.birth))], null);
    }
    case "deselect": {
      const branch = tree.byId.get(edit.node);
      const isKept = (old: Cluster) => old.id !== edit.node && !(branch && overlaps(old, branch));
      return replace(before.parts.filter(isKept), null);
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
      const renamed = before.parts.find(({ id }) => id === edit.node)?.label;
      const parts = before.parts.map((old) =>
        old.label === renamed ? { ...old, name: edit.name || null } : old,
      );
      return { ...before, clusters: parts.slice(0, before.clusters.length), parts };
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
  const labels = new Map(after.map(({ label }, at) => [label, at + 1]));
  const renumber = [0, ...clusters.map(({ label }) => labels.get(label) ?? 0)];
  const moved = new Uint32Array(joined.length);
  for (let i = 0; i < moved.length; i++) moved[i] = renumber[joined[i]];
  return moved;
}

/** A cluster of the rows that a branch holds at a height, with no label yet. */
function draft(branch: Branch, birth: number): Cluster {
  const { id, start } = branch;
  const size = rowsAt(branch, birth);
  return {
    id,
    label: -1,
    name: null,
    colour: 0,
    start,
    span: rowsAt(branch, birth, branch.spans),
    size,
    count: size,
    own: size,
    birth,
    branch,
    small: false,
  };
}
