/** Undo for what changes no label, such as the axes. Each belongs to the step that it was made in. */
export interface Aside {
  forth(): void;
  back(): void;
}

export class Asides {
  private stacks: Record<"undo" | "redo", (Aside & { step: number })[]> = { undo: [], redo: [] };

  add(aside: Aside, step: number): void {
    this.stacks.undo.push({ ...aside, step });
    this.stacks.redo = [];
  }

  has(kind: "undo" | "redo", step: number): boolean {
    return this.stacks[kind].some((it) => it.step === step);
  }

  /** Undo or redo the last of a step's, and tell whether there was one. */
  take(kind: "undo" | "redo", step: number): boolean {
    const at = this.stacks[kind].findLastIndex((it) => it.step === step);
    if (at < 0) return false;
    const [aside] = this.stacks[kind].splice(at, 1);
    this.stacks[kind === "undo" ? "redo" : "undo"].push(aside);
    aside[kind === "undo" ? "back" : "forth"]();
    return true;
  }
}
