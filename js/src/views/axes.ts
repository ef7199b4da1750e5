/** What the scatter shows: the menus of its axes and colours, the map's button and the key. */
import { boxed, button, html, keyed, menu, swatch } from "../dom";
import type { Explorer } from "../explorer";
import { NOISE } from "../points";
import type { Edit } from "../protocol";
import { titleOf } from "./coordinates";
import { popup } from "./popup";

export function axesView(explorer: Explorer): HTMLElement[] {
  const { kernel } = explorer;
  const { about } = explorer.state;
  const numbered = (titles: string[]) => titles.map((it, at): [number, string] => [at, it]);
  const [x, y] = ["x", "y"].map((side) => menu(`${side} axis`, numbered(about.coordinates)));
  const colour = menu("Colour by", numbered(about.tints));
  let shown = { x: 0, y: 0, colour: 0 };
  const change = (forth: Edit, back: Edit) =>
    kernel.aside({ forth: () => kernel.edit(forth), back: () => kernel.edit(back) });
  const plot = ([across, up]: number[]) =>
    change({ kind: "plot", x: across, y: up }, { kind: "plot", x: shown.x, y: shown.y });
  for (const it of [x, y])
    it.addEventListener("change", () => plot([Number(x.value), Number(y.value)]));
  colour.addEventListener("change", () =>
    change({ kind: "tint", index: Number(colour.value) }, { kind: "tint", index: shown.colour }),
  );

  const words = html("span");
  const opener = button(words, () => sheet.show(!sheet.isOpen()), {
    class: "dc-button dc-axes-button",
    ...keyed("V", "Axes and colours"),
  });
  const lines = Object.entries({ x, y, Colour: colour }).map(([title, it]) =>
    html("label", { class: "dc-option" }, title, boxed(it)),
  );
  const sheet = popup(opener, "Axes and colours", ...lines);

  let before = about.usual;
  const isMap = () => about.map.join() === [x.value, y.value].join();
  function switchMap(): void {
    if (!isMap()) before = [Number(x.value), Number(y.value)];
    plot(isMap() ? before : about.map);
  }
  const map = button("Map", switchMap, keyed("P", "A layout that keeps neighbours together"));

  explorer.watch(["scatter", "tint", "status", "pending"], ({ scatter, tint, pending }) => {
    shown = { x: scatter.x.index, y: scatter.y.index, colour: tint?.index ?? 0 };
    for (const edit of pending) {
      if (edit.kind === "plot") [shown.x, shown.y] = [edit.x, edit.y];
      if (edit.kind === "tint") shown.colour = edit.index;
    }
    [x.value, y.value, colour.value] = Object.values(shown).map(String);
    const [across, up] = [scatter.x, scatter.y].map((it) => titleOf(about, it));
    words.textContent = isMap() ? "t-SNE" : `${up} by ${across}`;
    opener.disabled = !explorer.canEdit;
    map.hidden = !explorer.canEdit || !about.isWide || !about.map.length;
    map.ariaPressed = String(isMap());
  });
  return [sheet.element, map];
}

/** What the points' colours mean, where they are not the clusters'. */
export function keyView(explorer: Explorer): HTMLElement {
  const element = html("div", { class: "dc-key" });
  explorer.watch(["tint"], ({ tint, about }) => {
    element.hidden = !tint;
    if (!tint) return;
    const { key, palette, isRamp, shades } = tint;
    const entry = (words: string, colour: string) => html("span", {}, swatch(colour), words);
    const ramp = html("span", { class: "dc-ramp" });
    ramp.style.background = `linear-gradient(to right, ${palette.join()})`;
    element.replaceChildren(
      html("strong", {}, about.tints[tint.index]),
      ...(isRamp
        ? [html("span", {}, key[0], ramp, key[1])]
        : key.map((it, at) => entry(it, palette[at]))),
      ...(shades.includes(0) ? [entry(isRamp ? "missing" : "other", NOISE)] : []),
    );
  });
  return element;
}
