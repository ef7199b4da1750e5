/** The keys of the tree, which follow the ARIA tree pattern. */
import type { Explorer } from "../explorer";
import { largest } from "../layout";
import type { Figure } from "../scene";

export function treeKeys(
  event: KeyboardEvent,
  explorer: Explorer,
  figures: Figure[],
  figure: Figure,
): void {
  if (event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter"))
    return;
  const { branch, isTip, depth } = figure;
  const index = figures.indexOf(figure);
  const go = (to?: Figure) => to && explorer.set({ focus: explorer.targetOn(to).id });
  const actions: Record<string, () => void> = {
    ArrowDown: () => go(figures[index + 1]),
    ArrowUp: () => go(figures[index - 1]),
    Home: () => go(figures[0]),
    End: () => go(figures.at(-1)),
    ArrowRight() {
      if (!isTip) go(figures[index + 1]);
      else if (branch.children.length) explorer.expand(branch);
    },
    ArrowLeft() {
      if (!isTip) explorer.collapse(branch);
      else go(figures.slice(0, index).findLast((above) => above.depth < depth));
    },
    " ": () => explorer.canEdit && explorer.toggle(explorer.targetOn(figure)),
    "*": () => explorer.show(largest(figure.twigs)),
    Enter: () => explorer.zoomIn(),
    Backspace: () => explorer.zoomOut(),
  };
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}
