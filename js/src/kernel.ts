/** The link to Python, shared by the views of one widget. */
import type { AnyModel } from "@anywidget/types";
import { type Aside, Asides } from "./asides";
import { type Clustering, readClustering } from "./clustering";
import { connectionOf, type Reach, watchHost } from "./host";
import { held, hold } from "./outbox";
import { foresee } from "./preview";
import {
  type About,
  type Code,
  decode,
  type Earlier,
  type Edit,
  isStep,
  type Jobs,
  type Numbered,
  type Progress,
  type Questions,
  type Saving,
  type Scatter,
  type Tint,
  type Traits,
} from "./protocol";
import { Store } from "./store";
import { growTree, type Tree } from "./tree";

/** Python normally answers well within this time, so only a longer wait is worth a word. */
export const PATIENCE_MS = 1000;
const TYPING_MS = 100;
/** How many clusterings are remembered, to preview undo and redo. */
const REMEMBERED = 20;
const TRAITS: (keyof Traits)[] = [
  "_about",
  "_branches",
  "_selection",
  "_scatter",
  "_tint",
  "_code",
  "_saving",
  "_jobs",
  "_receipts",
];

export interface Shared {
  about: About;
  tree: Tree;
  scatter: Scatter;
  tint: Tint | null;
  /** Python's, and that with a preview of the pending edits. */
  confirmed: Clustering;
  clustering: Clustering;
  code: Code;
  saving: Saving | null;
  /** The edits that Python has yet to confirm. */
  pending: Numbered[];
  /** Whether the browser has stored them. */
  isHeld: boolean;
  /** The entries of the journal that are on offer. */
  offers: Earlier[];
  jobs: Progress[];
  /** Whether a name is being typed, for which a new tree waits. */
  isTyping: boolean;
  canUndo: boolean;
  canRedo: boolean;
  /** How often Python has asked the views to tidy their trees. */
  tidyings: number;
  /** "absent" is an exported page, which never had a kernel. */
  status: "ready" | "waiting" | "unreachable" | "gone" | "absent";
  error: string;
}

export interface Kernel {
  store: Store<Shared>;
  edit(edit: Edit): void;
  /** Make a change of the view, which undo can take back. */
  aside(aside: Aside): void;
  /** Preview an edit that is still being made, or with null stop doing so. */
  rehearse(edit: Edit | null): void;
  ask<Kind extends keyof Questions>(
    kind: Kind,
    question: Questions[Kind][0],
  ): Promise<Questions[Kind][1]>;
}

function read(get: (name: keyof Traits) => unknown, status: Shared["status"]): Shared {
  const tree = growTree(decode(get("_branches")));
  const clustering = readClustering(decode(get("_selection")), tree);
  return {
    about: decode(get("_about")),
    tree,
    scatter: decode(get("_scatter")),
    tint: decode(get("_tint")),
    confirmed: clustering,
    clustering,
    code: get("_code") as Code,
    saving: (get("_saving") ?? null) as Saving | null,
    pending: [],
    isHeld: false,
    offers: [],
    jobs: [],
    isTyping: false,
    canUndo: clustering.canUndo,
    canRedo: clustering.canRedo,
    tidyings: 0,
    status,
    error: "",
  };
}

/** The number of the present step, or -1 while that is not known. */
function stepOf({ confirmed, pending }: Pick<Shared, "confirmed" | "pending">): number {
  return pending.some(isStep) ? -1 : confirmed.step;
}

/** The link of an exported page: the traits as they were, and nobody to ask. */
export function absentKernel(traits: Record<string, unknown>): Kernel {
  return {
    store: new Store(read((name) => traits[name], "absent")),
    edit() {},
    aside: ({ forth }) => forth(),
    rehearse() {},
    ask: () => Promise.reject(new Error("This page has no kernel.")),
  };
}

export class LiveKernel implements Kernel {
  readonly store: Store<Shared>;
  readonly close: () => void;
  private page = Math.random().toString(36).slice(2);
  private counter = 0;
  private askers = new Map<number, { resolve(answer: never): void; reject(error: Error): void }>();
  private seen: Partial<Record<keyof Traits, unknown>> = {};
  private steps = new Map<number, Clustering>();
  private texts = new Map<number, string | null>();
  private rehearsed: Edit | null = null;
  private reach: Reach = "live";
  private patience: ReturnType<typeof setTimeout> | undefined;
  private isLate = false;
  private isRerunning = false;
  private isPolling = false;
  private failure: number;
  private asides = new Asides();

