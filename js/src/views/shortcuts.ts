/** Which keys are the widget's and which the notebook's, wherever in the widget the focus is. */
import type { Kernel } from "../kernel";

const FIELD = "input:not([type=checkbox], [type=range])";
const NAME = ".dc-rename, .dc-list-name";

/** `dismiss` is what Escape does before it leaves the widget, and tells whether it did anything. */
export function shareKeys(widget: HTMLElement, kernel: Kernel, dismiss: () => boolean): void {
  // The browser has one undo history for the whole page. Beyond the typing in the focused field it
  // would reach into the notebook's cells.
  let [settled, isTyping] = ["", false];
  for (const type of ["focusin", "change", "input"]) {
    widget.addEventListener(type, (event) => {
      const field = event.target as HTMLInputElement;
      isTyping = type === "input" && field.matches(FIELD);
      if (!isTyping) settled = field.value;
      kernel.store.set({ isTyping: field.matches(isTyping ? NAME : ".dc-rename") });
    });
  }

  widget.addEventListener("focusout", () => kernel.store.set({ isTyping: false }));
  // With Shift, JupyterLab would select cells and keep the focus from moving.
  widget.addEventListener("mousedown", (event) => event.shiftKey && event.stopPropagation());
  widget.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isCommand = event.ctrlKey || event.metaKey;
    if (!isCommand && !event.altKey && !event.defaultPrevented) pressControl(widget, event);
    if (key === "escape" && !event.defaultPrevented && dismiss()) event.preventDefault();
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
    // A key too many while typing, or one in a form, should not undo an edit.
    if (!isTyping && !field.closest(".dc-sheet form"))
      kernel.edit({ kind: isRedo ? "redo" : "undo" });
  });
}

/** Press the control that has a key. One in a closed menu counts, and one out of sight does not. */
function pressControl(widget: HTMLElement, event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  const isTyping = (event.target as Element).matches(`${FIELD}, select, textarea, form *`);
  if (isTyping || event.repeat) return;
  const control = [...widget.querySelectorAll<HTMLElement>("[aria-keyshortcuts]")].find(
    (it) =>
      it.ariaKeyShortcuts?.toLowerCase() === key &&
      !it.matches(":disabled, [hidden]") &&
      (it.matches(".dc-option") || it.checkVisibility()),
  );
  if (!control) return;
  event.preventDefault();
  if (control.matches(`${FIELD}, select`)) control.focus();
  else control.click();
}

/**
 * Keep the keys in the widget when the control that has them is disabled, hidden or removed.
 * Returns a function that stops it.
 */
export function holdFocus(widget: HTMLElement): () => void {
  let holder: HTMLElement | null = null;
  const isUsable = (it: HTMLElement) => it.isConnected && !it.closest("[hidden], :disabled");
  widget.addEventListener("focusin", (event) => {
    holder = event.target as HTMLElement;
  });
  widget.addEventListener("focusout", (event) => {
    // A removal tells of the loss before it is done, so look once the present script has ended.
    queueMicrotask(() => {
      if (holder === event.target && isUsable(holder as HTMLElement)) holder = null;
    });
  });
  const observer = new MutationObserver(() => {
    if (holder && !isUsable(holder)) widget.focus({ preventScroll: true });
  });
  observer.observe(widget, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "disabled"],
  });
  return () => observer.disconnect();
}

/** Give the focus to the cell around the widget, or failing that to the page. */
function leave(widget: HTMLElement, focused: HTMLElement): void {
  focused.blur();
  widget.parentElement?.closest<HTMLElement>("[tabindex]")?.focus({ preventScroll: true });
}
