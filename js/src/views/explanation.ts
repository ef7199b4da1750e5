/** The columns that set the focused cluster apart, as small histograms and shares. */
import { html, svg } from "../dom";
import { percent } from "../format";
import { NOISE } from "../points";
import type { Contrast } from "../protocol";

export function drawContrasts(contrasts: Contrast[], colour: string): HTMLElement {
  const rows = contrasts.map((contrast) => drawRow(contrast, colour));
  return html("table", { class: "dc-contrasts" }, html("tbody", {}, ...rows));
}

/** The telling words of a text column. */
export function drawWords({ bins, column }: Contrast): HTMLElement {
  const words = bins[0].split(", ").map((word) => html("span", {}, word));
  return html("div", { class: "dc-words", title: `The telling words of ${column}` }, ...words);
}

function drawRow(contrast: Contrast, colour: string): HTMLElement {
  const { column, kind, typicalInside, typicalOutside, bins } = contrast;
  const what = kind === "text" ? `with “${bins[0].split(", ")[0]}”` : "of the rows";
  const cell = (value: string, style: string) =>
    html(
      "td",
      { class: style, title: kind === "numeric" ? `median ${value}` : `${value} ${what}` },
      value,
    );
  const draw = kind === "numeric" ? drawHistogram : kind === "text" ? drawWords : drawShares;
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, column),
    html("td", { class: "dc-chart" }, draw(contrast, colour)),
    cell(typicalInside, "dc-strong"),
    cell(typicalOutside, "dc-muted"),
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
