/** One column in the form of the distance: whether it is used, its scale and its share. */
import { boxed, html, menu } from "../dom";
import { percent } from "../format";
import type { Column, Scaled } from "../protocol";

export const FITTED = ["standard", "robust", "minmax", "log", "quantile"];
const WAYS: Record<Column["kind"], string[]> = {
  number: ["none", ...FITTED, "asinh", "per"],
  vector: ["none", ...FITTED, "per"],
  time: [...FITTED, "per"],
  category: ["none", "per"],
};
const TITLES: Record<string, string> = {
  none: "as it is",
  per: "one unit is…",
  asinh: "asinh of…",
};

export type ColumnRow = ReturnType<typeof columnRow>;

export function named(values: string[]): [string, string][] {
  return values.map((it) => [it, TITLES[it] ?? it]);
}

export function columnRow(column: Column, scaled: Scaled | undefined, usual: string) {
  const ways = WAYS[column.kind];
  const box = html("input", { type: "checkbox" });
  const way = menu(`Scale of ${column.title}`, named(ways));
  const amount = html("input", { class: "dc-amount", "aria-label": `Unit of ${column.title}` });
  const [bar, words] = [html("span", { class: "dc-share-bar" }), html("span")];
  const scaling = html("div", {}, boxed(way), amount);
  const cells = [html("label", {}, box, column.title), scaling, html("div", {}, bar, words)];
  const element = html("tr", {}, ...cells.map((it) => html("td", {}, it)));
  const scale = (wanted: string) => {
    if (ways.includes(wanted)) way.value = wanted;
  };
  box.checked = scaled !== undefined;
  scale(scaled?.way ?? usual);
  amount.value = scaled?.amount || (column.kind === "time" ? "7D" : "1");
  const hasAmount = () => way.value === "per" || way.value === "asinh";
  return {
    column,
    element,
    box,
    scale,
    read: (): Scaled => ({
      at: column.at,
      way: way.value,
      amount: hasAmount() ? amount.value : "",
    }),
    draw(): void {
      scaling.style.visibility = box.checked ? "" : "hidden";
      amount.hidden = !hasAmount();
    },
    showShare(share?: number): void {
      bar.style.width = `${60 * (share ?? 0)}px`;
      words.textContent = share === undefined ? "" : percent(share);
    },
  };
}
