/** Clicks and hovers in the tree. */
import { html, isChoosing } from "../dom";
import type { Explorer } from "../explorer";
import { count } from "../format";
import { largest } from "../layout";
import type { Scene } from "../scene";
import { describe } from "./items";
import type { Tooltip } from "./tooltip";

export function treePointer(
  picture: SVGSVGElement,
  explorer: Explorer,
  tooltip: Tooltip,
  sceneNow: () => Scene | undefined,
): void {
  /** What is under the pointer: the body of a figure, its toggle, or a label or bud to focus. */
  function hit({ target, clientX, clientY }: MouseEvent) {
    // A click on the cut's line is for what lies behind it.
    const behind = () => (picture.getRootNode() as Document).elementsFromPoint(clientX, clientY)[1];
    const front = target as Element;
    const found = (front.matches(".dc-grip") ? behind() : front).closest<SVGElement>(
      "[data-node], [data-branch], [data-toggle], [data-focus]",
    );
    const { node, branch, toggle, focus, others, twigs } = found?.dataset ?? {};
    const figure = sceneNow()?.figures.find(
      (figure) => String(figure.branch.id) === (node ?? branch ?? toggle),
    );
    return {
      figure,
      target: figure ? explorer.targetOn(figure) : explorer.target(focus ? Number(focus) : null),
      isToggle: toggle !== undefined,
      others: Number(others ?? 0),
      twigs: twigs?.split(",").flatMap((id) => explorer.state.tree.byId.get(Number(id)) ?? []),
    };
  }

  picture.addEventListener("click", (event) => {
    const { figure, target, isToggle, twigs } = hit(event);
    if (!target) return;
    const isChoice = isChoosing(event) && explorer.canEdit && !isToggle;
    if (twigs && !isChoice) explorer.show(largest(twigs));
    if (isChoice) explorer.choose([target.id]);
    else if (figure && isToggle) explorer[figure.isTip ? "expand" : "collapse"](figure.branch);
    else if (figure && explorer.canEdit) explorer.toggle(target);
    else explorer.set({ focus: target.id });
    tooltip.hide();
    picture
      .querySelector<SVGElement>("[role=treeitem][tabindex='0']")
      ?.focus({ preventScroll: true });
    if (!figure && !isChoice && event.detail === 2) explorer.set({ isRenaming: true });
  });
  picture.addEventListener("pointermove", (event) => {
    const { figure, target, isToggle, others, twigs } = hit(event);
    const scene = sceneNow();
    if (!target || !scene || event.buttons) return leave();
    const lines = describe(explorer, scene, target);
    if (others) lines.push(html("div", { class: "dc-muted" }, `and ${count(others)} more here`));
    let action = twigs ? "open" : "focus";
    if (figure && isToggle) action = figure.isTip ? "open" : "collapse";
    else if (figure && explorer.canEdit) action = target.cluster ? "deselect" : "select";
    lines.push(html("div", { class: "dc-action" }, `Click to ${action}`));
    explorer.set({ hover: target.id });
    tooltip.show(event, ...lines);
  });
  picture.addEventListener("pointerleave", leave);
  function leave(): void {
    explorer.set({ hover: null });
    tooltip.hide();
  }
}
