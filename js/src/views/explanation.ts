/** The columns that set the focused cluster apart, as small histograms and shares. */
import { html, svg } from "../dom";
import type { Explorer } from "../explorer";
import { percent } from "../format";
import { NOISE } from "../points";
import type { Contrast } from "../protocol";

/** Explaining takes Python a pass over the table, so wait until the focus rests. */
const REST_MS = 120;

export function explanationView(explorer: Explorer): HTMLElement {
  const against = html(
    "select",
    { "aria-label": "Compare with" },
    html("option", { value: "rest" }, "the rest"),
    html("option", { value: "sibling" }, "sibling"),
  );
  const cell = (...content: (Node | string)[]) => html("th", { scope: "col" }, ...content);
  const head = html(
    "tr",
    {},
    html("th", { scope: "col", colspan: 2 }, "What sets it apart"),
    cell("median"),
    cell(html("span", { class: "dc-menu" }, against)),
  );
  const body = html("tbody");
  const columns = html(
    "colgroup",
    {},
    ...["name", "chart", "value", "value"].map((name) =>
      html("col", { class: `dc-${name}-column` }),
    ),
  );
  const element = html(
    "div",
    { class: "dc-explanation" },
    html("table", {}, columns, html("thead", {}, head), body),
  );
  let asked = "";
  let rest: ReturnType<typeof setTimeout> | undefined;

  function refresh(): void {
    const { clustering, status } = explorer.state;
    const { id, cluster, size } = explorer.focused;
    element.hidden = !explorer.canEdit;
    const colour = cluster ? explorer.colour(cluster) : NOISE;
    // A sibling goes by the minimum size, and brings the rows that its clusters have taken.
    const others = against.value === "sibling" ? `sibling ${clustering.step}` : "rest";
    const key = [id, cluster?.count ?? size, colour, others].join();
    if (key === asked || element.hidden) return;
    clearTimeout(rest);
    asked = "";
    body.setAttribute("aria-busy", "true");
    if (clustering.isPreview || status !== "ready") return;
    asked = key;
    rest = setTimeout(async () => {
      const say = (words: string) => [
        html("tr", {}, html("td", { colspan: 4, class: "dc-remark" }, words)),
      ];
      const rows = await explorer.kernel.ask("explain", { node: id, against: against.value }).then(
        (contrasts) =>
          contrasts.length
            ? contrasts.map((contrast) => drawRow(contrast, colour))
            : say("There are no other rows to compare it with."),
        (error: Error) => say(error.message),
      );
      if (asked !== key) return;
      body.replaceChildren(...rows);
      body.removeAttribute("aria-busy");
    }, REST_MS);
  }

  against.addEventListener("change", refresh);
  explorer.watch(["focus", "clustering", "status"], refresh);
  return element;
}

function drawRow(contrast: Contrast, colour: string): HTMLElement {
  const { column, categorical, typicalInside, typicalOutside } = contrast;
  const meaning = categorical ? "share of rows" : "median";
  return html(
    "tr",
    {},
    html("th", { scope: "row", title: column }, column),
    html("td", {}, categorical ? drawShares(contrast, colour) : drawHistogram(contrast, colour)),
    html("td", { class: "dc-strong", title: `${meaning}: ${typicalInside}` }, typicalInside),
    html("td", { class: "dc-muted", title: `${meaning}: ${typicalOutside}` }, typicalOutside),
  );
}

function drawHistogram({ inside, outside, bins }: Contrast, colour: string): HTMLElement {
  const bars = (shares: number[], fill: string, opacity: number) => {
    const most = Math.max(...shares);
    const d = shares
      .map((share, i) => (share ? `M${i},1v${-Math.max(0.05, share / most)}h.85V1Z` : ""))
      .join("");
    return svg("path", { d, fill, opacity });
  };
  const chart = svg(
    "svg",
    { viewBox: `0 0 ${inside.length} 1`, preserveAspectRatio: "none", "aria-hidden": true },
    bars(outside, NOISE, 0.35),
    bars(inside, colour, 0.9),
  );
  return html(
    "div",
    { class: "dc-histogram" },
    html("span", {}, bins[0]),
    chart,
    html("span", {}, bins[1]),
  );
}

/** The one bin is the category that marks the cluster most. */
function drawShares({ inside, outside, bins }: Contrast, colour: string): HTMLElement {
  const bar = (share: number, y: number, fill: string, opacity: number) =>
    svg("rect", { y, width: Math.max(0.005, share), height: 0.42, fill, opacity });
  const title = `${bins[0]}: ${percent(inside[0])} here, ${percent(outside[0])} there`;
  const chart = svg(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": true },
    bar(inside[0], 0, colour, 0.9),
    bar(outside[0], 0.55, NOISE, 0.35),
  );
  return html("div", { class: "dc-shares", title }, html("span", {}, bins[0]), chart);
}
