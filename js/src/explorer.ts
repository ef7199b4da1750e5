/** The state of one view of the widget, and the gestures that change it. */
import { type Cluster, type Clustering, clusterOn, nameOf } from "./clustering";
import type { Kernel, Shared } from "./kernel";
import { type Folds, type Placed, place, tidyAround, unfoldAround, withShown } from "./layout";
import type { Edit, Row } from "./protocol";
import { Store } from "./store";
import { type Branch, holds } from "./tree";

export interface State extends Shared {
  /** How many tips fit side by side. */
  columns: number;
  /** The ids of the branches zoomed into, outermost first. */
  trail: number[];
  folds: Folds;
  /** The id of a cluster or a branch. */
  focus: number;
  hover: number | null;
  /** The ids of those that the next grouping, release or keeping is for. */
  chosen: number[];
  axis: number;
  found: Row | null;
  /** Whether the panel is on that row, which is noise, in place of the focus. */
  isStray: boolean;
  isRenaming: boolean;
  /** Whether the name is for a cluster that Python has yet to make. */
  isNamingNew: boolean;
  isLassoing: boolean;
  isExporting: boolean;
  isListing: boolean;
  /** A word on the last gesture. */
  note: ((clustering: Clustering) => string) | null;
}

/** Where the two pictures are scrolled to. It is not state, since no other view draws from it. */
export interface Scroll {
  /** In columns of the tree. */
  pan: number;
  /** The edges of a magnified scatter, as shares of its two coordinates. */
  zoom: number[][] | null;
}

/** What a view shows, as plain data for an exported page. */
export interface Look extends Pick<State, "trail" | "focus" | "axis">, Scroll {
  shown: number[];
  collapsed: number[];
}

/** What an id stands for: a branch, a cluster on it, or a small cluster that falls out of it. */
export interface Target {
  id: number;
  branch: Branch;
  cluster: Cluster | undefined;
  start: number;
  span: number;
  size: number;
}

export class Explorer extends Store<State> {
  readonly scroll: Scroll;

  constructor(
    readonly kernel: Kernel,
    readonly signal: AbortSignal,
    private given: Look | null,
  ) {
    const shared = kernel.store.state;
    super({
      ...shared,
      columns: 0,
      trail: given?.trail ?? [],
      folds: { shown: new Set(given?.shown), collapsed: new Set(given?.collapsed) },
      focus: given?.focus ?? (shared.clustering.clusters[0] ?? shared.tree.branches[0]).id,
      hover: null,
      chosen: [],
      axis: given?.axis ?? 0,
      found: null,
      isStray: false,
      isRenaming: false,
      isNamingNew: false,
      isLassoing: false,
      isExporting: false,
      isListing: false,
      note: null,
    });
    this.scroll = { pan: given?.pan ?? 0, zoom: given?.zoom ?? null };
    const keys = Object.keys(shared) as (keyof Shared)[];
    signal.addEventListener(
      "abort",
      kernel.store.watch(keys, (next) => this.follow(next)),
    );
  }

  override set(changes: Partial<State>): void {
    super.set("focus" in changes ? { found: null, isStray: false, ...changes } : changes);
  }

  get canEdit(): boolean {
    return this.state.status !== "gone" && this.state.status !== "absent";
  }

  get look(): Look {
    const { trail, focus, axis, folds } = this.state;
    const [shown, collapsed] = [[...folds.shown], [...folds.collapsed]];
    return { trail, focus, axis, shown, collapsed, ...this.scroll };
  }

  /** The branch at the top of the picture. */
  get root(): Branch {
    return rootOf(this.state);
  }

  get focused(): Target {
    return (targetOf(this.state, this.state.focus) ?? targetOf(this.state, this.root.id)) as Target;
  }

  target(id: number | null): Target | undefined {
    return targetOf(this.state, id);
  }

  /** What a figure stands for: the cluster on its trunk, if there is one, or its first branch. */
  targetOn({ trunk, branch }: Placed): Target {
    const last = trunk[trunk.length - 1];
    const isOn = (cluster: Cluster) =>
      !cluster.small && holds(branch, cluster.branch) && holds(cluster.branch, last);
    return this.target((this.state.clustering.parts.find(isOn) ?? branch).id) as Target;
  }

  colour(cluster: Cluster): string {
    return this.state.about.palette[cluster.colour];
  }

