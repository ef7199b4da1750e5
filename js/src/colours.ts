/** Colours that survive edits. `dctree/_model/colours.py` does the same. */
import { minIndex, range } from "d3-array";

interface Sized {
  start: number;
  size: number;
}

export function bySize(a: Sized, b: Sized): number {
  return b.size - a.size || a.start - b.start;
}

/**
 * A place in the palette for each cluster, given the slots that its node holds.
 *
 * A node starts at the same slot as its largest child, so a cluster that grows or shrinks keeps
 * its entry in `previous`, unless a larger one has that colour and there are enough for all.
 * The others, the largest first, take the least used colour that no neighbour in the tree has.
 */
export function assignColours(
  clusters: Sized[],
  previous: ReadonlyMap<number, number>,
  paletteSize: number,
): number[] {
  const byStart = range(clusters.length).sort((a, b) => clusters[a].start - clusters[b].start);
  const largestFirst = range(clusters.length).sort(
    (a, b) => clusters[byStart[b]].size - clusters[byStart[a]].size,
  );
  const colours = clusters.map(() => -1);
  const uses = range(paletteSize).fill(0);
  function give(at: number, colour: number): void {
    colours[byStart[at]] = colour;
    uses[colour]++;
  }
  for (const at of largestFirst) {
    const colour = previous.get(clusters[byStart[at]].start);
    if (colour !== undefined && (!uses[colour] || clusters.length > paletteSize)) give(at, colour);
  }
  for (const at of largestFirst) {
    if (colours[byStart[at]] >= 0) continue;
    const beside = [colours[byStart[at - 1]], colours[byStart[at + 1]]];
    give(
      at,
      minIndex(uses, (used, colour) => (beside.includes(colour) ? Infinity : used)),
    );
  }
  return colours;
}
