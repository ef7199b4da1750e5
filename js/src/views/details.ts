/** Under the panel's bar: what sets the focus apart, its typical rows, or one row's values. */
import { boxed, html, menu } from "../dom";
import type { Explorer } from "../explorer";
import { NOISE } from "../points";
import type { Examples } from "../protocol";
import { drawContrasts, drawWords } from "./explanation";
import { rowValues } from "./rows";

/** Either takes Python a pass over the table, so wait until the focus rests. */
const REST_MS = 120;

export function detailsView(explorer: Explorer): HTMLElement {
  const { kernel } = explorer;
  const shown = menu("Show", [
    ["rest", "What sets it apart"],
    ["sibling", "Against its sibling"],
    ["examples", "Typical rows"],
  ]);
  shown.value = explorer.state.about.isNameless ? "examples" : "rest";
  shown.ariaKeyShortcuts = "R";
  const aside = html("div", { class: "dc-aside" });
  const head = html("div", { class: "dc-subhead" }, boxed(shown), aside);
  const body = html("div", { class: "dc-explanation", tabindex: -1 });
  const cluster = html("div", { class: "dc-details" }, head, body);
  const row = html("div", { class: "dc-details dc-row" });
  let asked = "";
  let rest: ReturnType<typeof setTimeout> | undefined;

  /** What goes beside the menu, and under it. */
  async function fetch(node: number, colour: string): Promise<[Node[], Node]> {
    if (shown.value !== "examples") {
      const contrasts = await kernel.ask("explain", { node, against: shown.value });
      const titles = ["here", shown.value].map((it) =>
        html("span", { class: "dc-side-title" }, it),
      );
      if (contrasts.length) return [titles, drawContrasts(contrasts, colour)];
      return [[], remark("No named column sets it apart from other rows.")];
    }
    const examples = await kernel.ask("examples", { node });
    const hasText = examples.columns.some(({ isText }) => isText);
    const contrasts = hasText
      ? await kernel.ask("explain", { node, against: "rest" }).catch(() => [])
      : [];
    const words = contrasts.find(({ kind }) => kind === "text");
    return [words ? [drawWords(words)] : [], drawExamples(examples)];
  }

  function refresh(): void {
    const { clustering, status, found } = explorer.state;
    const { id, cluster: own, size } = explorer.focused;
    cluster.hidden = !explorer.canEdit || found !== null;
    const colour = own ? explorer.colour(own) : NOISE;
    // A sibling goes by the minimum size, and brings the rows that its clusters have taken.
    const step = shown.value === "sibling" && clustering.step;
    const key = [id, own?.count ?? size, colour, shown.value, step].join();
    if (key === asked || cluster.hidden) return;
    clearTimeout(rest);
    asked = "";
    body.setAttribute("aria-busy", "true");
    if (clustering.isPreview || status !== "ready") return;
    asked = key;
    rest = setTimeout(async () => {
      const [beside, content] = await fetch(id, colour).catch((error: Error): [Node[], Node] => [
        [],
        remark(error.message),
      ]);
      if (asked !== key) return;
      aside.replaceChildren(...beside);
      body.replaceChildren(content);
      body.removeAttribute("aria-busy");
    }, REST_MS);
  }

  shown.addEventListener("change", refresh);
  explorer.watch(["focus", "clustering", "status", "found"], refresh);
  explorer.watch(["found"], ({ found }) => {
    row.hidden = !found;
    const title = html("div", { class: "dc-subhead" }, `Row ${found?.label ?? ""}`);
    row.replaceChildren(...(found ? [title, rowValues(found)] : []));
  });
  return html("div", {}, cluster, row);
}

function remark(words: string): HTMLElement {
  return html("div", { class: "dc-muted" }, words);
}

function drawExamples({ labels, columns }: Examples): HTMLElement {
  const style = (isText: boolean) => ({ class: isText ? "dc-text" : null });
  const titles = columns.map(({ title, isText }) =>
    html("th", { scope: "col", ...style(isText) }, title),
  );
  const rows = labels.map((label, at) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, label),
      ...columns.map(({ cells, isText }) => html("td", style(isText), cells[at])),
    ),
  );
  const head = html("tr", {}, html("th", { scope: "col" }, "row"), ...titles);
  return html(
    "table",
    { class: "dc-examples" },
    html("thead", {}, head),
    html("tbody", {}, ...rows),
  );
}
