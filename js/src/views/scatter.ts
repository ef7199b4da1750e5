/** The scatter: its points, zooming, and its links to the tree. */
import { axisBottom, axisLeft } from "d3-axis";
import { scaleLinear } from "d3-scale";
import { pointer, select } from "d3-selection";
import { zoom, zoomIdentity } from "d3-zoom";
import { nameOf } from "../clustering";
import { button, html, onResize, patch, svg } from "../dom";
import type { Explorer } from "../explorer";
import { NOISE, Points, type Span } from "../points";
import { drawTags } from "../tags";
import { axesView, keyView } from "./axes";
import { footnote, ticked, ticksOf } from "./coordinates";
import { lassoView } from "./lasso";
import { rowsView } from "./rows";
import type { Tooltip } from "./tooltip";

const MARGIN = { top: 2, right: 12, bottom: 22, left: 52 };
const PADDING = 8;
const REACH = 8;
const MOST_NAMES = 40;
const MOST_NUMBERS = 5;

export function scatterView(explorer: Explorer, tooltip: Tooltip): HTMLElement {
  const canvas = html("canvas", {
    tabindex: 0,
    role: "img",
    "aria-label": "Scatter of the rows. Plus and minus zoom, arrows pan, Enter lassoes the view.",
  });
  const xAxis = svg("g", { class: "dc-ticks" });
  const yAxis = svg("g", { class: "dc-ticks" });
  const frame = svg("rect", { class: "dc-frame" });
  const marker = svg("circle", { class: "dc-marker", r: 7 });
  const tags = svg("g");
  const lasso = lassoView(explorer, canvas, ([px, py]) => [x.invert(px), y.invert(py)]);
  const inner = svg("g", {}, frame, xAxis, yAxis, tags, marker, lasso.outline);
  const reset = button("Reset zoom", () => surface.call(zoomer.transform, zoomIdentity), {
    class: "dc-button dc-reset",
  });
  const note = html("div", { class: "dc-footnote" });
  const plot = html(
    "div",
    { class: "dc-plot" },
    canvas,
    svg("svg", { class: "dc-picture", "aria-hidden": true }, inner),
    reset,
  );
  const rows = rowsView(explorer, tooltip);
  const controls = html(
    "div",
    { class: "dc-bar" },
    ...axesView(explorer),
    lasso.toggle,
    rows.search,
  );

  let [outerWidth, left, width, height] = [0, MARGIN.left, 0, 0];
  let points = new Points(explorer.state.scatter);
  let transform = zoomIdentity;
  let [x, y] = [scaleLinear(), scaleLinear()];

  /** The scales before any zoom. */
  function unzoomed() {
    const { aspect } = points.scatter;
    let [across, up] = [width / 2 - PADDING, height / 2 - PADDING];
    if (aspect) [across, up] = [Math.min(across, up * aspect), Math.min(up, across / aspect)];
    return [
      scaleLinear([0, 1], [width / 2 - across, width / 2 + across]),
      scaleLinear([0, 1], [height / 2 + up, height / 2 - up]),
    ];
  }

  /** Lay the plot out beside a left margin. Returns the ticks that go in the margin. */
  function layOut(margin: number) {
    [left, width] = [margin, outerWidth - margin - MARGIN.right];
    const corners: [Span, Span] = [
      [0, 0],
      [width, height],
    ];
    zoomer.extent(corners).translateExtent(corners);
    const [across, up] = unzoomed();
    [x, y] = [transform.rescaleX(across), transform.rescaleY(up)];
    return ticksOf(y, points.scatter.y, [height, 0], 45);
  }

  function project(): void {
    if (outerWidth <= 2 * MARGIN.left || height <= 0) return;
    const { scatter } = points;
    const least = scatter.y.kind === "map" ? MARGIN.right : MARGIN.left;
    const yTicks = layOut(Math.max(least, Math.ceil(layOut(left).width) + 10));
    const spacing = Math.max(85, 1.6 * ticksOf(x, scatter.x, [0, width], 85).width);
    const ratio = devicePixelRatio;
    const span = (scale: typeof x): Span => [scale(0) * ratio, scale(1) * ratio];
    // Few points are drawn large and many small, and zooming in thins them out.
    const radius = Math.min(
      3,
      Math.max(
        0.5,
        (9 * Math.sqrt(transform.k)) / (scatter.x.values.length - points.missing.length) ** 0.22,
      ),
    );
    const size = [Math.round(width * ratio), Math.round(height * ratio)];
    // Setting the size blanks a canvas, even where it does not change.
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    canvas.style.cssText = `left:${left}px;top:${MARGIN.top}px;width:${width}px;height:${height}px`;
    points.project(canvas.width, canvas.height, span(x), span(y), radius * ratio);
    inner.setAttribute("transform", `translate(${left},${MARGIN.top})`);
    select(frame).attr("width", width).attr("height", height);
    select(xAxis)
      .attr("transform", `translate(0,${height})`)
      .call(ticked(axisBottom, ticksOf(x, scatter.x, [0, width], spacing)));
    select(yAxis).call(ticked(axisLeft, yTicks));
    reset.hidden = transform.k === 1;
    areTagsStale = true;
    paint();
    mark();
  }

  // One gesture may change the hover, the focus and the clusters: paint once for all of them.
  let [isDue, areTagsStale] = [false, true];
  function paint(): void {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      const { hover, chosen, clustering } = explorer.state;
      const known = new Map(chosen.length ? clustering.parts.map((it) => [it.id, it]) : []);
      const lit = (hover === null ? chosen : [...chosen, hover]).flatMap((id) => {
        const cluster = known.get(id);
        return cluster ? { ...cluster, cluster } : (explorer.target(id) ?? []);
      });
      canvas.getContext("2d")?.putImageData(points.paint(lit), 0, 0);
      if (areTagsStale) writeNames();
      areTagsStale = false;
    });
  }

  /** The clusters with names come first, and then the largest few of the others. */
  function writeNames(): void {
    const { clustering, tint } = explorer.state;
    const { clusters } = clustering;
    const named = clusters.filter(({ name }) => name !== null).slice(0, MOST_NAMES);
    const others = clusters.slice(0, MOST_NUMBERS).filter(({ name }) => name === null);
    const wishes = [...named, ...(clusters.length > 1 ? others : [])].map((cluster) => {
      const own = points.middles(cluster).map((pixel) => pixel.map((it) => it / devicePixelRatio));
      // Above the middle of its points, where a small cluster is not covered by its own name.
      const spots = own
        .slice(0, 1)
        .flatMap(([px, py]) => [-14, 14, -32, 32].map((dy) => [px, py + dy]));
      return {
        id: cluster.id,
        text: nameOf(cluster),
        colour: tint ? NOISE : explorer.colour(cluster),
        spots,
      };
    });
    patch(tags, ...drawTags(wishes, { x: 0, y: 0, width, height }));
  }

  function mark(): void {
    const { found } = explorer.state;
    const [cx, cy] = [x(found?.x ?? Number.NaN), y(found?.y ?? Number.NaN)];
    const isIn = cx >= 0 && cx <= width && cy >= 0 && cy <= height;
    select(marker)
      .attr("display", isIn ? null : "none")
      .attr("cx", isIn ? cx : 0)
      .attr("cy", isIn ? cy : 0);
  }

  const zoomer = zoom<HTMLCanvasElement, unknown>()
    .scaleExtent([1, 20_000])
    .duration(0)
    .clickDistance(4)
    // A bare wheel scrolls the notebook until the scatter has been clicked.
    .filter((event) =>
      event.type === "wheel"
        ? event.ctrlKey || canvas.matches(":focus")
        : !event.button && !lasso.takes(event),
    )
    .on("zoom", (event) => {
      transform = event.transform;
      rows.leave();
      project();
      const edges = [[0, width].map(x.invert), [0, height].map(y.invert)];
      explorer.scroll.zoom = transform.k > 1 ? edges : null;
    });
  const surface = select(canvas).call(zoomer);

  const pointAt = (event: Event) => {
    const [px, py] = pointer(event, canvas).map((at) => at * devicePixelRatio);
    return points.nearest(px, py, REACH * devicePixelRatio);
  };
  canvas.addEventListener("pointerdown", () => canvas.focus({ preventScroll: true }));
  canvas.addEventListener("pointermove", (event) => {
    const point = event.buttons ? null : pointAt(event);
    if (point === null) rows.leave();
    else rows.hover(event, points, point);
  });
  canvas.addEventListener("pointerleave", rows.leave);
  canvas.addEventListener("click", (event) => {
    if (lasso.hasJustEnded()) return;
    const point = pointAt(event);
    if (point === null) explorer.set({ found: null, isStray: false });
    else rows.pick(points, point);
  });
  canvas.addEventListener("keydown", (event) => {
    const step = 40 / transform.k;
    const move = {
      ArrowLeft: [step, 0],
      ArrowRight: [-step, 0],
      ArrowUp: [0, step],
      ArrowDown: [0, -step],
    }[event.key];
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, "0": 0 }[event.key];
    if (event.ctrlKey || event.metaKey) return;
    if (move) surface.call(zoomer.translateBy, move[0], move[1]);
    else if (factor !== undefined) surface.call(zoomer.scaleBy, factor);
    else return;
    event.preventDefault();
  });

  explorer.watch(["scatter"], ({ scatter }) => {
    points = new Points(scatter);
    if (width) surface.call(zoomer.transform, zoomIdentity);
    explorer.set({ found: null, isStray: false });
  });
  explorer.watch(["scatter", "clustering", "tint"], ({ clustering, about, tint }) => {
    points.colour(clustering, about.palette, tint);
    areTagsStale = true;
  });
  explorer.watch(["scatter", "confirmed"], (state) => {
    note.textContent = footnote(points, state);
  });
  explorer.watch(["clustering", "tint", "hover", "chosen"], paint);
  let marked: number | undefined;
  explorer.watch(["found"], ({ found }) => {
    mark();
    const isLost = found && found.slot !== marked && marker.hasAttribute("display");
    if (isLost) surface.call(zoomer.transform, zoomIdentity);
    marked = found?.slot;
  });
  onResize(plot, explorer.signal, (newWidth, newHeight) => {
    const edges = explorer.scroll.zoom;
    [outerWidth, height] = [newWidth, newHeight - MARGIN.top - MARGIN.bottom];
    project();
    if (!edges) return;
    // What was in view stays so, in a plot of another shape too.
    const [[x0, x1], [y0, y1]] = unzoomed().map((scale, at) => edges[at].map(scale));
    const k = Math.max(1, Math.min(width / (x1 - x0), height / (y1 - y0)));
    const centred = zoomIdentity.translate(width / 2, height / 2).scale(k);
    surface.call(zoomer.transform, centred.translate(-(x0 + x1) / 2, -(y0 + y1) / 2));
    explorer.scroll.zoom = edges;
  });
  return html("div", { class: "dc-scatter" }, controls, plot, keyView(explorer), note);
}
