/** Colours that survive edits. `dctree/_model/colours.py` does the same. */
import { least, range, sort } from "d3-array";

/**
 * A place in the palette for each label, given the first slot of its node.
 *
 * A node starts at the same slot as its largest child, so a cluster that grows or shrinks keeps
 * its entry in `previous`. The first labels, as many as there are colours, all differ: of two with
 * one colour, the earlier entry keeps it. The others take the least used colour that no neighbour
 * in the tree has.
 */
export function assignColours(
  starts: number[],
  previous: ReadonlyMap<number, number>,
  paletteSize: number,
): number[] {
  const colours = starts.map((slot) => previous.get(slot) ?? -1);
  const seniority = new Map([...previous.keys()].map((slot, at) => [slot, at]));
  const labels = range(starts.length);
  const taken = new Set<number>();
  for (const label of sort(labels.slice(0, paletteSize), (it) => seniority.get(starts[it]) ?? 0)) {
    if (taken.has(colours[label])) colours[label] = -1;
    taken.add(colours[label]);
  }
  const palette = range(paletteSize);
  const uses = palette.map(() => 0);
  for (const colour of colours) if (colour >= 0) uses[colour]++;
  const inTree = sort(labels, (label) => starts[label]);
  const place = new Map(inTree.map((label, at) => [label, at]));
  for (const label of labels) {
    if (colours[label] >= 0) continue;
    const at = place.get(label) as number;
    const beside = [colours[inTree[at - 1]], colours[inTree[at + 1]]];
    const free = label < paletteSize ? palette.filter((it) => !taken.has(it)) : palette;
    const apart = free.filter((it) => !beside.includes(it));
    colours[label] = least(apart.length ? apart : free, (it) => uses[it]) as number;
    uses[colours[label]]++;
    taken.add(colours[label]);
  }
  return colours;
}