  fail = (error: Error): void => this.kernel.store.set({ error: error.message });

  fit(columns: number): void {
    if (columns === this.state.columns) return;
    const folds = this.given ? this.state.folds : foldsFor({ ...this.state, columns });
    this.set({ columns, folds });
  }

  /** Give branches figures of their own, zooming out as far as that takes. */
  show(branches: Branch[]): void {
    while (this.state.trail.length && !branches.every((branch) => holds(this.root, branch)))
      this.zoomOut();
    this.set({ folds: withShown(this.state.folds, branches) });
  }

  /** Focus a cluster or a branch, and open what hides it. */
  reveal(id: number): void {
    this.show([(this.target(id) ?? this.focused).branch]);
    this.set({ focus: id });
  }

  collapse({ id }: Branch): void {
    const { shown, collapsed } = this.state.folds;
    this.set({ folds: { shown, collapsed: new Set([...collapsed, id]) } });
  }

  /** Open a branch as it was before it was collapsed, or else down to its children. */
  expand(branch: Branch): void {
    const collapsed = new Set(this.state.folds.collapsed);
    if (collapsed.delete(branch.id)) this.set({ folds: { ...this.state.folds, collapsed } });
    else this.show(branch.children);
  }

  zoom(trail: number[]): void {
    this.set({ trail, folds: foldsFor({ ...this.state, trail }), hover: null });
  }

  zoomIn(): void {
    const { branch } = this.focused;
    if (branch !== this.root) this.zoom([...this.state.trail, branch.id]);
  }

  zoomOut(): void {
    if (this.state.trail.length) this.zoom(this.state.trail.slice(0, -1));
  }

  tidy(): void {
    const [before, after] = [this.state.folds, tidyFor(this.state)];
    this.kernel.aside({
      forth: () => this.set({ folds: after }),
      back: () => this.set({ folds: before }),
    });
  }

  /** End the most passing of what is going on, as Escape does. Tells whether there was any. */
  dismiss(): boolean {
    const { isLassoing, chosen, found, isListing } = this.state;
    if (isLassoing) this.set({ isLassoing: false });
    else if (chosen.length) this.set({ chosen: [] });
    else if (found) this.set({ found: null, isStray: false });
    else if (isListing) this.set({ isListing: false });
    else return false;
    return true;
  }

  toggle({ id, branch, cluster }: Target): void {
    this.kernel.edit({ kind: cluster ? "release" : "select", nodes: [id] });
    this.set({ focus: branch.id, note: null });
  }

  /** Add clusters or branches to those that are chosen, or if all are there take them out. */
  choose(ids: number[]): void {
    const [old, asked] = [new Set(this.state.chosen), new Set(ids)];
    const chosen = [...(asked.isSubsetOf(old) ? old.difference(asked) : old.union(asked))];
    // The panel tells of the focus, which is therefore one of them.
    const isAmong = !chosen.length || chosen.includes(this.focused.id);
    this.set(isAmong ? { chosen } : { chosen, focus: chosen[0] });
  }

  /** The ids of all the nodes of a cluster. */
  partsOf({ label }: Cluster): number[] {
    return this.state.clustering.parts.filter((it) => it.label === label).map(({ id }) => id);
  }

  /** The focused branch, or all of the focused cluster. */
  get focusedIds(): number[] {
    const { cluster, id } = this.focused;
    return cluster ? this.partsOf(cluster) : [id];
  }

  /** Act on some ids: by default those that are chosen, or else the focus. */
  act(kind: "group" | "release" | "keep", ids = this.state.chosen): void {
    const edit = { kind, nodes: ids.length ? ids : this.focusedIds };
    if (kind === "group") this.make(edit);
    else {
      this.kernel.edit(edit);
      this.set({ folds: tidyFor(this.state), chosen: [], note: null });
    }
  }

  /** Make a cluster. Its name is asked for at once, or the typing would run as keys. */
  make(edit: Edit): void {
    this.kernel.edit(edit);
    const calm = { chosen: [], note: null, found: null, isStray: false };
    this.set({ ...calm, isRenaming: true, isNamingNew: true });
  }

