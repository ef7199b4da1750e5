/** A button with a sheet beside it, which closes on Escape or when the focus leaves. */
import { button, html } from "../dom";
import type { Explorer } from "../explorer";

const GAP = 6;

export function popup(opener: HTMLElement, name: string, ...content: HTMLElement[]) {
  const sheet = html(
    "div",
    { class: "dc-sheet", role: "dialog", "aria-label": name, tabindex: -1 },
    ...content,
  );
  const element = html("div", { class: "dc-popup" }, opener, sheet);
  function show(isOpen: boolean): void {
    sheet.hidden = !isOpen;
    opener.setAttribute("aria-expanded", String(isOpen));
    if (!isOpen) return;
    place();
    sheet.focus({ preventScroll: true });
  }

  /** Put the sheet inside the widget, on the sides of its button that have more room. */
  function place(): void {
    const frame = sheet.offsetParent?.getBoundingClientRect();
    if (!frame) return;
    const box = opener.getBoundingClientRect();
    const [above, below] = [box.top - frame.top, frame.bottom - box.bottom];
    const isBelow = below >= Math.min(above, sheet.scrollHeight + 2 * GAP);
    const isLeft = box.left - frame.left < frame.right - box.right;
    const left = (isLeft ? box.left : box.right - sheet.offsetWidth) - frame.left;
    Object.assign(sheet.style, {
      left: `${Math.max(GAP, Math.min(left, frame.width - sheet.offsetWidth - GAP))}px`,
      top: isBelow ? `${above + box.height + GAP}px` : "",
      bottom: isBelow ? "" : `${below + box.height + GAP}px`,
      maxHeight: `${(isBelow ? below : above) - 3 * GAP}px`,
    });
  }

  function close(): void {
    if (!sheet.hidden) opener.focus({ preventScroll: true });
    show(false);
  }

  new ResizeObserver(place).observe(sheet);
  element.addEventListener("focusout", ({ relatedTarget }) => {
    if (!element.contains(relatedTarget as Node | null)) show(false);
  });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || sheet.hidden) return;
    event.preventDefault();
    close();
  });
  show(false);
  return { element, sheet, show, close, isOpen: () => !sheet.hidden };
}

/** A line of a menu, with its key if it has one. */
export function option(
  explorer: Explorer,
  close: () => void,
  title: string,
  run: () => unknown,
  key?: string,
): HTMLButtonElement {
  async function act(): Promise<void> {
    close();
    await run();
  }
  const attributes = { class: "dc-option", "aria-keyshortcuts": key };
  return button(title, () => act().catch(explorer.fail), attributes);
}