  constructor(private model: AnyModel) {
    this.store = new Store(read((name) => model.get(name), "ready"));
    this.remember(this.store.state.confirmed);
    [this.failure] = (model.get("_jobs") as Jobs).failure;
    // Some hosts announce the traits of one message one by one, so wait until all are in.
    let isDue = false;
    for (const name of TRAITS) {
      this.isNew(name);
      model.on(`change:${name}`, () => {
        if (isDue) return;
        isDue = true;
        queueMicrotask(() => {
          isDue = false;
          this.receive();
        });
      });
    }
    model.on("msg:custom", ({ page, number, error, answer, command }) => {
      if (command === "tidy") this.store.set({ tidyings: this.store.state.tidyings + 1 });
      const asker = page === this.page && this.askers.get(number);
      if (!asker) return;
      this.askers.delete(number);
      if (error) asker.reject(new Error(error));
      else asker.resolve(answer as never);
    });
    const stopWatching = watchHost(model, (reach) => this.setReach(reach));
    this.close = () => {
      stopWatching();
      clearTimeout(this.patience);
    };
    this.greet().catch(() => {}); // a link that fails says so by its status
    this.poll();
  }

  edit(edit: Edit): void {
    if (this.reach === "gone") return;
    this.rehearsed = null;
    const step = stepOf(this.store.state);
    if ((edit.kind === "undo" || edit.kind === "redo") && this.asides.take(edit.kind, step)) {
      this.show({});
      return;
    }
    const { about, pending: earlier } = this.store.state;
    const pending = [...earlier, { ...edit, number: ++this.counter, tree: about.tree }];
    this.show({ pending, error: "" });
    this.sendEdits();
  }

  aside(aside: Aside): void {
    const step = stepOf(this.store.state);
    if (step >= 0) this.asides.add(aside, step);
    aside.forth();
    this.show({});
  }

  rehearse(edit: Edit | null): void {
    this.rehearsed = edit;
    this.show({});
  }

  ask: Kernel["ask"] = (kind, question) =>
    new Promise((resolve, reject) => {
      if (this.reach === "gone") throw new Error("The kernel is gone.");
      this.askers.set(++this.counter, { resolve, reject });
      const { tree } = this.store.state.about;
      this.send({ number: this.counter, kind, question: { ...question, tree } });
    });

  /** Hand over what earlier pages could not, and see whether there is work to offer. */
  private async greet(): Promise<void> {
    const fingerprint = this.store.state.saving?.fingerprint;
    this.announce(false);
    for (const left of fingerprint ? held(fingerprint) : [])
      if (await this.ask("rescue", left)) hold(fingerprint as string, { ...left, edits: [] });
    const [offers] = await Promise.all([this.ask("earlier", {}), this.ask("code", {})]);
    if (offers[0]?.isNews) this.store.set({ offers });
  }

  /** Follow the jobs to their ends. Python lands each in its answer, on the thread of messages. */
  private async poll(): Promise<void> {
    const running = () => (this.model.get("_jobs") as Jobs).running;
    const tell = (known: Progress[]) => {
      const of = (title: string) =>
        known.find((job) => job.title === title) ?? { title, stage: "", share: 0 };
      this.store.set({ jobs: this.reach === "gone" ? [] : running().map(of) });
    };
    tell(this.store.state.jobs);
    if (this.isPolling) return;
    this.isPolling = true;
    while (running().length && this.reach !== "gone") {
      const { isTyping } = this.store.state;
      tell(await this.ask("progress", { isTyping }).catch(() => []));
      if (isTyping) await new Promise((resolve) => setTimeout(resolve, TYPING_MS));
    }
    this.isPolling = false;
  }

  /**
   * A message goes into the kernel's queue at once, ahead of any cell that is run later, where a
   * trait's value would be held back. Each repeats the unconfirmed edits, as one may go astray.
   */
  private sendEdits(): void {
    const { pending } = this.store.state;
    if (pending.length) this.send({ edits: pending });
  }

  private send(message: object): void {
    // Only marimo tells of a failure this way.
    const sending = async () => this.model.send({ page: this.page, ...message });
    sending().catch(() => this.setReach("unreachable"));
  }

  private setReach(reach: Reach): void {
    if (this.reach === "gone" || this.reach === reach) return;
    this.reach = reach;
    if (reach === "live") this.sendEdits();
    if (reach === "gone")
      for (const { reject } of this.askers.values()) reject(new Error("The kernel is gone."));
    this.show({});
  }

