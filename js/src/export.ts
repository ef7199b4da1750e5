/** The tree, the scatter and the legend as one picture that stands alone. */
import { markOf, nameOf, noiseOf } from "./clustering";
import { html, svg, textWidth } from "./dom";
import type { Explorer } from "./explorer";
import { count } from "./format";
import { NOISE } from "./points";

const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "paint-order",
  "stroke-dasharray",
  "font-size",
  "font-weight",
  "text-anchor",
  "display",
  "opacity",
];
/** What serves the pointer and means nothing on paper. */
const CONTROLS = ".dc-hit, .dc-rings, .dc-parked, .dc-toggle, .dc-lasso";
const LEGEND = { entries: 60, line: 20, margin: 14 };
const PNG_SCALE = 2;

/** A copy of a picture with the styles that the page gives it written in. */
function freeze(picture: SVGSVGElement, x: number, y: number): SVGElement {
  const copy = picture.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  picture.querySelectorAll("*").forEach((original, i) => {
    const style = getComputedStyle(original);
    for (const name of STYLES) copies[i].setAttribute(name, style.getPropertyValue(name));
  });
  for (const control of copy.querySelectorAll(CONTROLS)) control.remove();
  return svg("g", { transform: `translate(${x},${y})` }, ...copy.children);
}

export function toSvg(explorer: Explorer, widget: HTMLElement): Blob {
  const { about, scatter, clustering, tint } = explorer.state;
  const [tree, axes] = widget.querySelectorAll<SVGSVGElement>(".dc-picture");
  const canvas = widget.querySelector("canvas") as HTMLCanvasElement;
  const [left, right, dots] = [tree, axes, canvas].map((element) =>
    element.getBoundingClientRect(),
  );
  const { color, backgroundColor, fontFamily } = getComputedStyle(widget);
  const width = left.width + right.width;
  const top = Math.max(32, (left.height - right.height) / 2);
  const [dotsX, dotsY] = [left.width + dots.left - right.left, top + dots.top - right.top];
  const [across, up] = [scatter.x, scatter.y].map(({ index }) => about.coordinates[index]);
  const title = `${up} against ${across}${tint ? `, by ${about.tints[tint.index]}` : ""}`;
  const footnote = widget.querySelector(".dc-footnote")?.textContent ?? "";
  const size = (rows: number) => markOf(clustering) + count(rows);
  const parts = [
    freeze(tree, 0, 0),
    svg("image", {
      href: canvas.toDataURL(),
      x: dotsX,
      y: dotsY,
      width: dots.width,
      height: dots.height,
    }),
    freeze(axes, left.width, top),
    svg("text", { x: dotsX, y: dotsY - 10 }, title),
    svg("text", { x: dotsX, y: top + right.height + 12, "font-size": 11 }, footnote),
  ];

  let [x, y] = [LEGEND.margin, Math.max(left.height, top + right.height) + LEGEND.line];
  function entry(words: string, fill: string): void {
    const length = textWidth(words, 12) + 32;
    if (x > LEGEND.margin && x + length > width) [x, y] = [LEGEND.margin, y + LEGEND.line];
    parts.push(
      svg("circle", { cx: x + 5, cy: y - 4, r: 5, fill }),
      svg("text", { x: x + 14, y }, words),
    );
    x += length;
  }
  for (const cluster of clustering.clusters.slice(0, LEGEND.entries)) {
    entry(`${nameOf(cluster)} (${size(cluster.count)})`, explorer.colour(cluster));
  }
  const unlisted = clustering.clusters.length - LEGEND.entries;
  if (unlisted > 0) entry(`and ${count(unlisted)} more`, "none");
  const noise = noiseOf(clustering, about);
  if (noise) entry(`Noise (${size(noise)})`, NOISE);
  if (tint) {
    [x, y] = [LEGEND.margin, y + LEGEND.line];
    const colours = tint.isRamp ? [tint.palette[0], ...tint.palette.slice(-1)] : tint.palette;
    for (const [at, words] of tint.key.entries())
      entry(`${about.tints[tint.index]} ${words}`, colours[at]);
  }

  const height = y + LEGEND.margin;
  const paper = svg("rect", { width, height, fill: backgroundColor });
  const picture = svg(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      fill: color,
      "font-family": fontFamily,
      "font-size": 12,
    },
    paper,
    ...parts,
  );
  return new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
}

export async function toPng(picture: Blob): Promise<Blob> {
  const image = html("img", { src: URL.createObjectURL(picture) });
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = html("canvas", {
    width: image.width * PNG_SCALE,
    height: image.height * PNG_SCALE,
  });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) =>
    canvas.toBlob((png) =>
      png ? resolve(png) : reject(new Error("The picture is too large for a PNG.")),
    ),
  );
}

export function download(extension: string, file: Blob): void {
  const link = html("a", { href: URL.createObjectURL(file), download: `dctree.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