  split(): void {
    const { cluster, id } = this.focused;
    if (!cluster) return;
    const { step, clusters } = this.state.clustering;
    this.kernel.edit({ kind: "split", node: id });
    const note = (now: Clustering) =>
      now.step === step
        ? ""
        : `Split ${nameOf(cluster)} into ${now.clusters.length - clusters.length + 1}.`;
    this.set({ note });
  }

  /** The branch that the focused cluster would merge into. */
  get mergedInto(): Branch | null {
    const { cluster, branch } = this.focused;
    if (!cluster || !this.canEdit) return null;
    return cluster.small ? branch : branch.parent;
  }

  merge(): void {
    const branch = this.mergedInto;
    if (!branch) return;
    this.kernel.edit({ kind: "select", nodes: [branch.id] });
    this.reveal(branch.id);
  }

  /** Take in a change of the shared state, keeping this view's place in the tree. */
  private follow(shared: Shared): void {
    const before = this.state;
    const next = { ...before, ...shared };
    const { clustering, tree } = shared;
    if (clustering !== before.clustering) {
      // An edit may replace the focused cluster by one above or below it.
      const { start, cluster } = this.focused;
      const now = targetOf(next, before.focus);
      const heir = clustering.parts.find(
        (other) => other.start <= start && start < other.start + other.span,
      );
      if (!now || (cluster && !now.cluster))
        next.focus = (heir ?? now ?? clustering.clusters[0] ?? tree.branches[0]).id;
      // A note lasts from a gesture's preview through Python's answer to it.
      if (shared.pending.length >= before.pending.length) next.note = null;
    }
    if (clustering.step !== before.clustering.step || tree !== before.tree) {
      const known = new Set(clustering.parts.map(({ id }) => id));
      next.chosen = before.chosen.filter((id) => known.has(id) || tree.byId.has(id));
    }
    const isAnswered = before.isNamingNew && !shared.pending.length;
    const made = isAnswered ? targetOf(next, clustering.made)?.cluster : undefined;
    if (made) [next.focus, next.isNamingNew] = [clustering.clusters[made.label].id, false];
    if (tree !== before.tree) next.trail = before.trail.filter((id) => tree.byId.has(id));
    if (shared.tidyings !== before.tidyings) next.folds = tidyFor(next);
    else if (tree !== before.tree || hidesNewClusters(before, next)) next.folds = foldsFor(next);
    this.set(next);
  }
}

function rootOf({ tree, trail }: State): Branch {
  return tree.byId.get(trail.at(-1) ?? -1) ?? tree.branches[0];
}

function targetOf({ tree, clustering }: State, id: number | null): Target | undefined {
  if (id === null) return undefined;
  const named = clustering.parts.find((cluster) => cluster.id === id);
  const branch = named?.branch ?? tree.byId.get(id);
  if (!branch) return undefined;
  const cluster = named ?? clusterOn(clustering, branch);
  const { start, span, size } = cluster ?? branch;
  return { id: (cluster ?? branch).id, branch, cluster, start, span, size };
}

function foldsFor(state: State): Folds {
  const { parts, clusters } = state.clustering;
  const wanted = (parts.length > state.columns ? clusters : parts).map(({ branch }) => branch);
  return unfoldAround(state.tree, rootOf(state), wanted, state.columns);
}

/** Around every selected node if they fit, or else each cluster's largest, or the named ones'. */
function tidyFor(state: State): Folds {
  const { parts, clusters } = state.clustering;
  for (const some of [parts, clusters, clusters.filter(({ name }) => name !== null)]) {
    const wanted = some.map(({ branch }) => branch);
    const folds = tidyAround(rootOf(state), wanted, state.columns);
    if (folds) return folds;
  }
  return foldsFor(state);
}

/** Whether a method or Python selected branches out of sight. Gestures leave the picture still. */
function hidesNewClusters(before: State, next: State): boolean {
  const { clustering, folds } = next;
  if (clustering === before.clustering || clustering.isPreview || before.clustering.isPreview)
    return false;
  const old = new Set(before.clustering.parts.map(({ id }) => id));
  const inSight = new Set(place(rootOf(next), folds).map(({ branch }) => branch));
  // Old clusters that were too many to show are new to the picture once they are few.
  const nowFit = old.size > next.columns && clustering.parts.length <= next.columns;
  return (clustering.parts.length > next.columns ? clustering.clusters : clustering.parts).some(
    ({ id, branch }) => (nowFit || !old.has(id)) && !inSight.has(branch),
  );
}
