/** Single rows: the tooltip of a point, a click on one, and the search by index label. */
import { type Clustering, clusterOfSlot, nameOf } from "../clustering";
import { html, keyed } from "../dom";
import type { Explorer } from "../explorer";
import { count } from "../format";
import type { Points } from "../points";
import type { Row } from "../protocol";
import { branchOfSlot } from "../tree";
import { titleOf, valueText } from "./coordinates";
import type { Tooltip } from "./tooltip";

/** How long the pointer rests on a point before Python is asked for the row. */
const DWELL_MS = 80;

function rowTitle({ label, cluster }: Row, { clusters }: Clustering): string {
  const name = clusters[cluster] ? nameOf(clusters[cluster]) : "Noise";
  return label ? `Row ${label} · ${name}` : name;
}

export function rowValues({ values, more }: Row): HTMLElement {
  const cells = values.flatMap(([column, value]) => [
    html("span", { class: "dc-muted" }, column),
    html("span", {}, value),
  ]);
  if (more) cells.push(html("span", { class: "dc-action" }, `Click for ${count(more)} more`));
  return html("div", { class: "dc-values" }, ...cells);
}

export function rowsView(explorer: Explorer, tooltip: Tooltip) {
  const { kernel } = explorer;
  let dwell: ReturnType<typeof setTimeout> | undefined;

  /** What the page knows of a row by itself: its two coordinates and its cluster. */
  function sketch(points: Points, point: number): Row {
    const { about, clustering } = explorer.state;
    const { x, y } = points.scatter;
    const slot = points.slot(point);
    const values: Row["values"] = [x, y].map((it) => [titleOf(about, it), valueText(it, point)]);
    const cluster = clusterOfSlot(clustering, slot)?.label ?? (clustering.joined?.[point] ?? 0) - 1;
    return { slot, label: "", cluster, values, more: 0, x: x.values[point], y: y.values[point] };
  }

  function lines(row: Row): HTMLElement[] {
    return [html("strong", {}, rowTitle(row, explorer.state.clustering)), rowValues(row)];
  }

  function showRow(row: Row): void {
    const cluster = explorer.state.clustering.clusters[row.cluster];
    explorer.reveal((cluster ?? branchOfSlot(explorer.state.tree, row.slot)).id);
    explorer.set({ found: row, isStray: !cluster, chosen: [], note: null });
    kernel.store.set({ error: "" });
  }

  /** Have Python's word on the row that is shown: its values, and the cluster that it has now. */
  function refresh(): void {
    const { found } = explorer.state;
    if (!found || !explorer.canEdit) return;
    kernel.ask("row", { slot: found.slot, isWhole: true }).then(
      (row) => {
        const { found: now, isStray } = explorer.state;
        if (now?.slot === row.slot)
          explorer.set({ found: { ...now, ...row }, isStray: isStray && row.cluster < 0 });
      },
      () => {},
    );
  }

  const field = html("input", {
    type: "search",
    class: "dc-search",
    placeholder: "Find a row…",
    "aria-label": "Find a row by its index label",
    ...keyed("/", "Find a row by its index label"),
  });
  const matches = html("span", {
    class: "dc-muted",
    title: "Enter finds the next",
    role: "status",
  });
  let at: number | null = null;
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !field.value) return;
    event.preventDefault();
    at = event.shiftKey ? (at ?? 0) - 1 : (at ?? -1) + 1;
    kernel.ask("find", { text: field.value, at }).then(showRow, explorer.fail);
  });
  field.addEventListener("input", () => {
    at = null;
    explorer.set({ found: null, isStray: false });
    kernel.store.set({ error: "" });
  });
  const search = html("div", { class: "dc-finder" }, matches, field);
  explorer.watch(["status", "found"], ({ found }) => {
    const [place = 0, total = 0] = found?.match ?? [];
    matches.textContent = total > 1 ? `${count(place)} of ${count(total)}` : "";
    search.hidden = !explorer.canEdit;
  });
  explorer.watch(["confirmed"], refresh);

  return {
    search,
    hover(event: PointerEvent, points: Points, point: number): void {
      const row = sketch(points, point);
      tooltip.show(event, ...lines(row));
      clearTimeout(dwell);
      if (!explorer.canEdit) return;
      const mine = setTimeout(async () => {
        const whole = await kernel.ask("row", { slot: row.slot }).catch(() => null);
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
      showRow(sketch(points, point));
      refresh();
    },
  };
}
