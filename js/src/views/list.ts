/** The clusters as a list to search, sort, choose from and name. */
import { sort } from "d3-array";
import { select } from "d3-selection";
import { type Cluster, markOf, nameOf } from "../clustering";
import { button, html, iconButton, keyed, swatch } from "../dom";
import type { Explorer } from "../explorer";
import { count, percent, plural, total } from "../format";
import type { Naming } from "../naming";

const PAGE = 200;
const collator = new Intl.Collator("en", { numeric: true });

export function listView(explorer: Explorer, naming: Naming): HTMLElement {
  const search = html("input", {
    type: "search",
    class: "dc-search",
    placeholder: "Search…",
    "aria-label": "Search the clusters",
  });
  const tally = html("span", { class: "dc-muted", role: "status" });
  const suggest = button(
    "Name as suggested",
    () => explorer.kernel.edit({ kind: "suggest" }),
    keyed("N", "Name each cluster that has no name"),
  );
  const close = iconButton("close", "Close the list", () => explorer.set({ isListing: false }));
  const all = html("input", { type: "checkbox", "aria-label": "Choose all that are listed" });
  const heads = { Name: sorter("Name"), Size: sorter("Size") };
  const head = html("tr", {}, html("th", {}, all), html("th"), heads.Name, heads.Size, html("th"));
  const body = html("tbody");
  const more = button("Show more", () => draw(limit + PAGE), { class: "dc-chip" });
  const table = html("table", {}, html("thead", {}, head), body);
  const element = html(
    "div",
    { class: "dc-list", role: "group", "aria-label": "List of clusters" },
    html("div", { class: "dc-bar" }, search, tally, suggest, close),
    html("div", { class: "dc-list-rows" }, table, more),
  );
  let [order, isRising, limit] = ["Size", false, PAGE];
  let listed: Cluster[] = [];
  let anchor = 0;
  /** The field with typing that has not been taken. */
  let edited: HTMLInputElement | null = null;

  function sorter(title: string): HTMLElement {
    function resort(): void {
      [order, isRising] = [title, order === title ? !isRising : title === "Name"];
      draw();
    }
    return html("th", { scope: "col" }, button(title, resort, { class: "dc-sorter" }));
  }

  function matching(): Cluster[] {
    const { suggested } = naming.state;
    const wanted = search.value.trim().toLowerCase();
    const text = (it: Cluster) => it.name ?? suggested.get(it.id) ?? nameOf(it);
    const found = explorer.state.clustering.clusters.filter((it) =>
      `${nameOf(it)}\n${text(it)}`.toLowerCase().includes(wanted),
    );
    const rising =
      order === "Name"
        ? sort(found, (a, b) => collator.compare(text(a), text(b)))
        : found.toReversed();
    return isRising ? rising : rising.reverse();
  }

  function idsOf(clusters: Cluster[]): number[] {
    const labels = new Set(clusters.map(({ label }) => label));
    return explorer.state.clustering.parts.filter((it) => labels.has(it.label)).map(({ id }) => id);
  }

  function makeRow({ id }: Cluster): HTMLTableRowElement {
    const place = () => listed.findIndex((it) => it.id === id);
    const box = html("input", { type: "checkbox" });
    const field = html("input", { class: "dc-list-name", maxlength: 200 });
    const cells = [box, html("span", { class: "dc-label-cell" }), field, "", ""];
    const row = html("tr", { "data-cluster": id }, ...cells.map((it) => html("td", {}, it)));
    const submit = (isEnter: boolean) =>
      place() >= 0 && naming.submit(listed[place()], field.value, isEnter);
    box.addEventListener("click", ({ shiftKey }) => {
      const [from, to] = sort([shiftKey ? anchor : place(), place()]);
      anchor = place();
      explorer.choose(idsOf(listed.slice(from, to + 1)));
    });
    field.addEventListener("focus", () => {
      explorer.reveal(id);
      if (place() >= 0 && naming.typed(listed[place()]) !== field.value) {
        field.value = naming.typed(listed[place()]);
        edited = field;
      }
    });
    field.addEventListener("input", () => {
      edited = field;
    });
    field.addEventListener("blur", () => {
      if (edited !== field) return;
      submit(false);
      edited = null;
      field.value = listed[place()]?.name ?? "";
    });
    field.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && edited === field) {
        event.preventDefault();
        naming.discard(listed[place()]);
        edited = null;
        draw();
      }
      const step = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || event.shiftKey || !step) return;
      event.preventDefault();
      if (!submit(event.key === "Enter")) return;
      const next = body.rows[row.sectionRowIndex + step]?.querySelector("td > .dc-list-name");
      edited = null;
      draw();
      ((next ?? box) as HTMLElement).focus();
      next?.scrollIntoView({ block: "nearest" });
      if (next instanceof HTMLInputElement) next.select();
    });
    row.addEventListener("pointerenter", () => explorer.set({ hover: id }));
    return row;
  }

  function draw(newLimit = limit): void {
    const { clustering, about, isListing } = explorer.state;
    [limit, element.hidden] = [newLimit, !isListing];
    suggest.hidden = !explorer.canEdit;
    suggest.disabled = clustering.clusters.every(({ name }) => name !== null);
    if (!isListing) return;
    // Rows keep their places while names are typed, whatever those do to the order.
    const byId = new Map(clustering.clusters.map((it) => [it.id, it]));
    const isTyping = body.querySelector(".dc-list-name:focus") !== null;
    listed = isTyping ? listed.flatMap(({ id }) => byId.get(id) ?? []) : matching();
    const chosen = new Set(explorer.state.chosen);
    select(body)
      .selectAll<HTMLTableRowElement, Cluster>("tr")
      .data(listed.slice(0, limit), ({ id }) => id)
      .join((enter) => enter.append(makeRow))
      .each(function (cluster) {
        const [box, field] = this.querySelectorAll("input");
        const [, label, , size, share] = this.cells;
        [box.checked, box.ariaLabel] = [chosen.has(cluster.id), `Choose ${nameOf(cluster)}`];
        box.disabled = field.readOnly = !explorer.canEdit;
        field.ariaLabel = `Name of cluster ${cluster.label}`;
        field.placeholder = naming.placeholder(cluster);
        if (field !== edited && field.value !== (cluster.name ?? ""))
          field.value = cluster.name ?? "";
        label.firstElementChild?.replaceChildren(
          swatch(explorer.colour(cluster)),
          `${cluster.label}`,
        );
        size.textContent = markOf(clustering) + count(cluster.count);
        const bar = html("span", { class: "dc-share-bar" });
        bar.style.width = `${(70 * cluster.count) / clustering.clusters[0].count}%`;
        bar.style.background = explorer.colour(cluster);
        share.replaceChildren(html("div", {}, bar, percent(cluster.count / total(about))));
      });
    for (const [title, cell] of Object.entries(heads))
      cell.ariaSort = title !== order ? null : isRising ? "ascending" : "descending";
    all.checked = listed.length > 0 && listed.every(({ id }) => chosen.has(id));
    all.disabled = !explorer.canEdit;
    more.hidden = listed.length <= limit;
    const some = listed.length < byId.size ? `${count(listed.length)} of ` : "";
    tally.textContent = some + plural(byId.size, "cluster");
  }

  all.addEventListener("click", () => explorer.choose(idsOf(listed)));
  search.addEventListener("input", () => draw(PAGE));
  body.addEventListener("pointerleave", () => explorer.set({ hover: null }));
  naming.watch(["suggested"], () => draw());
  explorer.watch(["clustering", "chosen", "isListing", "status"], () => draw());
  explorer.watch(["isListing"], ({ isListing }) => isListing && search.focus());
  return element;
}
