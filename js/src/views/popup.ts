/** A button with a sheet under it, which closes on Escape or when the focus leaves. */
import { html } from "../dom";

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
    if (isOpen) sheet.focus({ preventScroll: true });
  }
  element.addEventListener("focusout", ({ relatedTarget }) => {
    if (!element.contains(relatedTarget as Node | null)) show(false);
  });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || sheet.hidden) return;
    event.preventDefault();
    opener.focus();
    show(false);
  });
  show(false);
  return { element, show, isOpen: () => !sheet.hidden };
}
