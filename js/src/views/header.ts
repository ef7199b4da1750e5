/** What the tree was built from, and the controls that act on the whole clustering. */
import { scaleLog } from "d3-scale";
import { button, html, iconButton, keyed } from "../dom";
import type { Explorer } from "../explorer";
import { plural, simplest, total } from "../format";
import { codeView } from "./code";
import { distanceView } from "./distance";
import { moreView } from "./more";

const SLIDER_STEPS = 100;

export function headerView(explorer: Explorer, picture: () => Blob): HTMLElement {
  const { about, status } = explorer.state;
  const facts = about.facts.join(" · ");
  const within = about.within.length ? ` of “${about.within.at(-1)}”` : "";
  const words = html("span", { class: "dc-muted", title: facts }, facts);
  const canRebuild = about.canRebuild && status !== "absent";
  const outer = about.within.at(-2) ?? "All rows";
  const back = button(
    `← ${outer}`,
    () => explorer.kernel.edit({ kind: "back" }),
    keyed("O", "End this closer look"),
  );
  back.hidden = !within || !canRebuild;
  const title = html(
    "div",
    { class: "dc-facts" },
    back,
    html("strong", {}, plural(about.rows, about.noun) + within),
    canRebuild ? distanceView(explorer, words) : words,
  );
  const undo = iconButton("undo", "Undo", () => explorer.kernel.edit({ kind: "undo" }));
  const redo = iconButton("redo", "Redo", () => explorer.kernel.edit({ kind: "redo" }));
  const history = html("div", { class: "dc-history" }, undo, redo);
  explorer.watch(["canUndo", "canRedo", "status"], ({ canUndo, canRedo }) => {
    undo.disabled = !explorer.canEdit || !canUndo;
    redo.disabled = !explorer.canEdit || !canRedo;
    history.style.visibility = canUndo || canRedo ? "" : "hidden";
  });
  const edits = status === "absent" ? [] : [...methodsView(explorer), sizeView(explorer)];
  if (edits.length) title.append(history);
  const controls = html(
    "div",
    { class: "dc-controls" },
    ...edits,
    codeView(explorer),
    moreView(explorer, picture),
  );
  return html("div", { class: "dc-header" }, title, controls);
}

function methodsView(explorer: Explorer): HTMLElement[] {
  const { methods, axes } = explorer.state.about;
  const state = (value: string, title: string) => html("option", { value, hidden: "" }, title);
  const options = methods.map(({ name, title }) => html("option", { value: name }, title));
  const menu = html(
    "select",
    { "aria-label": "Select clusters" },
    state("hand", "by hand"),
    state("code", "from code"),
    state("cut", `by ${axes[0].name}`),
    ...options,
  );
  const k = html("input", {
    type: "number",
    class: "dc-number",
    min: 1,
    "aria-label": "Number of clusters",
  });
  const showK = updater(k);
  const apply = () =>
    explorer.kernel.edit({ kind: "method", name: menu.value, k: Number(k.value) });
  menu.addEventListener("change", apply);
  k.addEventListener("change", apply);
  explorer.watch(["clustering", "pending", "status"], ({ clustering, pending }) => {
    menu.disabled = k.disabled = !explorer.canEdit;
    if (pending.some(({ kind }) => kind === "method")) return;
    menu.value = clustering.origin;
    k.hidden = !methods.find(({ name }) => name === clustering.origin)?.takesK;
    showK(Math.max(k.hidden ? 2 : 1, clustering.clusters.length));
  });
  return [html("label", { class: "dc-menu" }, html("span", {}, "Select"), menu), k];
}

function sizeView(explorer: Explorer): HTMLElement {
  const { about } = explorer.state;
  const { leastSize } = about;
  const scale = scaleLog([leastSize, Math.max(3, total(about) / 2)], [0, SLIDER_STEPS]);
  const slider = html("input", {
    type: "range",
    min: 0,
    max: SLIDER_STEPS,
    "aria-hidden": true,
    tabindex: -1,
  });
  const field = html("input", {
    type: "number",
    class: "dc-number dc-plain",
    min: leastSize,
    "aria-label": "Minimum cluster size",
  });
  const showSize = updater(field);
  const apply = () => explorer.kernel.edit({ kind: "resize", size: Number(field.value) });
  slider.addEventListener("input", () => {
    const size = scale.invert(Number(slider.value));
    field.value = String(Math.round(simplest(size, size * 0.04)));
  });
  slider.addEventListener("change", apply);
  field.addEventListener("change", apply);
  explorer.watch(["clustering", "status"], ({ clustering }) => {
    slider.disabled = field.disabled = !explorer.canEdit;
    slider.value = String(scale(clustering.minSize));
    showSize(clustering.minSize);
  });
  return html(
    "div",
    { class: "dc-size", title: "The fewest rows that make a branch" },
    html("span", { class: "dc-muted" }, "min size"),
    slider,
    field,
  );
}

/** A function that shows a number in a field, unless the user is in the middle of typing one. */
function updater(field: HTMLInputElement): (value: number) => void {
  let isTyping = false;
  for (const type of ["input", "change", "blur"]) {
    field.addEventListener(type, () => {
      isTyping = type === "input";
    });
  }
  return (value) => {
    if (!isTyping) field.value = String(value);
  };
}
