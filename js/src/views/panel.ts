/** The focused cluster or branch: its name, the edits that act on it, and what sets it apart. */
import { nameOf } from "../clustering";
import { button, html, swatch } from "../dom";
import type { Explorer } from "../explorer";
import { amount, percent, total } from "../format";
import { NOISE } from "../points";
import type { Row } from "../protocol";
import { explanationView } from "./explanation";
import { rowValues } from "./rows";

export function panelView(explorer: Explorer): HTMLElement {
  const heading = html("div", { class: "dc-heading" });
  const input = html("input", { class: "dc-rename", "aria-label": "Cluster name", maxlength: 200 });
  const choose = button("Select", () => explorer.toggle(explorer.focused));
  const split = button("Split", () => explorer.split());
  const merge = button("Merge up", () => explorer.merge(), {
    title: "Merge into the parent branch (M)",
  });
  const rename = button("Rename", () => explorer.set({ isRenaming: true }), {
    title: "Rename (F2)",
  });
  const bar = html("div", { class: "dc-bar" }, heading, input, choose, split, merge, rename);

  let renamed = -1;
  let opener: Element | null = null;
  function finishRenaming(isKept: boolean): void {
    if (!explorer.state.isRenaming) return;
    explorer.set({ isRenaming: false });
    const cluster = explorer.target(renamed)?.cluster;
    const name = input.value.trim();
    if (isKept && cluster && name !== nameOf(cluster))
      explorer.kernel.edit({ kind: "rename", node: renamed, name });
  }
  input.addEventListener("blur", () => finishRenaming(true));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    finishRenaming(event.key === "Enter");
    (opener as HTMLElement | null)?.focus({ preventScroll: true });
  });

  explorer.watch(
    ["focus", "clustering", "tree", "status", "isRenaming"],
    ({ about, isRenaming }) => {
      const { cluster, size, id } = explorer.focused;
      const canChange = explorer.canEdit && cluster !== undefined;
      if (isRenaming && !canChange) return explorer.set({ isRenaming: false });
      const rows = cluster?.count ?? size;
      const name = cluster ? nameOf(cluster) : "Branch";
      heading.replaceChildren(
        swatch(cluster ? explorer.colour(cluster) : NOISE),
        html("strong", { title: name }, name),
        html(
          "span",
          { class: "dc-muted", title: `${percent(rows / total(about))} of all` },
          amount(rows, about),
        ),
      );
      const isOpening = isRenaming && input.hidden;
      if (isOpening) opener = (input.getRootNode() as Document).activeElement;
      [heading.hidden, input.hidden] = [isRenaming, !isRenaming];
      // A cluster is released by a click on its branch, but a small one has none.
      choose.hidden = !explorer.canEdit || cluster?.small === false;
      choose.textContent = cluster ? "Deselect" : "Select";
      for (const edit of [split, merge, rename]) edit.hidden = !canChange;
      split.hidden ||= cluster?.small === true;
      split.disabled = !explorer.canSplit;
      split.title = split.disabled
        ? "It has no child branches at this minimum size"
        : "Split into its child branches (S)";
      merge.disabled = !explorer.mergedInto;
      if (isOpening) {
        [renamed, input.value] = [id, name];
        input.focus({ preventScroll: true });
        input.select();
      }
    },
  );
  const focus = html("div", {}, bar, explanationView(explorer));
  const stray = html("div", { class: "dc-stray" });
  explorer.watch(["found", "isStray"], ({ found, isStray }) => {
    [focus.hidden, stray.hidden] = [isStray, !isStray];
    stray.replaceChildren(...(found && isStray ? strayRow(found) : []));
  });
  const attributes = { class: "dc-panel", role: "group", "aria-label": "Focused cluster" };
  return html("div", attributes, focus, stray);
}

function strayRow(row: Row): HTMLElement[] {
  const label = html("span", { class: "dc-muted" }, row.label && `Row ${row.label}`);
  const title = html(
    "div",
    { class: "dc-title-row" },
    swatch(NOISE),
    html("strong", {}, "Noise"),
    label,
  );
  return [html("div", { class: "dc-bar" }, title), rowValues(row)];
}
