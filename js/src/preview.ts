/** What the edits that are still on their way to Python will give. */
import { group, range, sum } from "d3-array";
import { type Cluster, type Clustering, isTaken, overlaps } from "./clustering";
import { assignColours } from "./colours";
import { type About, type Edit, isStep, type Numbers } from "./protocol";
import { type Branch, holds, isAlive, rowsAt, type Tree } from "./tree";

/** Python's clustering, between those that undo and redo lead to, where the page has seen them. */
export interface History {
  past: (Clustering | undefined)[];
  now: Clustering;
  future: (Clustering | undefined)[];
}

/** In place of each point's label it has what became of each label, as the points are many. */
type Abridged = Clustering & { points?: Numbers };

function abridged(clustering: Abridged): Abridged {
  const { joined, points, clusters } = clustering;
  if (!joined || points) return clustering;
  return { ...clustering, points: joined, joined: Uint32Array.from(range(clusters.length + 1)) };
}

function unabridged({ points, ...clustering }: Abridged): Clustering {
  const { joined } = clustering;
  return points && joined ? { ...clustering, joined: renumbered(points, joined) } : clustering;
}

function renumbered(labels: Numbers, numbers: ArrayLike<number>): Numbers {
  const moved = new Uint32Array(labels.length);
  for (let i = 0; i < moved.length; i++) moved[i] = numbers[labels[i]];
  return moved;
}

/** The clustering after some edits, undo and redo among them. */
export function foresee(history: History, edits: Edit[], tree: Tree, about: About): Clustering {
  const past: (Abridged | undefined)[] = [...history.past];
  let now: Abridged = history.now;
  let future: typeof past = [...history.future];
  for (const edit of edits) {
    if (edit.kind === "undo" || edit.kind === "redo") {
      const [from, to] = edit.kind === "undo" ? [past, future] : [future, past];
      if (!from.length) continue;
      to.push(now);
      now = from.pop() ?? now;
    } else if (isStep(edit)) {
      past.push(now);
      future = [];
      now = preview(abridged(now), edit, tree, about);
    }
  }
  if (!edits.length) return now;
  return {
    ...unabridged(now),
    remark: "",
    made: null,
    canUndo: past.length > 0,
    canRedo: future.length > 0,
  };
}

/** What an edit will give, as far as the drawn branches tell. */
export function preview(before: Clustering, edit: Edit, tree: Tree, about: About): Clustering {
  const replace = (nodes: Cluster[], cut: number | null, old = before.clusters): Clustering => {
    const sets = Array.from(group(nodes, (node) => (node.label < 0 ? node : node.label)).values())
      .map((set) => ({ set, start: set[0].start, count: sum(set, ({ own }) => own) }))
      .sort((a, b) => b.count - a.count || a.start - b.start);
    const sorted = sets.map(({ set }) => set[0]);
    // A cut replaces every cluster, so only the first few, whose colours differ, pass them on.
    const donors = cut === null ? old : old.slice(0, about.palette.length);
    const colours = assignColours(
      sorted.map(({ start }) => start),
      new Map(donors.map(({ start, colour }) => [start, colour])),
      about.palette.length,
    );
    const labelled = sets.map(({ set, count }, label) =>
      set.map((node) => ({ ...node, label, count, colour: colours[label] })),
    );
    const clusters = labelled.map(([lead]) => lead);
    return {
      ...before,
      clusters,
      parts: [...clusters, ...labelled.flatMap((set) => set.slice(1))],
      joined: cut === null ? rejoined(before, sorted) : null,
      isPreview: true,
      origin: cut === null ? "hand" : "cut",
      cut,
      readings: [],
      filled: before.filled && cut === null,
      note: "",
    };
  };

  switch (edit.kind) {
    case "select": {
      const added = edit.nodes.flatMap((id) => tree.byId.get(id) ?? []);
      const kept = before.parts.filter((old) => !added.some((branch) => overlaps(old, branch)));
      const drafts = added.map((branch) => draft(branch, branch.birth));
      // A single branch takes the name and colour of a cluster inside it, as `edits.add` has it.
      const staying = new Set(kept.map(({ label }) => label));
      const inside = before.clusters.filter(
        ({ label, branch }) =>
          drafts.length === 1 && !staying.has(label) && holds(added[0], branch),
      );
      const donor = inside.find(({ name }) => name) ?? inside[0];
      if (!donor) return replace([...kept, ...drafts], null);
      const heir = { ...drafts[0], name: donor.name, colour: donor.colour };
      const others = before.clusters.filter((old) => old === donor || old.start !== heir.start);
      return replace(
        [...kept, heir],
        null,
        others.map((old) => (old === donor ? heir : old)),
      );
    }
    case "release":
    case "keep": {
      const ids = new Set(edit.nodes);
      const branches = edit.nodes.flatMap((id) => tree.byId.get(id) ?? []);
      const isMeant = (old: Cluster) => ids.has(old.id) || branches.some((it) => overlaps(old, it));
      const kept = before.parts.filter((old) => isMeant(old) === (edit.kind === "keep"));
      return replace(kept, null);
    }
    case "clear":
      return { ...replace([], null), filled: false };
    case "cut": {
      const { height } = edit;
      if (height === null) return { ...before, origin: "hand", cut: null, readings: [] };
      const alive = tree.branches.filter((branch) => isAlive(branch, height));
      return replace(
        alive.map((branch) => draft(branch, height)),
        height,
      );
    }
    case "rename": {
      const renamed = before.parts.find(({ id }) => id === edit.node)?.label;
      if (isTaken(before, edit.name, renamed)) return before;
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
  return renumbered(joined, [0, ...clusters.map(({ label }) => labels.get(label) ?? 0)]);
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
