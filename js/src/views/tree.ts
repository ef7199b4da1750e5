/** The picture of the tree: its layers, and panning. */
import { group } from "d3-array";
import { drag } from "d3-drag";
import { select } from "d3-selection";
import { button, html, onResize, patch, svg } from "../dom";
import type { Explorer } from "../explorer";
import { count } from "../format";
import { COLUMN, type Figure, MARGIN, Profiles, Scene } from "../scene";
import { drawAxis } from "./axis";
import { drawBuds } from "./buds";
import { cutView } from "./cut";
import { drawItems } from "./items";
import { treeKeys } from "./keys";
import { treePointer } from "./pointer";
import { drawBadge, drawFork, drawLabel, drawNames, drawShape, drawToggle } from "./shapes";
import type { Tooltip } from "./tooltip";

export function treeView(explorer: Explorer, tooltip: Tooltip) {
  const axis = svg("g", { class: "dc-axis", "aria-hidden": true });
  const shapes = svg("g", { "aria-hidden": true });
  const rings = svg("g", { class: "dc-rings", "aria-hidden": true });
  const items = svg("g", {
    role: "tree",
    "aria-label": "Cluster tree",
    "aria-multiselectable": true,
  });
  const buds = svg("g", { "aria-hidden": true });
  const marks = svg("g", { "aria-hidden": true });
  // An inner picture clips the panned branches at the axis.
  const pane = svg(
    "svg",
    { x: MARGIN.left, role: "presentation" },
    shapes,
    rings,
    items,
    buds,
    marks,
  );
  const cut = cutView(explorer);
  const picture = svg(
    "svg",
    { class: "dc-picture", role: "presentation" },
    axis,
    cut.element,
    pane,
    cut.grip,
  );
  const back = button("← Back", () => explorer.zoomOut(), { title: "Zoom out (Backspace)" });
  const earlier = button("", () => panTo(pan - room() * 0.8), {
    class: "dc-button dc-pan dc-earlier",
  });
  const later = button("", () => panTo(pan + room() * 0.8), { class: "dc-button dc-pan dc-later" });
  const element = html(
    "div",
    { class: "dc-tree" },
    picture,
    html("div", { class: "dc-corner" }, back),
    earlier,
    later,
  );

  let [width, height, pan] = [0, 0, 0];
  let scene: Scene | undefined;
  const room = () => width - MARGIN.left - MARGIN.right;

  function measure(): void {
    const { tree, about, axis: index } = explorer.state;
    if (!height) return;
    arrange(new Profiles(tree, explorer.root, about.axes[index], height));
  }

  function arrange(profiles = scene?.profiles): void {
    if (!profiles) return;
    const before = scene;
    scene = new Scene(profiles, explorer.state.folds, width);
    if (!before) pan = explorer.scroll.pan * scene.column;
    else if (profiles.root.id !== before.profiles.root.id) pan = 0;
    panTo(pan);
  }

  function panTo(wanted: number): void {
    if (!scene) return;
    pan = Math.max(0, Math.min(scene.span - room(), wanted));
    explorer.scroll.pan = pan / scene.column;
    select(pane)
      .attr("width", room())
      .attr("height", height)
      .attr("viewBox", `${MARGIN.left + pan} 0 ${room()} ${height}`);
    const before = Math.ceil(pan / scene.column - 0.1);
    const after = Math.ceil((scene.span - room() - pan) / scene.column - 0.1);
    [earlier.hidden, later.hidden] = [before < 1, after < 1];
    earlier.textContent = `‹ ${count(before)} more`;
    later.textContent = `${count(after)} more ›`;
    paint();
  }

  /** The figures worth drawing: a node may have thousands of children. */
  function inView({ figures, column }: Scene): Figure[] {
    const [middle, focused] = [MARGIN.left + pan + room() / 2, focusedFigure()];
    return figures.filter(
      (figure) => figure === focused || Math.abs(figure.centre - middle) < room() / 2 + column,
    );
  }

  function paint(): void {
    const shown = scene;
    if (!shown) return;
    const figures = inView(shown);
    const children = group(shown.figures, ({ branch }) => branch.parent);
    patch(
      shapes,
      ...shown.figures
        .filter(({ isTip }) => !isTip)
        .map((figure) => drawFork(shown, figure, children.get(figure.trunk.at(-1) ?? null) ?? [])),
      ...figures.map((figure) => drawShape(explorer, shown, figure)),
    );
    patch(buds, ...drawBuds(explorer, shown, figures));
    patch(
      marks,
      ...figures.flatMap((figure) =>
        (figure.isTip ? drawLabel : drawBadge)(explorer, shown, figure),
      ),
      ...figures.filter(({ branch }) => branch.children.length).map(drawToggle),
      ...drawNames(explorer, shown, figures, { x: MARGIN.left + pan, y: 0, width: room(), height }),
    );
    drawItems(items, explorer, shown, figures, focusedFigure());
    const cutAt = cut.draw(shown.profiles.ruler, width);
    patch(axis, ...drawAxis(explorer, shown.profiles.ruler, width, cutAt));
    highlight();
  }

  /** The figure that shows a cluster or a branch: its own, or the collapsed one around it. */
  function figureOf(id: number | null): Figure | undefined {
    const index = explorer.target(id)?.branch.index ?? -1;
    return scene?.figures.findLast(({ branch }) => branch.index <= index && index < branch.end);
  }

  const focusedFigure = () => figureOf(explorer.focused.id) ?? scene?.figures[0];

  function highlight(): void {
    const ring = (name: string, figure?: Figure) =>
      scene && figure ? [svg("path", { class: name, d: scene.path(figure) })] : [];
    const focused = focusedFigure();
    const { branch, cluster } = explorer.focused;
    const isExact = focused?.trunk.includes(branch) && !(explorer.state.isStray && cluster);
    const chosen = new Set(explorer.state.chosen);
    const isChosen = (figure: Figure) => chosen.has(explorer.targetOn(figure).id);
    rings.replaceChildren(
      ...(scene && chosen.size ? inView(scene) : [])
        .filter(isChosen)
        .flatMap((it) => ring("dc-chosen", it)),
      ...ring("dc-hovered", figureOf(explorer.state.hover)),
      // Around a figure that merely holds the focus, a ring would point at the wrong rows.
      ...ring(`dc-focused ${isExact ? "" : "dc-around"}`, focused),
    );
    back.hidden = explorer.state.trail.length === 0;
  }

  function showFocus(): void {
    const figure = focusedFigure();
    if (!scene || !figure) return;
    const x = figure.centre - MARGIN.left;
    if (x < pan || x > pan + room()) panTo(x - room() / 2);
    else drawItems(items, explorer, scene, inView(scene), figure);
  }

  treePointer(picture, explorer, tooltip, () => scene);
  picture.addEventListener(
    "wheel",
    (event) => {
      const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
      if (
        !scene ||
        scene.span <= room() ||
        (!event.shiftKey && Math.abs(sideways) <= Math.abs(event.deltaY))
      )
        return;
      event.preventDefault();
      panTo(pan + sideways);
    },
    { passive: false },
  );
  select(picture).call(
    drag<SVGSVGElement, unknown>()
      .filter((event) => !event.button && (scene?.span ?? 0) > room() + 1)
      .touchable(false) // a finger scrolls the notebook, and pans with the buttons
      .clickDistance(4)
      .on("drag", (event) => panTo(pan - event.dx)),
  );
  items.addEventListener("keydown", (event) => {
    const figure = focusedFigure();
    if (scene && figure) treeKeys(event, explorer, scene.figures, figure);
  });

  onResize(element, explorer.signal, (newWidth, newHeight) => {
    [width, height] = [newWidth, newHeight];
    explorer.fit(Math.max(2, Math.floor(room() / COLUMN.roomy)));
    measure();
  });
  let drawn = explorer.state;
  explorer.watch(
    [
      "tree",
      "trail",
      "axis",
      "folds",
      "clustering",
      "status",
      "focus",
      "isStray",
      "hover",
      "chosen",
    ],
    (state) => {
      const before = drawn;
      drawn = state;
      const differs = (...keys: (keyof typeof state)[]) =>
        keys.some((key) => state[key] !== before[key]);
      if (differs("tree", "trail", "axis")) measure();
      else if (differs("folds")) arrange();
      else if (differs("clustering", "status")) paint();
      else highlight();
      if (differs("focus") && state.clustering === before.clustering) showFocus();
    },
  );

  /** Return what `run` gives while the picture is as wide as the whole tree. */
  function widened<T>(run: () => T): T {
    const before = [width, pan];
    width = Math.max(width, MARGIN.left + (scene?.span ?? 0) + MARGIN.right);
    picture.style.width = `${width}px`;
    arrange();
    try {
      return run();
    } finally {
      [width, pan] = before;
      picture.style.width = "";
      arrange();
    }
  }

  return { element, widened };
}
