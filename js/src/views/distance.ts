/** The sheet under the header's facts: the columns, their scales, the metric and min_points. */
import { boxed, button, html, keyed, menu } from "../dom";
import type { Explorer } from "../explorer";
import { total } from "../format";
import type { Distance, Form, Scaled } from "../protocol";
import { type ColumnRow, columnRow, FITTED, named } from "./column";
import { popup } from "./popup";

const MOST_LISTED = 200;

export function distanceView(explorer: Explorer, facts: HTMLElement): HTMLElement {
  const opener = button(facts, open, {
    class: "dc-button dc-facts-button",
    ...keyed("D", "Change the distance"),
  });
  const { element, sheet, show, close, isOpen } = popup(opener, "Distance");
  sheet.classList.add("dc-distance");

  async function open(): Promise<void> {
    sheet.replaceChildren(html("div", { class: "dc-muted" }, "Asking Python…"));
    show(!isOpen());
    if (!isOpen()) return;
    const distance = await explorer.kernel.ask("distance", {}).catch(explorer.fail);
    if (distance) sheet.replaceChildren(formView(explorer, distance, close));
  }

  explorer.watch(["status"], () => {
    opener.disabled = !explorer.canEdit;
  });
  return element;
}

function formView(explorer: Explorer, distance: Distance, close: () => void): HTMLElement {
  const { form: present, place } = distance;
  const metric = menu("Metric", named(distance.metrics));
  metric.value = present.metric;
  const minPoints = html("input", { type: "number", class: "dc-number", min: 1, required: "" });
  minPoints.max = String(Math.floor(total(explorer.state.about)));
  minPoints.value = String(present.minPoints);
  const every = menu("Scale all columns", named(["scale all…", "none", ...FITTED]));
  every.options[0].hidden = true;
  const all = html("input", { type: "checkbox", "aria-label": "Use all that are listed" });
  const filter = html("input", {
    type: "search",
    class: "dc-search",
    placeholder: "Find columns…",
    "aria-label": "Find columns",
  });
  const fault = html("div", { class: "dc-fault", role: "status" });
  const apply = html("button", { class: "dc-button dc-primary" }, "Rebuild");

  const used = new Map(present.used.map((it) => [it.at, it]));
  // A column that joins takes the scale that the others have.
  const usual = present.used.find(({ way }) => FITTED.includes(way))?.way ?? "none";
  const rows = distance.columns.map((column) => columnRow(column, used.get(column.at), usual));
  const body = html("tbody");
  const isPlace = ({ column }: ColumnRow) =>
    metric.value === "haversine" && place.includes(column.at);
  const listed = () =>
    rows.filter(({ column }) => column.title.toLowerCase().includes(filter.value.toLowerCase()));

  /** The columns that are in use keep their order. */
  function read(): Form {
    const order = [...used.keys()];
    const rank = ({ at }: Scaled) => (order.indexOf(at) + order.length + 1) % (order.length + 1);
    const chosen = rows.filter(({ box }) => box.checked).map((row) => row.read());
    const scaled = chosen.toSorted((a, b) => rank(a) - rank(b));
    return { metric: metric.value, minPoints: Number(minPoints.value), used: scaled };
  }

  let asked: Form;
  async function check(): Promise<void> {
    const form = read();
    asked = form;
    all.checked = listed().every(({ box }) => box.checked);
    for (const row of rows) row.draw();
    const shares = await explorer.kernel.ask("shares", { form }).catch((error: Error) => error);
    if (asked !== form) return;
    fault.textContent = shares instanceof Error ? shares.message : "";
    apply.disabled = shares instanceof Error;
    const known = shares instanceof Error ? [] : shares;
    const byColumn = new Map(form.used.map(({ at }, i) => [at, known[i]]));
    for (const row of rows) row.showShare(byColumn.get(row.column.at));
  }

  function list(): void {
    body.replaceChildren(
      ...listed()
        .slice(0, MOST_LISTED)
        .map((row) => row.element),
    );
    if (listed().length > MOST_LISTED)
      body.append(html("tr", {}, html("td", { colspan: 3 }, "Find columns to list the others.")));
    check();
  }

  metric.addEventListener("change", () => {
    for (const row of metric.value === "haversine" ? rows : []) {
      row.box.checked = isPlace(row);
      if (isPlace(row)) row.scale("none");
    }
    check();
  });
  every.addEventListener("change", () => {
    for (const row of rows) if (!isPlace(row)) row.scale(every.value);
    every.selectedIndex = 0;
    check();
  });
  all.addEventListener("change", () => {
    for (const { box } of listed()) box.checked = all.checked;
    check();
  });
  body.addEventListener("change", check);
  minPoints.addEventListener("change", check);
  filter.addEventListener("input", list);
  filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());

  const titles = [html("label", {}, all, filter), boxed(every), "Share"];
  const head = html("tr", {}, ...titles.map((it) => html("th", { scope: "col" }, it)));
  const table = html("table", {}, html("thead", {}, head), body);
  const element = html(
    "form",
    {},
    html(
      "div",
      { class: "dc-form-line" },
      html("label", {}, "Metric", boxed(metric)),
      html(
        "label",
        { title: "More rows to a core row smooth the density" },
        "min_points",
        minPoints,
      ),
    ),
    html("div", { class: "dc-columns", hidden: rows.length ? null : "" }, table),
    html("div", { class: "dc-form-line" }, fault, button("Cancel", close), apply),
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    const form = read();
    close();
    if (JSON.stringify(form) !== JSON.stringify(present))
      explorer.kernel.edit({ kind: "rebuild", form });
  });
  list();
  return element;
}
