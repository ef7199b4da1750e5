/** "Copy as code", which gives what it can even when Python does not answer. */
import { button, html } from "../dom";
import type { Explorer, State } from "../explorer";
import { plural } from "../format";
import { PATIENCE_MS } from "../kernel";
import { popup } from "./popup";

const COPIED = "Copied. Run it to get this clustering again.";

/** The last code from Python, with any names given since, and a word on what it lacks. */
function lastKnown({ code, confirmed, clustering, pending, status }: State): [string, string] {
  const shown = new Map(clustering.parts.map(({ id, name }) => [id, name]));
  const renamed = confirmed.clusters.filter(({ id, name }) => (shown.get(id) ?? name) !== name);
  // A JSON string is a Python string too.
  const names = renamed.map(({ id, label }) => `${label}: ${JSON.stringify(shown.get(id))}`);
  const subject = `${code.widget}.clustering`;
  const isCode = !code.restore.split("\n").every((line) => line.startsWith("#"));
  const renaming =
    isCode && names.length ? `\n${subject} = ${subject}.rename({${names.join(", ")}})` : "";
  const isWritten = new Set(renaming ? renamed.map(({ id }) => id) : []);
  const lacking = pending.filter(
    (edit) =>
      edit.kind !== "plot" &&
      edit.kind !== "tint" &&
      !(edit.kind === "rename" && isWritten.has(edit.node)),
  );
  const lack = `Copied without ${plural(lacking.length, "edit")} that Python has not confirmed.`;
  // The cell that is running may have given the variable to another tree.
  const doubt = status === "absent" ? "" : ` Run it where ${code.tree} is this table's tree.`;
  return [
    code.restore + renaming,
    lacking.length ? lack + doubt : doubt ? `Copied.${doubt}` : COPIED,
  ];
}

export function codeView(explorer: Explorer): HTMLElement {
  const outcome = html("div", { class: "dc-muted", role: "status" });
  const code = html("textarea", {
    class: "dc-code",
    readonly: "",
    wrap: "off",
    "aria-label": "Python code",
  });
  const opener = button("Copy as code", open);
  const sheet = popup(opener, "Code", outcome, code);

  async function copy(text: string, words: string): Promise<void> {
    if (!sheet.isOpen()) return;
    code.hidden = false;
    code.value = text;
    code.rows = Math.min(12, text.split("\n").length + 1);
    try {
      await navigator.clipboard.writeText(text);
      outcome.textContent = words;
    } catch {
      code.select();
      const lack =
        words === COPIED ? "" : words.replace(/^Copied\./, "").replace(/^Copied/, " It comes");
      outcome.textContent = `The browser keeps the clipboard closed: press Ctrl+C or ⌘C.${lack}`;
    }
  }

  function open(): void {
    sheet.show(true);
    code.hidden = true;
    outcome.textContent = "Asking Python…";
    const fallBack = () => copy(...lastKnown(explorer.state));
    const patience = setTimeout(fallBack, explorer.state.status === "ready" ? PATIENCE_MS : 0);
    // The answer comes after every edit so far, and names the variables as they are now.
    explorer.kernel.ask("code", {}).then(
      ({ restore }) => {
        clearTimeout(patience);
        copy(restore, COPIED);
      },
      () => {},
    );
  }

  return sheet.element;
}