  private isNew(name: keyof Traits): boolean {
    const old = this.seen[name];
    this.seen[name] = this.model.get(name);
    return this.seen[name] !== old;
  }

  private remember(clustering: Clustering): void {
    const { step } = clustering;
    for (const known of [this.steps, this.texts]) {
      known.delete(step);
      for (const old of [...known.keys()].slice(0, -REMEMBERED)) known.delete(old);
    }
    this.steps.set(step, clustering);
    this.texts.set(step, (this.model.get("_saving") as Saving).step);
  }

  private receive(): void {
    const { model, seen, store } = this;
    const changes: Partial<Shared> = { code: model.get("_code"), saving: model.get("_saving") };
    if (this.isNew("_about")) changes.about = decode(seen._about);
    if (this.isNew("_tint")) changes.tint = decode(seen._tint);
    if (this.isNew("_scatter")) changes.scatter = decode(seen._scatter);
    if (this.isNew("_branches")) {
      changes.tree = growTree(decode(seen._branches));
      this.steps.clear();
    }
    if (this.isNew("_selection") || changes.tree) {
      changes.confirmed = readClustering(decode(seen._selection), changes.tree ?? store.state.tree);
      this.remember(changes.confirmed);
    }
    const { number = 0, errors = [] } =
      (model.get("_receipts") as Traits["_receipts"])[this.page] ?? {};
    const { pending, offers, error } = store.state;
    if (pending[0]?.number <= number) {
      changes.pending = pending.filter((edit) => edit.number > number);
      const fresh = errors.filter((it) => it.number >= pending[0].number).map(({ text }) => text);
      changes.error = [...new Set([error, ...fresh])].join(" ").trim();
    }
    const [failed, cause] = (model.get("_jobs") as Jobs).failure;
    if (failed !== this.failure) [this.failure, changes.error] = [failed, cause];
    if (offers.length && offers[0].outcome === changes.saving?.outcome) changes.offers = [];
    this.show(changes);
    this.setReach("live");
    this.announce(changes.pending !== undefined || changes.about !== undefined);
    this.poll();
  }

  /** Have marimo rerun the cells that read the widget, which it does when a page sets a trait. */
  private announce(isOwnEdit: boolean): void {
    const { model } = this;
    const { step } = this.store.state.confirmed;
    // A change that those cells make themselves would have them run for ever.
    if (connectionOf(model) || model.get("_seen") === step || (this.isRerunning && !isOwnEdit))
      return;
    this.isRerunning = true;
    model.set("_seen", step);
    model.save_changes();
    const rest = () => {
      this.isRerunning = false;
    };
    this.ask("ping", {}).then(rest, rest);
  }

  private show(changes: Partial<Shared>): void {
    const { tree, about, confirmed, pending, saving } = { ...this.store.state, ...changes };
    const { past, future } = this.seen._selection as Traits["_selection"];
    if (changes.pending && saving?.fingerprint && saving.step) {
      const reached = (steps: number[], kind: Edit["kind"]) =>
        steps
          .slice(Math.max(0, steps.length - pending.filter((edit) => edit.kind === kind).length))
          .map((step) => this.texts.get(step) ?? null);
      changes.isHeld = hold(saving.fingerprint, {
        page: this.page,
        step: saving.step,
        past: reached(past, "undo"),
        future: reached(future, "redo"),
        edits: pending,
      });
    }
    if (pending.length) {
      this.patience ??= setTimeout(() => {
        this.isLate = true;
        this.store.set({ status: this.status });
      }, PATIENCE_MS);
    } else {
      clearTimeout(this.patience);
      [this.patience, this.isLate] = [undefined, false];
    }
    const known = (steps: number[]) => steps.map((step) => this.steps.get(step));
    const history = { past: known(past), now: confirmed, future: known(future) };
    if (changes.about) [this.rehearsed, this.asides] = [null, new Asides()];
    const edits = [
      ...pending.filter((edit) => edit.tree === about.tree),
      this.rehearsed ?? [],
    ].flat();
    const clustering = foresee(history, edits, tree, about);
    const step = stepOf({ confirmed, pending });
    const canUndo = clustering.canUndo || this.asides.has("undo", step);
    const canRedo = clustering.canRedo || this.asides.has("redo", step);
    this.store.set({ ...changes, clustering, canUndo, canRedo, status: this.status });
  }

  private get status(): Shared["status"] {
    if (this.reach !== "live") return this.reach;
    return this.isLate ? "waiting" : "ready";
  }
}
