/** The lasso: a line drawn on the scatter, whose branches Python then finds. */
import { pointer } from "d3-selection";
import { iconButton, keyed, svg } from "../dom";
import type { Explorer } from "../explorer";

/** Corners are at least this many pixels apart, and a line with few of them is a click. */
const STEP = 3;
const FEWEST_CORNERS = 3;

/** `shares` gives a pixel as shares of the two coordinates. */
export function lassoView(
  explorer: Explorer,
  canvas: HTMLCanvasElement,
  shares: (pixel: number[]) => number[],
) {
  const outline = svg("path", { class: "dc-lasso" });
  const toggle = iconButton(
    "lasso",
    "Lasso",
    () => explorer.set({ isLassoing: !explorer.state.isLassoing }),
    keyed("A", "Lasso, or Shift+drag"),
  );
  let [isDrawing, endedAt] = [false, -Infinity];
  let pixels: number[][] = [];

  function draw(line: number[][]): void {
    pixels = line;
    outline.setAttribute("d", line.length ? `M${line.join(" ")}Z` : "");
  }

  function send(): void {
    const { x, y } = explorer.state.scatter;
    const corners = pixels.map((pixel) =>
      shares(pixel).map((share, side) => {
        const { low, high } = side ? y : x;
        return low * (1 - share) + high * share;
      }),
    );
    explorer.make({ kind: "lasso", x: x.index, y: y.index, corners });
  }

  const takes = ({ shiftKey }: MouseEvent) =>
    explorer.canEdit && (explorer.state.isLassoing || shiftKey);
  canvas.addEventListener("pointerdown", (event) => {
    isDrawing = !event.button && takes(event);
    if (!isDrawing) return;
    canvas.setPointerCapture(event.pointerId);
    draw([pointer(event, canvas)]);
  });
  // Or the line would select the notebook's text.
  canvas.addEventListener("mousedown", (event) => isDrawing && event.preventDefault());
  canvas.addEventListener("pointermove", (event) => {
    if (!isDrawing) return;
    const [[x, y], [lastX, lastY]] = [pointer(event, canvas), pixels[pixels.length - 1]];
    if (Math.hypot(x - lastX, y - lastY) >= STEP) draw([...pixels, [x, y]]);
  });
  canvas.addEventListener("pointerup", () => {
    if (!isDrawing) return;
    isDrawing = false;
    if (pixels.length < FEWEST_CORNERS) return draw([]);
    endedAt = performance.now();
    send();
  });
  canvas.addEventListener("pointercancel", abandon);
  function abandon(): void {
    isDrawing = false;
    draw([]);
  }
  canvas.addEventListener("keydown", (event) => {
    const [right, bottom] = [canvas.clientWidth, canvas.clientHeight];
    if (event.key === "Escape" && isDrawing) abandon();
    else if (event.key === "Enter" && explorer.state.isLassoing) {
      draw([0, 1, 2, 3].map((at) => [at % 3 ? right : 0, at > 1 ? bottom : 0]));
      send();
    } else return;
    event.preventDefault();
  });
  explorer.watch(["pending", "status"], ({ pending }) => {
    toggle.hidden = !explorer.canEdit;
    if (!isDrawing && !pending.some(({ kind }) => kind === "lasso")) draw([]);
  });
  explorer.watch(["isLassoing"], ({ isLassoing }) => {
    toggle.ariaPressed = String(isLassoing);
    canvas.classList.toggle("dc-lassoing", isLassoing);
    if (isLassoing) canvas.focus({ preventScroll: true });
  });
  /** Whether a click is no more than the end of a line. */
  const hasJustEnded = () => performance.now() - endedAt < 200;
  return { outline, toggle, takes, hasJustEnded };
}
