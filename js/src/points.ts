/** The scatter's points as pixels. Writing `ImageData` is far faster than drawing shapes. */
import { bisectLeft, cross, max, median, range, sort } from "d3-array";
import type { Cluster, Clustering } from "./clustering";
import type { Numbers, Scatter, Tint } from "./protocol";

/** A mid grey that shows on light and on dark pages alike. */
export const NOISE = "#8b93a1";
const LIT_NOISE = "#6f7d93";
const PROBES = 100;

/** The pixel at which a coordinate's 0 and 1 fall. */
export type Span = [number, number];

interface Slots {
  start: number;
  span: number;
}

/** A colour as one little-endian RGBA pixel. */
function pixel(hex: string, alpha: number): number {
  const rgb = Number.parseInt(hex.slice(1), 16);
  return ((alpha << 24) | ((rgb & 0xff) << 16) | (rgb & 0xff00) | (rgb >> 16)) >>> 0;
}

export class Points {
  private image = new ImageData(1, 1);
  /** The pixel at the centre of each point, or -1 for one out of sight. */
  private centres: Int32Array;
  /** For each point, its place in the palette plus one, or 0 for noise. */
  private colours: Uint8Array;
  private joined: Numbers | null = null;
  private stamp: number[] = [];
  /** The points that lack a coordinate. */
  readonly missing: number[] = [];

  private palette: string[] = [];

  constructor(readonly scatter: Scatter) {
    this.centres = new Int32Array(scatter.x.values.length).fill(-1);
    this.colours = new Uint8Array(this.centres.length);
    const [xs, ys] = [scatter.x.values, scatter.y.values];
    for (let i = 0; i < xs.length; i++) if (Number.isNaN(xs[i] + ys[i])) this.missing.push(i);
  }

  slot(point: number): number {
    return this.scatter.slots.length ? this.scatter.slots[point] : point;
  }

  /** The points of a range of slots, which are a range too. */
  private range({ start, span }: Slots): Span {
    const { slots } = this.scatter;
    return slots.length
      ? [bisectLeft(slots, start), bisectLeft(slots, start + span)]
      : [start, start + span];
  }

  project(width: number, height: number, [x0, x1]: Span, [y0, y1]: Span, radius: number): void {
    if (this.image.width !== width || this.image.height !== height)
      this.image = new ImageData(width, height);
    const diameter = Math.max(1, Math.round(2 * radius));
    const reach = diameter >> 1;
    const middle = (diameter - 1) / 2;
    this.stamp = cross(range(diameter), range(diameter))
      .filter(([x, y]) => Math.hypot(x - middle, y - middle) <= diameter / 2 - 0.5 / diameter)
      .map(([x, y]) => (y - reach) * width + x - reach);
    const [xs, ys] = [this.scatter.x.values, this.scatter.y.values];
    for (let i = 0; i < xs.length; i++) {
      const x = Math.floor(x0 + xs[i] * (x1 - x0));
      const y = Math.floor(y0 + ys[i] * (y1 - y0));
      const isIn = x >= reach && x < width - reach && y >= reach && y < height - reach;
      this.centres[i] = isIn ? y * width + x : -1;
    }
  }

  colour({ clusters, parts, joined }: Clustering, palette: string[], tint: Tint | null): void {
    this.joined = joined;
    this.palette = tint?.palette ?? palette;
    if (tint) {
      this.colours.set(tint.shades);
      return;
    }
    this.colours.fill(0);
    for (let i = 0; joined && i < joined.length; i++)
      if (joined[i]) this.colours[i] = clusters[joined[i] - 1].colour + 1;
    for (const part of parts) this.colours.fill(part.colour + 1, ...this.range(part));
  }

  /** The pixels of a few points of a range of slots, from the most central on. */
  middles(slots: Slots): Span[] {
    const [from, to] = this.range(slots);
    const { width } = this.image;
    const seen = range(from, to, Math.ceil((to - from) / PROBES) || 1)
      .map((point) => this.centres[point])
      .filter((centre) => centre >= 0)
      .map((centre): Span => [centre % width, Math.floor(centre / width)]);
    const [x, y] = [0, 1].map((side) => median(seen, (it) => it[side]) ?? 0);
    return sort(seen, (it) => Math.hypot(it[0] - x, it[1] - y));
  }

  /** The clusters that have points, but none that can be drawn. */
  hidden({ clusters, parts, joined }: Clustering): Cluster[] {
    const labels = joined ? Uint32Array.from(joined) : new Uint32Array(this.centres.length);
    for (const part of parts) labels.fill(part.label + 1, ...this.range(part));
    const [all, lacking] = [labels, this.missing.map((point) => labels[point])].map((some) => {
      const counts = new Uint32Array(clusters.length + 1);
      for (const label of some) counts[label]++;
      return counts;
    });
    return clusters.filter(({ label }) => all[label + 1] && all[label + 1] === lacking[label + 1]);
  }

  /** The picture. With branches or clusters to light up, the other points fade. */
  paint(lit: (Slots & { cluster?: Cluster })[]): ImageData {
    const { centres, colours, stamp, joined } = this;
    const pixels = new Uint32Array(this.image.data.buffer).fill(0);
    const shades = (noise: number, alpha: number) =>
      Uint32Array.from([noise, ...this.palette.map((hex) => pixel(hex, alpha))]);
    const bright = shades(pixel(LIT_NOISE, 255), 255);
    const usual = lit.length ? shades(pixel(NOISE, 40), 50) : shades(pixel(NOISE, 115), 255);
    const labels = lit.flatMap(({ cluster }) => (cluster ? cluster.label + 1 : []));
    const isLit = new Uint8Array((max(labels) ?? 0) + 1);
    for (const label of labels) isLit[label] = 1;
    const draw = ([from, to]: Span, table: Uint32Array) => {
      for (let i = from; i < to; i++) {
        const centre = centres[i];
        if (centre < 0) continue;
        const label = joined ? joined[i] : 0;
        const shade = (label < isLit.length && isLit[label] ? bright : table)[colours[i]];
        // No point covers a less faint one, so that one pass does for all.
        for (let k = 0; k < stamp.length; k++)
          if (shade >>> 24 >= pixels[centre + stamp[k]] >>> 24) pixels[centre + stamp[k]] = shade;
      }
    };
    draw([0, centres.length], usual);
    for (const slots of lit) draw(this.range(slots), bright);
    return this.image;
  }

  /** The point nearest to a pixel, if one is within reach. */
  nearest(x: number, y: number, reach: number): number | null {
    const { centres } = this;
    const { width } = this.image;
    const [first, last] = [Math.max(0, (y - reach - 1) * width), (y + reach + 1) * width];
    let [found, least] = [-1, reach];
    for (let i = 0; i < centres.length; i++) {
      if (centres[i] < first || centres[i] > last) continue;
      const distance = Math.hypot((centres[i] % width) - x, Math.floor(centres[i] / width) - y);
      if (distance < least) [found, least] = [i, distance];
    }
    return found < 0 ? null : found;
  }
}
