/** What the notebook around the widget tells of its link to Python. */
import type { AnyModel } from "@anywidget/types";

/** A link that is "unreachable" may come back. */
export type Reach = "live" | "unreachable" | "gone";

interface Signal {
  connect(slot: () => void): void;
  disconnect(slot: () => void): void;
}

interface Connection {
  status: string;
  connectionStatus: string;
  isDisposed: boolean;
  statusChanged?: Signal;
  connectionStatusChanged?: Signal;
  disposed?: Signal;
}

/** Jupyter's connection to its kernel. Other hosts show none. */
export function connectionOf(model: AnyModel): Connection | undefined {
  return (model.widget_manager as { kernel?: Connection } | undefined)?.kernel ?? undefined;
}

/** The height to which the host cuts an output, as marimo's editor does, if it does. */
export function roomFor(widget: HTMLElement): number | null {
  const around = (it: Element) => it.parentElement ?? (it.getRootNode() as ShadowRoot).host;
  let padding = 0;
  for (let box = around(widget); box; box = around(box)) {
    const { maxHeight, paddingTop, paddingBottom } = getComputedStyle(box);
    padding += Number.parseFloat(paddingTop) + Number.parseFloat(paddingBottom) || 0;
    if (/^[\d.]+px$/.test(maxHeight)) return Number.parseFloat(maxHeight) - padding;
  }
  return null;
}

/**
 * Report the link's state now and as it changes. Silence cannot tell, for a busy kernel is silent
 * too. Returns a function that stops the reports.
 */
export function watchHost(model: AnyModel, report: (reach: Reach) => void): () => void {
  const connection = connectionOf(model);
  // A widget that Jupyter revived from saved state has no kernel, and nor has its layout.
  const isRevived = model.get("layout")?.comm_live === false;
  function check(): void {
    const { isDisposed, status = "", connectionStatus = "connected" } = connection ?? {};
    if (isRevived || isDisposed || /restarting|terminating|dead/.test(status)) report("gone");
    else report(connectionStatus === "connected" ? "live" : "unreachable");
  }
  const signals = [
    connection?.statusChanged,
    connection?.connectionStatusChanged,
    connection?.disposed,
  ];
  for (const signal of signals) signal?.connect(check);
  check();
  return () => {
    for (const signal of signals) signal?.disconnect(check);
  };
}
