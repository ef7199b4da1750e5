/** One whole view of the widget. */
import { html } from "../dom";
import { Explorer, type Look } from "../explorer";
import { toSvg } from "../export";
import type { Kernel } from "../kernel";
import { headerView } from "./header";
import { legendView } from "./legend";
import { hintsView, statusView } from "./notices";
import { panelView } from "./panel";
import { offerView, savingView } from "./saving";
import { scatterView } from "./scatter";
import { shareKeys } from "./shortcuts";
import { Tooltip } from "./tooltip";
import { treeView } from "./tree";

/** Draw a view in `host`. Returns a function that removes it. */
export function mount(host: HTMLElement, kernel: Kernel, look: Look | null): () => void {
  const life = new AbortController();
  const explorer = new Explorer(kernel, life.signal, look);
  const tooltip = new Tooltip();
  const tree = treeView(explorer, tooltip);
  const side = html(
    "div",
    { class: "dc-side" },
    scatterView(explorer, tooltip),
    panelView(explorer),
  );
  const picture = (): Blob => tree.widened(() => toSvg(explorer, element));
  const element = html(
    "div",
    { class: "dc-widget", tabindex: -1 },
    headerView(explorer, picture),
    offerView(explorer),
    hintsView(explorer),
    html("div", { class: "dc-body" }, tree.element, side),
    legendView(explorer),
    statusView(explorer),
    savingView(explorer),
    tooltip.element,
  );
  shareKeys(element, kernel);
  explorer.watch(["pending", "status"], ({ pending, status }) => {
    element.dataset.status = status;
    element.dataset.pending = String(pending.length);
  });
  host.append(element);
  return () => {
    life.abort();
    element.remove();
  };
}
