/** The field in the panel that names the focused cluster, or the one that is being made. */
import type { Cluster } from "../clustering";
import { html } from "../dom";
import type { Explorer } from "../explorer";
import type { Naming } from "../naming";

export function nameField(explorer: Explorer, naming: Naming): HTMLElement {
  const attributes = { class: "dc-rename", "aria-label": "Cluster name", maxlength: 200 };
  const field = html("input", { ...attributes, hidden: "" });
  let renamed: number | null = null;
  let opener: Element | null = null;

  function cluster(): Cluster | undefined {
    const part = explorer.target(renamed)?.cluster;
    return part && explorer.state.clustering.clusters[part.label];
  }

  /** Tells whether the name will do. */
  function submit(isEnter: boolean): boolean {
    const [named, name] = [cluster(), field.value.trim()];
    if (named) return naming.submit(named, name, isEnter);
    if (name) explorer.kernel.edit({ kind: "name", name });
    return true;
  }

  const close = () => explorer.set({ isRenaming: false, isNamingNew: false });
  field.addEventListener("blur", () => {
    if (!explorer.state.isRenaming) return;
    close();
    submit(false);
  });
  field.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    const named = cluster();
    if (event.key === "Enter" && !submit(true)) return;
    if (event.key === "Escape" && named) naming.discard(named);
    close();
    (opener as HTMLElement | null)?.focus({ preventScroll: true });
  });
  naming.watch(["suggested"], () => {
    const named = cluster();
    if (named) field.placeholder = naming.placeholder(named);
  });
  explorer.watch(["isRenaming", "isNamingNew", "clustering", "status"], (state) => {
    const isOpening = state.isRenaming && field.hidden;
    field.hidden = !state.isRenaming;
    if (field.hidden) return;
    if (isOpening) {
      opener = (field.getRootNode() as Document).activeElement;
      [renamed, field.value, field.placeholder] = [null, "", "Name the new cluster"];
      queueMicrotask(() => field.focus({ preventScroll: true }));
    }
    const isKnownNow = renamed === null && !state.isNamingNew;
    if (isKnownNow) renamed = explorer.focused.id;
    const named = cluster();
    if (!explorer.canEdit || !(named || state.isNamingNew)) close();
    else if (named && isKnownNow) {
      field.placeholder = naming.placeholder(named);
      if (field.value) return;
      field.value = naming.typed(named);
      field.select();
    }
  });
  return field;
}
