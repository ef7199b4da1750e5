/** A clustering as the page holds it. */
import { sum } from "d3-array";
import { total } from "./format";
import type { About, Numbers, Selection } from "./protocol";
import { type Branch, holds, type Tree } from "./tree";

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
  "origin" | "cut" | "readings" | "filled" | "minSize" | "note" | "remark" | "made" | "step"
>;

export interface Clustering extends Settings {
  /** Each cluster's largest node, by label. */
  clusters: Cluster[];
  /** All the selected nodes, those first. */
  parts: Cluster[];
  /** Each point's label plus one. In a preview, a new cluster has only the rows of its node. */
  joined: Numbers | null;
  isPreview: boolean;
  canUndo: boolean;
  canRedo: boolean;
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
  const [canUndo, canRedo] = [wire.past.length > 0, wire.future.length > 0];
  const clusters = parts.slice(0, k);
  return { ...wire, clusters, parts, joined, isPreview: false, canUndo, canRedo };
}

export function nameOf({ name, label }: Cluster): string {
  return name ?? `Cluster ${label}`;
}

export function noiseOf({ clusters }: Clustering, about: About): number {
  return total(about) - sum(clusters, ({ count }) => count);
}

/** What goes before a size: a preview knows neither border rows nor fringes nor the fill. */
export function markOf({ isPreview, cut, filled, joined }: Clustering): string {
  return isPreview && (cut !== null || filled || joined) ? "≈" : "";
}

/** Whether a name is one that Python will refuse for a cluster. */
export function isTaken({ clusters }: Clustering, name: string, label?: number): boolean {
  return name === "Noise" || clusters.some((it) => it.label !== label && it.name === name);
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
