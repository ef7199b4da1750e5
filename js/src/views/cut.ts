/** The line that cuts the tree at one height, and its handle. */
import { drag } from "d3-drag";
import { select, selectAll } from "d3-selection";
import { svg, textWidth } from "../dom";
import type { Explorer } from "../explorer";
import { exactly, simplest } from "../format";
import type { Edit } from "../protocol";
import type { Ruler } from "../ruler";
import { MARGIN } from "../scene";

/** Where the line rests while nothing is cut: above the root, out of the way. */
const PARKED = MARGIN.top - 26;
const BELOW = MARGIN.bottom - 12;
const GRIP = 4;
const KEY_STEPS: Record<string, number> = { ArrowUp: -4, ArrowDown: 4, PageUp: -40, PageDown: 40 };

export function cutView(explorer: Explorer) {
  const line = svg("path", { class: "dc-cut-line" });
  const pill = svg("rect", { x: 4, y: -11, height: 22, rx: 11 });
  const text = svg("text", { x: 11, y: 4 });
  const handle = svg(
    "g",
    { class: "dc-handle", role: "slider", tabindex: 0, "aria-orientation": "vertical" },
    pill,
    text,
  );
  const element = svg("g", { class: "dc-cut" }, line, handle);
  // The line lies behind the branches, and is taken hold of in front of them.
  const grip = svg("rect", { class: "dc-hit dc-grip", height: 2 * GRIP });
  let ruler: Ruler;
  let y = PARKED;
  let draft: Edit | null = null;

  function moveTo(wanted: number, direction = 0): void {
    const at = Math.max(ruler.top, Math.min(ruler.bottom, wanted));
    const height = ruler.height(at);
    // A short number reads better in code, and within half a pixel nobody can tell.
    const rounded = simplest(
      height,
      Math.min(...[-0.5, 0.5].map((step) => Math.abs(ruler.height(at + step) - height))),
    );
    const { cut } = explorer.state.clustering;
    // At an end, or from beyond one, the nearest place in the picture lies the wrong way.
    if (cut !== null && direction && Math.sign(cut - rounded) !== direction) return;
    draft = { kind: "cut", height: rounded };
    explorer.kernel.rehearse(draft);
  }

  /** With no cut the clusters stay as they were before the line was taken hold of. */
  function park(): void {
    draft = null;
    explorer.kernel.rehearse(null);
    if (explorer.state.clustering.cut !== null) draft = { kind: "cut", height: null };
    explorer.kernel.rehearse(draft);
  }

  function release(): void {
    if (draft) explorer.kernel.edit(draft);
    draft = null;
  }

  selectAll<SVGElement, unknown>([handle, grip]).call(
    drag<SVGElement, unknown>()
      .container(() => element.ownerSVGElement as SVGSVGElement)
      .filter((event) => !event.button && explorer.canEdit)
      .subject(() => ({ x: 0, y }))
      .on("start", () => handle.focus({ preventScroll: true }))
      .on("drag", (event) => (event.y < (PARKED + ruler.top) / 2 ? park() : moveTo(event.y)))
      .on("end", () => {
        release();
        handle.focus({ preventScroll: true });
      }),
  );
  handle.addEventListener("keydown", (event) => {
    const isParking = event.key === "Home" || event.key === "Delete";
    if (!explorer.canEdit || !(isParking || Object.hasOwn(KEY_STEPS, event.key))) return;
    event.preventDefault();
    if (isParking) park();
    else moveTo(y + KEY_STEPS[event.key], Math.sign(KEY_STEPS[event.key]));
  });
  handle.addEventListener("keyup", release);
  handle.addEventListener("blur", release);

  /** Returns the pixel at which the line lies. */
  function draw(newRuler: Ruler, width: number): number {
    ruler = newRuler;
    const { about, axis, clustering } = explorer.state;
    const { name } = about.axes[axis];
    const { cut, readings } = clustering;
    const side = cut === null ? 0 : ruler.side(cut);
    const beyond = side < 0 ? PARKED : ruler.bottom + BELOW;
    y = cut === null ? PARKED : side ? beyond : ruler.y(cut);
    // The value alone keeps the handle on the axis, clear of the branches.
    let words = `drag to cut by ${name}`;
    // On the first axis it is the argument of the cut: eps, or a density that is minus the height.
    if (cut !== null) words = axis ? ruler.read(cut, readings[axis]) : exactly(Math.abs(cut));
    if (side) words += `, ${side < 0 ? "above" : "below"} this view`;
    text.textContent = `${"↑↕↓"[side + 1]} ${words}`;
    const length = textWidth(text.textContent, 11) + 15;
    pill.setAttribute("width", String(length));
    line.setAttribute("d", side ? "" : `M${MARGIN.left},0H${width - MARGIN.right}`);
    select(element)
      .attr("transform", `translate(0,${y})`)
      .attr("display", cut === null && !explorer.canEdit ? "none" : null)
      .classed("dc-parked", cut === null);
    select(grip)
      .attr("x", length + 4)
      .attr("y", y - GRIP)
      .attr("width", side || !explorer.canEdit ? 0 : Math.max(0, width - length - MARGIN.right));
    select(handle)
      .attr("aria-label", `Cut by ${name}`)
      .attr(
        "aria-valuenow",
        Math.round((100 * (ruler.bottom - ruler.y(cut ?? Infinity))) / (ruler.bottom - ruler.top)),
      )
      .attr("aria-valuetext", cut === null ? "no cut" : `${name} ${words}`);
    return y;
  }

  return { element, grip, draw };
}
