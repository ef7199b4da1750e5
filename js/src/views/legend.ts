/** A chip for each cluster, with the label that Python gives it. */
import { type Cluster, markOf, nameOf, noiseOf } from "../clustering";
import { button, html, isChoosing, patch, swatch } from "../dom";
import type { Explorer } from "../explorer";
import { count } from "../format";
import { NOISE } from "../points";

const FIRST_CHIPS = 8;
/** So few more are listed rather than counted. */
const SPARE_CHIPS = 8;

export function legendView(explorer: Explorer): HTMLElement {
  const element = html("div", { class: "dc-legend", role: "group", "aria-label": "Clusters" });
  let clicked: number | null = null;
  const current = () => (explorer.state.isStray ? -1 : explorer.focused.cluster?.label);

  function chip(cluster: Cluster, about: string): HTMLElement {
    const { id, label, name } = cluster;
    const act = (event: MouseEvent) => {
      if (isChoosing(event) && explorer.canEdit) {
        // As in a list of files, the one that was clicked just before counts too.
        const first = clicked === explorer.focused.id && clicked !== id ? explorer.focusedIds : [];
        explorer.choose([...first, ...explorer.partsOf(cluster)]);
        clicked = null;
      } else {
        clicked = id;
        explorer.reveal(id);
        explorer.set({ chosen: [], isRenaming: event.detail === 2 });
      }
    };
    const made = button(swatch(explorer.colour(cluster)), act, {
      class: "dc-chip",
      "data-label": label,
      "data-cluster": id,
      "aria-current": label === current(),
      "aria-pressed": explorer.state.chosen.includes(id) || null,
      title: name,
    });
    if (name !== null) made.append(html("span", { class: "dc-muted" }, String(label)));
    made.append(
      html("span", { class: "dc-chip-name" }, nameOf(cluster)),
      html("span", { class: "dc-muted" }, about + count(cluster.count)),
    );
    made.addEventListener("pointerover", () => explorer.set({ hover: id }));
    return made;
  }

  function draw(): void {
    const { clustering, about } = explorer.state;
    const { clusters } = clustering;
    const mark = markOf(clustering);
    const focused = [...element.children].findIndex((child) => child.matches(":focus"));
    const noise = noiseOf(clustering, about);
    const listed = clusters.length <= FIRST_CHIPS + SPARE_CHIPS ? clusters.length : FIRST_CHIPS;
    const chips = clusters.slice(0, listed).map((cluster) => chip(cluster, mark));
    if (clusters.length > listed)
      chips.push(
        button(`${count(clusters.length - listed)} more…`, showMore, { class: "dc-chip" }),
      );
    if (noise) {
      const parts = [
        swatch(NOISE),
        html("span", {}, "Noise"),
        html("span", { class: "dc-muted" }, mark + count(noise)),
      ];
      chips.push(
        html("span", { class: "dc-chip dc-noise", "data-label": -1, title: "Label -1" }, ...parts),
      );
    }
    patch(element, ...chips);
    (element.children[focused] as HTMLElement | undefined)?.focus({ preventScroll: true });
  }

  function showMore(): void {
    explorer.set({ isListing: true });
  }

  function press(): void {
    const label = String(current());
    for (const made of element.querySelectorAll<HTMLElement>("[data-cluster]")) {
      made.setAttribute("aria-current", String(made.dataset.label === label));
      made.ariaPressed = explorer.state.chosen.includes(Number(made.dataset.cluster))
        ? "true"
        : null;
    }
  }

  element.addEventListener("pointerout", () => explorer.set({ hover: null }));
  explorer.watch(["clustering"], draw);
  explorer.watch(["confirmed"], () => {
    clicked = null;
  });
  explorer.watch(["focus", "isStray", "chosen"], press);
  explorer.watch(["isListing"], ({ isListing }) => {
    element.hidden = isListing;
  });
  return element;
}
