/** The rarer controls of the header. */
import { boxed, html, iconButton, menu } from "../dom";
import type { Explorer } from "../explorer";
import { download, toPng } from "../export";
import { option, popup } from "./popup";

export function moreView(explorer: Explorer, picture: () => Blob): HTMLElement {
  const { kernel } = explorer;
  const { about, status } = explorer.state;
  const fill = html("input", { type: "checkbox", role: "switch" });
  fill.addEventListener("change", () => kernel.edit({ kind: "fill", on: fill.checked }));
  const axis = menu(
    "Tree axis",
    about.axes.map(({ name }, at) => [at, name]),
  );
  axis.value = String(explorer.state.axis);
  axis.addEventListener("change", () => explorer.set({ axis: Number(axis.value) }));

  const action = (title: string, run: () => unknown, key?: string) =>
    option(explorer, () => sheet.close(), title, run, key);
  const list = () => explorer.set({ isListing: !explorer.state.isListing });
  const clear = action("Deselect all", () => kernel.edit({ kind: "clear" }));
  const named = action(
    "Keep the named clusters",
    () => {
      const { parts } = explorer.state.clustering;
      explorer.act(
        "keep",
        parts.filter(({ name }) => name !== null).map(({ id }) => id),
      );
    },
    "W",
  );
  const earlier = action("Earlier work…", async () => {
    const entries = await kernel.ask("earlier", {});
    const offers = entries.filter(({ outcome }) => outcome !== explorer.state.saving?.outcome);
    kernel.store.set({ offers });
    if (!offers.length)
      explorer.set({ note: () => "The journal has no other work on this table." });
  });
  const page = action("Save as HTML", async () => {
    explorer.set({ isExporting: true });
    const text = await kernel
      .ask("html", { look: explorer.look })
      .finally(() => explorer.set({ isExporting: false }));
    download("html", new Blob([text], { type: "text/html" }));
  });
  const filling = html(
    "label",
    { class: "dc-option", title: "Give each noise row the cluster of its nearest clustered row" },
    "Fill the noise",
    fill,
  );
  const opener = iconButton("more", "More", () => sheet.show(!sheet.isOpen()));
  const sheet = popup(
    opener,
    "More",
    action("List the clusters", list, "L"),
    action("Tidy the tree", () => explorer.tidy(), "T"),
    filling,
    named,
    clear,
    earlier,
    html("label", { class: "dc-option" }, "Tree axis", boxed(axis)),
    html("hr"),
    action("Save as SVG", () => download("svg", picture())),
    action("Save as PNG", async () => download("png", await toPng(picture()))),
    page,
  );
  for (const control of [filling, named, clear, earlier, page])
    control.hidden = status === "absent";
  explorer.watch(["clustering", "status"], ({ clustering }) => {
    named.disabled = !explorer.canEdit || clustering.clusters.every(({ name }) => name === null);
    fill.checked = clustering.filled;
    fill.disabled = clear.disabled = earlier.disabled = page.disabled = !explorer.canEdit;
  });
  return sheet.element;
}
