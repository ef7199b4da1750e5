/** One whole view of the widget. */
import { html, onResize } from "../dom";
import { Explorer, type Look } from "../explorer";
import { toSvg } from "../export";
import { roomFor } from "../host";
import type { Kernel } from "../kernel";
import { Naming } from "../naming";
import { headerView } from "./header";
import { legendView } from "./legend";
import { listView } from "./list";
import { hintsView, jobsView, statusView } from "./notices";
import { panelView } from "./panel";
import { offerView, savingView } from "./saving";
import { scatterView } from "./scatter";
import { holdFocus, shareKeys } from "./shortcuts";
import { Tooltip } from "./tooltip";
import { treeView } from "./tree";

/** Draw a view in `host`. Returns a function that removes it. */
export function mount(host: HTMLElement, kernel: Kernel, look: Look | null): () => void {
  const element = html("div", { class: "dc-widget", tabindex: -1 });
  const dismissed = new Set<string>();
  let life = new AbortController();
  let explorer: Explorer | undefined;
  shareKeys(element, kernel, () => explorer?.dismiss() ?? false);
  const stopHolding = holdFocus(element);
  // Another tree has other nodes, rows and columns, so it gets a view with no memory of the last.
  const stopWatching = kernel.store.watch(["about"], () => {
    life.abort();
    life = new AbortController();
    const isListing = explorer?.state.isListing ?? false;
    explorer = new Explorer(kernel, life.signal, look);
    explorer.set({ isListing });
    element.replaceChildren(...parts(explorer, element, dismissed));
  });
  host.append(element);
  return () => {
    stopWatching();
    stopHolding();
    life.abort();
    element.remove();
  };
}

function parts(explorer: Explorer, element: HTMLElement, dismissed: Set<string>): HTMLElement[] {
  const [tooltip, naming] = [new Tooltip(), new Naming(explorer)];
  const tree = treeView(explorer, tooltip);
  const side = html(
    "div",
    { class: "dc-side" },
    scatterView(explorer, tooltip),
    panelView(explorer, naming),
  );
  const picture = (): Blob => tree.widened(() => toSvg(explorer, element));
  const header = headerView(explorer, picture);
  explorer.watch(["pending", "status", "jobs"], ({ pending, status, jobs }) => {
    element.dataset.status = status;
    element.dataset.pending = String(pending.length + jobs.length);
  });
  onResize(header, explorer.signal, () => {
    const room = roomFor(element);
    element.style.maxHeight = room ? `${room}px` : "";
    element.classList.toggle("dc-capped", room !== null);
  });
  return [
    header,
    jobsView(explorer),
    offerView(explorer),
    hintsView(explorer, dismissed),
    html("div", { class: "dc-body" }, tree.element, side),
    legendView(explorer),
    listView(explorer, naming),
    statusView(explorer),
    savingView(explorer),
    tooltip.element,
  ];
}
