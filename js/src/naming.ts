/** Names as they are typed: what Python suggests, and typing that it has refused. */
import { type Cluster, isTaken, nameOf } from "./clustering";
import type { Explorer } from "./explorer";
import { Store } from "./store";

export class Naming extends Store<{ suggested: ReadonlyMap<number, string> }> {
  private drafts = new Map<number, string>();
  private asked = -1;

  constructor(private explorer: Explorer) {
    super({ suggested: new Map() });
    // Suggesting takes Python a pass over the table, so it is asked only while a field shows.
    explorer.watch(["confirmed", "pending", "isRenaming", "isListing"], (state) => {
      const { confirmed, pending, isRenaming, isListing } = state;
      if (!(isRenaming || isListing) || pending.length || confirmed.step === this.asked) return;
      this.asked = confirmed.step;
      explorer.kernel.ask("names", {}).then(
        (names) => this.set({ suggested: new Map(names) }),
        () => {},
      );
    });
    explorer.watch(["confirmed"], ({ confirmed }) => {
      for (const { id, name } of this.drafts.size ? confirmed.clusters : [])
        if (this.drafts.get(id) === (name ?? "")) this.drafts.delete(id);
    });
  }

  /** What a field opens with: any typing that was refused, or else the name. */
  typed({ id, name }: Cluster): string {
    return this.drafts.get(id) ?? name ?? "";
  }

  placeholder(cluster: Cluster): string {
    return this.suggestion(cluster) ?? `Cluster ${cluster.label}`;
  }

  /** Send what was typed. Enter in an empty field takes the suggestion. Tells if it will do. */
  submit(cluster: Cluster, typed: string, isEnter: boolean): boolean {
    const { id, label } = cluster;
    const name = typed.trim() || (isEnter && this.suggestion(cluster)) || "";
    const isFree = !isTaken(this.explorer.state.clustering, name, label);
    if (name === nameOf(cluster) || name === (cluster.name ?? "")) this.discard(cluster);
    else if (isEnter || name !== this.drafts.get(id)) {
      this.drafts.set(id, name);
      this.explorer.kernel.edit({ kind: "rename", node: id, name });
    }
    return isFree;
  }

  discard({ id }: Cluster): void {
    this.drafts.delete(id);
  }

  private suggestion({ id, name }: Cluster): string | undefined {
    return name === null ? this.state.suggested.get(id) : undefined;
  }
}
