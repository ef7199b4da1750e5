/** Which keys are the widget's and which the notebook's, wherever in the widget the focus is. */
import type { Kernel } from "../kernel";

const FIELD = "input:not([type=checkbox], [type=range])";

export function shareKeys(widget: HTMLElement, kernel: Kernel): void {
  // The browser has one undo history for the whole page. Beyond the typing in the focused field it
  // would reach into the notebook's cells.
  let [settled, isTyping] = ["", false];
  for (const type of ["focusin", "change", "input"]) {
    widget.addEventListener(type, (event) => {
      const field = event.target as HTMLInputElement;
      isTyping = type === "input" && field.matches(FIELD);
      if (!isTyping) settled = field.value;
    });
  }

  widget.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isCommand = event.ctrlKey || event.metaKey;
    const isHistory = isCommand && (key === "z" || key === "y");
    const isNotebooks = isCommand || key === "escape" || (key === "enter" && event.shiftKey);
    if (event.defaultPrevented || isHistory || !isNotebooks) event.stopPropagation();
    if (event.defaultPrevented) return;
    if (key === "escape") leave(widget, event.target as HTMLElement);
    if (!isHistory) return;
    const field = event.target as HTMLInputElement;
    const isRedo = key === "y" || event.shiftKey;
    if (isTyping && (isRedo || field.value !== settled)) return;
    event.preventDefault();
    // A key too many while typing should not undo an edit.
    if (!isTyping) kernel.edit({ kind: isRedo ? "redo" : "undo" });
  });
}

/** Give the focus to the cell around the widget, or failing that to the page. */
function leave(widget: HTMLElement, focused: HTMLElement): void {
  focused.blur();
  widget.parentElement?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
}
