/** The focused cluster or branch, or those that are chosen: their edits, and what they hold. */
import { nameOf } from "../clustering";
import { button, html, iconButton, keyed, swatch } from "../dom";
import type { Explorer } from "../explorer";
import { amount, count, percent, total } from "../format";
import type { Naming } from "../naming";
import { NOISE } from "../points";
import { detailsView } from "./details";
import { nameField } from "./name";
import { option, popup } from "./popup";

export function panelView(explorer: Explorer, naming: Naming): HTMLElement {
  const [focus, chosen] = [focusBar(explorer, naming), chosenBar(explorer)];
  const noise = html("div", { class: "dc-heading" }, swatch(NOISE), html("strong", {}, "Noise"));
  const stray = html("div", { class: "dc-bar dc-stray" }, noise);
  explorer.watch(["chosen", "isStray", "isRenaming"], (state) => {
    const shown = state.chosen.length ? chosen : state.isStray ? stray : focus;
    for (const bar of [focus, chosen, stray]) bar.hidden = bar !== shown;
  });
  const attributes = { class: "dc-panel", role: "group", "aria-label": "Focused cluster" };
  return html("div", attributes, chosen, focus, stray, detailsView(explorer));
}

function chosenBar(explorer: Explorer): HTMLElement {
  const words = html("strong", { role: "status" });
  const group = button("Group", () => explorer.act("group"), keyed("G", "Make them one cluster"));
  explorer.watch(["chosen", "clustering"], ({ chosen, clustering }) => {
    const labels = new Map(chosen.length ? clustering.parts.map((it) => [it.id, it.label]) : []);
    const size = new Set(chosen.map((id) => labels.get(id) ?? `branch ${id}`)).size;
    words.textContent = `${count(size)} chosen`;
    group.disabled = size < 2;
  });
  return html(
    "div",
    { class: "dc-bar dc-chosen-bar" },
    html("div", { class: "dc-heading" }, words),
    group,
    button("Release", () => explorer.act("release"), { title: "Make them noise (Delete)" }),
    button("Keep only", () => explorer.act("keep"), { title: "Release all others (K)" }),
    iconButton("close", "Choose none", () => explorer.set({ chosen: [] })),
  );
}

function focusBar(explorer: Explorer, naming: Naming): HTMLElement {
  const { kernel } = explorer;
  const rename = button("", () => explorer.set({ isRenaming: true, chosen: [] }), {
    class: "dc-name-button",
    ...keyed("F2", "Rename"),
  });
  const [dot, size] = [swatch(NOISE), html("span", { class: "dc-muted" })];
  const heading = html("div", { class: "dc-heading" }, dot, rename, size);
  const select = button("Select", () => explorer.toggle(explorer.focused));
  const split = button("Split", () => explorer.split(), keyed("S", "Split into its large parts"));
  const merge = button("Merge up", () => explorer.merge(), keyed("M", "Merge into its parent"));

  const line = (title: string, key: string, run: () => void) =>
    option(explorer, () => menu.close(), title, run, key);
  const closer = line("Look closer", "C", () =>
    kernel.edit({ kind: "closer", node: explorer.focused.id }),
  );
  const zoom = line("Zoom into the branch", "Z", () => explorer.zoomIn());
  const choose = line("Choose with others", "X", () => explorer.choose(explorer.focusedIds));
  const release = line("Release", "Delete", () => explorer.act("release"));
  const keep = line("Keep only this", "K", () => explorer.act("keep"));
  const opener = iconButton("more", "More for this cluster", () => menu.show(!menu.isOpen()));
  const menu = popup(opener, "Cluster", closer, zoom, choose, release, keep);

  explorer.watch(["focus", "clustering", "tree", "trail", "status", "isRenaming"], (state) => {
    const { about, isRenaming } = state;
    const { cluster, branch, size: rows } = explorer.focused;
    const canChange = explorer.canEdit && cluster !== undefined;
    dot.style.background = cluster ? explorer.colour(cluster) : NOISE;
    rename.textContent = cluster ? nameOf(cluster) : "Branch";
    size.textContent = amount(cluster?.count ?? rows, about);
    size.title = `${percent((cluster?.count ?? rows) / total(about))} of all`;
    heading.hidden = isRenaming;
    select.hidden = !explorer.canEdit || cluster !== undefined;
    split.hidden = merge.hidden = !canChange || isRenaming;
    split.textContent = cluster && cluster.count > cluster.own ? "Ungroup" : "Split";
    merge.disabled = !explorer.mergedInto;
    rename.disabled = closer.disabled = !canChange;
    closer.hidden = !explorer.canEdit || !about.canRebuild;
    choose.hidden = release.hidden = keep.hidden = !explorer.canEdit;
    zoom.disabled = branch === explorer.root;
  });
  const field = nameField(explorer, naming);
  return html("div", { class: "dc-bar" }, heading, field, select, split, merge, menu.element);
}
