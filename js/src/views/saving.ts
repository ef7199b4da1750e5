/** The work's safety: earlier work to restore, and where the present work is saved. */
import { button, html, iconButton } from "../dom";
import type { Explorer } from "../explorer";
import { listing, plural } from "../format";
import type { Earlier } from "../protocol";

const NAMED = 3;
const when = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

function describe({ time, clusters, names }: Earlier): string {
  const named = names.length ? `, with ${listing(names, NAMED)}` : "";
  return `${when.format(time * 1000)}: ${plural(clusters, "cluster")}${named}`;
}

export function offerView(explorer: Explorer): HTMLElement {
  const { kernel } = explorer;
  const only = html("span", { class: "dc-offered" });
  const menu = html("select", { "aria-label": "Earlier work" });
  const several = html("span", { class: "dc-menu" }, menu);
  const dismiss = () => kernel.store.set({ offers: [] });
  function restore(): void {
    kernel.edit({ kind: "restore", step: explorer.state.offers[menu.selectedIndex].step });
    element.closest<HTMLElement>(".dc-widget")?.focus({ preventScroll: true });
    dismiss();
  }
  const element = html(
    "div",
    { class: "dc-offer", role: "note" },
    html("strong", {}, "Earlier work on this table"),
    only,
    several,
    button("Restore", restore, { class: "dc-button dc-primary" }),
    iconButton("close", "Dismiss", dismiss),
  );
  let listed: Earlier[] = [];
  explorer.watch(["offers", "status"], ({ offers }) => {
    element.hidden = !offers.length || !explorer.canEdit;
    if (offers === listed) return;
    listed = offers;
    [only.hidden, several.hidden] = [offers.length > 1, offers.length < 2];
    only.textContent = offers.length === 1 ? describe(offers[0]) : "";
    menu.replaceChildren(...offers.map((offer) => html("option", {}, describe(offer))));
  });
  return element;
}

export function savingView(explorer: Explorer): HTMLElement {
  const { kernel } = explorer;
  const words = html("span", { role: "status" });
  const line = html("code");
  const copy = button("Copy", async () => {
    getSelection()?.selectAllChildren(line); // for the keys, where the clipboard is closed
    await navigator.clipboard?.writeText(line.textContent).then(
      () => copy.replaceChildren("Copied"),
      () => {},
    );
  });
  copy.addEventListener("blur", () => copy.replaceChildren("Copy"));
  const choices = [
    button("Load the file", () => kernel.edit({ kind: "settle", overwrite: false })),
    button("Overwrite it", () => kernel.edit({ kind: "settle", overwrite: true })),
  ];
  const element = html("div", { class: "dc-saving" }, words, line, copy, ...choices);
  explorer.watch(["saving", "code", "status"], ({ saving, code }) => {
    element.hidden = !explorer.canEdit || !(saving?.isBegun || saving?.file);
    if (!saving) return;
    const { file, fileFault, journalFault, fingerprint, isContested } = saving;
    const cause = fingerprint ? journalFault : "The journal is turned off.";
    let text = "Edits are saved in the journal. To have them after Run All, add";
    if (file) text = fileFault || `Edits are saved to ${file}.`;
    else if (cause) text = `Your work is not being saved. ${cause} To keep it in a file, run`;
    if (words.textContent !== text) words.textContent = text;
    if (line.textContent !== code.keep) line.textContent = code.keep;
    element.classList.toggle("dc-unsaved", Boolean(file ? fileFault : journalFault));
    line.hidden = copy.hidden = file !== null;
    for (const choice of choices) choice.hidden = !isContested;
  });
  return element;
}
