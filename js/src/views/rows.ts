/** Single rows: the tooltip of a point, a click on one, and the search by index label. */
import { type Cluster, clusterOfSlot, nameOf } from "../clustering";
import { html } from "../dom";
import type { Explorer } from "../explorer";
import { measure } from "../format";
import type { Points } from "../points";
import type { Row } from "../protocol";
import { branchOfSlot } from "../tree";
import type { Tooltip } from "./tooltip";

/** How long the pointer rests on a point before Python is asked for the row. */
const DWELL_MS = 80;

export function rowsView(explorer: Explorer, tooltip: Tooltip) {
  let dwell: ReturnType<typeof setTimeout> | undefined;

  function clusterOf({ cluster }: Row): Cluster | undefined {
    return explorer.state.clustering.clusters[cluster];
  }

  /** What the page knows of a row by itself: its two coordinates and its cluster. */
  function sketch(points: Points, point: number): Row {
    const { about, clustering } = explorer.state;
    const { x, y } = points.scatter;
    const slot = points.slot(point);
    const values: Row["values"] = [x, y].map(({ index, low, high, values }) => [
      about.coordinates[index],
      measure(low + values[point] * (high - low), 5),
    ]);
    const cluster = clusterOfSlot(clustering, slot)?.label ?? (clustering.joined?.[point] ?? 0) - 1;
    return { slot, label: "", cluster, values, x: x.values[point], y: y.values[point] };
  }

  function lines(row: Row): HTMLElement[] {
    const cluster = clusterOf(row);
    const title = [row.label && `Row ${row.label}`, cluster ? nameOf(cluster) : "Noise"]
      .filter(Boolean)
      .join(" · ");
    const cells = row.values.flatMap(([column, value]) => [
      html("span", { class: "dc-muted" }, column),
      html("span", {}, value),
    ]);
    return [html("strong", {}, title), html("div", { class: "dc-values" }, ...cells)];
  }

  function find(row: Row): void {
    explorer.reveal((clusterOf(row) ?? branchOfSlot(explorer.state.tree, row.slot)).id);
    explorer.set({ found: row });
  }

  const search = html("input", {
    type: "search",
    class: "dc-search",
    placeholder: "Find a row…",
    "aria-label": "Find a row by its index label",
  });
  search.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !search.value) return;
    explorer.kernel.ask("find", { text: search.value }).then((row) => {
      find(row);
      const values = row.values.map((pair) => pair.join(" ")).join(", ");
      explorer.set({ error: "", note: () => `${lines(row)[0].textContent}: ${values}` });
    }, explorer.fail);
  });
  search.addEventListener("input", () => explorer.set({ found: null }));
  explorer.watch(["status"], () => {
    search.hidden = !explorer.canEdit;
  });

  return {
    search,
    hover(event: PointerEvent, points: Points, point: number): void {
      const row = sketch(points, point);
      tooltip.show(event, ...lines(row));
      clearTimeout(dwell);
      if (!explorer.canEdit) return;
      const mine = setTimeout(async () => {
        const whole = await explorer.kernel.ask("row", { slot: row.slot }).catch(explorer.fail);
        if (whole && dwell === mine) tooltip.show(event, ...lines(whole));
      }, DWELL_MS);
      dwell = mine;
    },
    leave(): void {
      clearTimeout(dwell);
      dwell = undefined;
      tooltip.hide();
    },
    pick(points: Points, point: number): void {
      find(sketch(points, point));
    },
  };
}
