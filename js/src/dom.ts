/** Element builders. Strings become text nodes, so users' text can never be markup. */

type Attributes = Record<string, string | number | boolean | null | undefined>;
type Child = Node | string;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replace an element's children, but keep those that would come out the same: a click is lost if
 * its element is replaced between the press and the release.
 */
export function patch(parent: Element, ...children: Element[]): void {
  const old = [...parent.children];
  children.forEach((child, i) => {
    if (!old[i]) parent.append(child);
    else if (!old[i].isEqualNode(child)) old[i].replaceWith(child);
  });
  for (const extra of old.slice(children.length)) extra.remove();
}

export function button(
  content: Child,
  onClick: (event: MouseEvent) => void,
  attributes: Attributes = {},
) {
  const element = html("button", { type: "button", class: "dc-button", ...attributes }, content);
  element.addEventListener("click", onClick);
  return element;
}

const ICONS = {
  undo: "M6 3 3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  redo: "m10 3 3 3-3 3m3-3H6.5a3.5 3.5 0 0 0 0 7H9",
  more: "M2.5 8h1m4 0h1m4 0h1",
  close: "m4 4 8 8m0-8-8 8",
  lasso:
    "M5 10.6C3.2 9.9 2 8.5 2 6.9 2 4.5 4.7 2.5 8 2.5s6 2 6 4.4-2.7 4.3-6 4.3H7M7.2 10.8a1.2 1.2 0 1 1-2.4 0 1.2 1.2 0 0 1 2.4 0ZM6 12c0 1.2-.7 2-2 2.2",
};

/** The attributes of a control that a key presses, from anywhere in the widget. */
export function keyed(key: string, title: string): Attributes {
  return { "aria-keyshortcuts": key, title: `${title} (${key})` };
}

export function menu(label: string, options: [value: string | number, title: string][]) {
  const items = options.map(([value, title]) => html("option", { value }, title));
  return html("select", { "aria-label": label }, ...items);
}

/** A menu in its frame, after any words. */
export function boxed(select: HTMLSelectElement, ...words: string[]): HTMLElement {
  return html("span", { class: "dc-menu" }, ...words.map((it) => html("span", {}, it)), select);
}

export function iconButton(
  icon: keyof typeof ICONS,
  name: string,
  onClick: () => void,
  attributes: Attributes = {},
) {
  const picture = svg(
    "svg",
    { viewBox: "0 0 16 16", "aria-hidden": true },
    svg("path", { d: ICONS[icon] }),
  );
  const usual = { class: "dc-button dc-icon", "aria-label": name, title: name };
  return button(picture, onClick, { ...usual, ...attributes });
}

/** Whether a click is meant to choose one more, as in a list of files. */
export function isChoosing({ shiftKey, ctrlKey, metaKey }: MouseEvent): boolean {
  return shiftKey || ctrlKey || metaKey;
}

export function swatch(colour: string): HTMLElement {
  const element = html("span", { class: "dc-swatch" });
  element.style.background = colour;
  return element;
}

/** Call `run` with an element's size, now that it has one and whenever it changes. */
export function onResize(
  element: Element,
  signal: AbortSignal,
  run: (width: number, height: number) => void,
) {
  const observer = new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width > 0) run(Math.floor(contentRect.width), Math.floor(contentRect.height));
  });
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
}

/** The font of `.dc-widget` in `styles/theme.css`. */
const FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';
let pen: CanvasRenderingContext2D | undefined;

/** The width of some text, measured without making the browser lay the page out. */
export function textWidth(text: string, size: number, weight = 400): number {
  pen ??= html("canvas").getContext("2d") as CanvasRenderingContext2D;
  pen.font = `${weight} ${size}px ${FONT}`;
  return pen.measureText(text).width;
}
