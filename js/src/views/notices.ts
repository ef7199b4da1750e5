/** Words to the user: hints about the data, and the outcome of the last gesture. */
import { html, iconButton } from "../dom";
import type { Explorer, State } from "../explorer";
import { plural } from "../format";
import { rowTitle } from "./rows";

export function hintsView(explorer: Explorer): HTMLElement {
  const hints = explorer.state.about.hints.map((words) => {
    const hint = html("div", { class: "dc-hint", role: "note" }, html("span", {}, words));
    hint.append(iconButton("close", "Dismiss", () => hint.remove()));
    return hint;
  });
  return html("div", { class: "dc-hints" }, ...hints);
}

function alertOf({ status, error, pending, isHeld, saving }: State): string {
  if (status !== "gone" && status !== "unreachable") return error;
  const fate = isHeld ? "this browser keeps them" : "they are not saved";
  const lost = pending.length
    ? ` It has not confirmed ${plural(pending.length, "edit")}; ${fate}.`
    : "";
  const isSaved = saving?.file ? !saving.fileFault : saving?.fingerprint && !saving.journalFault;
  const cure = isSaved
    ? "Run the cell again to restore your work."
    : "Copy as code, then run the cell again.";
  return status === "gone"
    ? `The kernel is gone.${lost} ${cure}`
    : `The connection to Python is lost.${lost} Copy as code still works.`;
}

function notesOf(state: State): string[] {
  const { status, clustering, found, isStray, isExporting, note } = state;
  const values = found?.values.map((pair) => pair.join(" ")).join(", ");
  return [
    status === "waiting"
      ? "Waiting for Python, which is busy or out of reach. This is a preview until it answers."
      : `${note?.(clustering) ?? clustering.note} ${clustering.remark}`.trim(),
    isExporting ? "The HTML page will be saved as soon as Python is free." : "",
    found && !isStray ? `${rowTitle(found, clustering)}: ${values}` : "",
  ];
}

/** Lines at the foot, where their coming and going moves nothing from under the pointer. */
export function statusView(explorer: Explorer): HTMLElement {
  const note = html("div", { class: "dc-note", role: "status" });
  const alert = html("div", { class: "dc-alert", role: "alert" });
  function say(element: HTMLElement, words: string): void {
    if (element.textContent !== words) element.textContent = words;
  }
  explorer.watch(
    ["status", "error", "note", "clustering", "found", "isStray", "isExporting"],
    (state) => {
      say(alert, alertOf(state));
      say(note, notesOf(state).filter(Boolean).join("\n"));
    },
  );
  return html("div", {}, alert, note);
}
