/** Names written on a picture, each at the first of its spots where it meets nothing else. */
import { svg, textWidth } from "./dom";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Wish {
  id: number;
  text: string;
  colour: string;
  /** Where its middle could go, the best first. */
  spots: number[][];
  /** A point from which a line leads down to it, if it ends up below that. */
  from?: number[];
}

export const TAG_HEIGHT = 17;
const WIDEST = 170;
const PADDING = 5;
const MOST_COVERED = 0.09;

/**
 * The earlier wishes have the right of way. One with no free spot is left out, as are all once they
 * cover their share of the picture.
 */
export function drawTags(wishes: Wish[], frame: Box, obstacles: Box[] = []): SVGElement[] {
  const taken = [...obstacles];
  let free = MOST_COVERED * frame.width * frame.height;
  const clamp = (value: number, least: number, room: number) =>
    Math.round(Math.max(least, Math.min(least + room, value)));
  const tags = wishes.flatMap(({ id, text, colour, spots, from }) => {
    const words = shortened(text, Math.min(WIDEST, frame.width - 2 * PADDING));
    const [width, height] = [Math.ceil(textWidth(words, 11, 500)) + 2 * PADDING, TAG_HEIGHT];
    const box = spots
      .filter(([, y]) => y - height / 2 >= frame.y && y + height / 2 <= frame.y + frame.height)
      .map(([x, y]) => ({
        x: clamp(x - width / 2, frame.x + 1, frame.width - width - 2),
        y: Math.round(y - height / 2),
        width,
        height,
      }))
      .find((it) => !taken.some((other) => meet(it, other)));
    if (!box || free <= 0) return [];
    free -= width * height;
    taken.push(box);
    return svg(
      "g",
      { class: "dc-tag", "data-tag": id },
      svg("path", { d: from && from[1] < box.y ? `M${from}V${box.y}` : "", stroke: colour }),
      svg("rect", { ...box, rx: 5, stroke: colour }),
      svg("text", { x: box.x + width / 2, y: box.y + 12.5 }, words),
    );
  });
  return tags.reverse(); // so that a later one's line runs behind the earlier ones
}

function meet(a: Box, b: Box): boolean {
  return (
    a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height
  );
}

function shortened(text: string, width: number): string {
  const characters = [...text].slice(0, 60);
  let words = text;
  for (; textWidth(words, 11, 500) > width && characters.length; characters.pop())
    words = `${characters.join("").trimEnd()}…`;
  return words;
}
