/** Words to the user: hints about the data, progress, and the outcome of the last gesture. */
import { select } from "d3-selection";
import { button, html, iconButton, keyed } from "../dom";
import type { Explorer, State } from "../explorer";
import { plural } from "../format";
import type { Progress } from "../protocol";

export function hintsView(explorer: Explorer, dismissed: Set<string>): HTMLElement {
  const { about, status } = explorer.state;
  const canApply = about.canRebuild && status !== "absent";
  const hints = about.hints.map(({ fault, action, cure }, index) => {
    const apply = button(
      action,
      () => explorer.kernel.edit({ kind: "hint", index }),
      keyed("H", cure),
    );
    const dismiss = iconButton("close", "Dismiss", () => {
      dismissed.add(fault);
      hint.remove();
    });
    const parts = canApply
      ? [html("span", {}, fault), apply]
      : [html("span", {}, `${fault} ${cure}`)];
    const hint = html("div", { class: "dc-hint", role: "note" }, ...parts, dismiss);
    return dismissed.has(fault) ? [] : hint;
  });
  return html("div", { class: "dc-hints" }, ...hints.flat());
}

/** A bar for each job. They float over the pictures, which so stay where they are. */
export function jobsView(explorer: Explorer): HTMLElement {
  const element = html("div", { class: "dc-jobs" });
  const line = ({ title }: Progress) =>
    html(
      "div",
      { class: "dc-job" },
      html("span", { role: "status" }, `${title}…`),
      html("span", { class: "dc-muted" }),
      html("progress", { "aria-label": title }),
      button(
        "Cancel",
        () => explorer.kernel.edit({ kind: "cancel", title }),
        keyed("Escape", "Cancel"),
      ),
    );
  explorer.watch(["jobs"], ({ jobs }) => {
    select(element)
      .selectAll<HTMLDivElement, Progress>(".dc-job")
      .data(jobs, ({ title }) => title)
      .join((enter) => enter.append(line))
      .call((lines) => lines.select(".dc-muted").text(({ stage }) => stage))
      .select("progress")
      .attr("value", ({ share }) => share);
  });
  return html("div", { class: "dc-jobs-anchor" }, element);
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
  const { status, clustering, isExporting, note } = state;
  return [
    status === "waiting"
      ? "Waiting for Python, which is busy or out of reach. This is a preview until it answers."
      : `${note?.(clustering) ?? clustering.note} ${clustering.remark}`.trim(),
    isExporting ? "The HTML page will be saved as soon as Python is free." : "",
  ];
}

/** Lines at the foot, where their coming and going moves nothing from under the pointer. */
export function statusView(explorer: Explorer): HTMLElement {
  const note = html("div", { class: "dc-note", role: "status" });
  const alert = html("div", { class: "dc-alert", role: "alert" });
  function say(element: HTMLElement, words: string): void {
    if (element.textContent !== words) element.textContent = words;
  }
  explorer.watch(["status", "error", "note", "clustering", "isExporting"], (state) => {
    say(alert, alertOf(state));
    say(note, notesOf(state).filter(Boolean).join("\n"));
  });
  return html("div", {}, alert, note);
}
