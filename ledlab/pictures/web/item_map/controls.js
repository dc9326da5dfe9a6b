// The toolbar above the maps and the legend below. `actions` has refilter(), select(rows)
// and colourBy(name).

import { button, html, spot } from "../shared/dom.js";

const MOST_CHIPS = 200;

export class Toolbar {
  #subsets = html("select", { "aria-label": "Which items" });
  #colourings = html("select", { "aria-label": "Colour by" });

  constructor(items, state, actions) {
    this.items = items;
    const search = html("input", {
      type: "search",
      placeholder: "Find an item",
      "aria-label": "Find on the map",
      class: "tool",
      oninput: () => actions.refilter({ query: search.value }),
      onkeydown: ({ key }) =>
        key === "Enter" && actions.select(search.value ? items.matching() : []),
    });
    const menu = this.#subsets;
    menu.addEventListener("change", () => actions.refilter(menu.selectedOptions[0].filter));
    this.#colourings.addEventListener("change", () => actions.colourBy(this.#colourings.value));
    this.take = button("Select these", () => actions.select(items.matching()), { class: "link" });
    const hint = "Dragging moves the map, and draws no lasso";
    function toggle() {
      state.pans = !state.pans;
      move.setAttribute("aria-pressed", state.pans);
    }
    const move = button("Move", toggle, { "aria-pressed": false, title: hint });
    this.node = html("div", { class: "toolbar no-save" }, search, this.#colourings, menu, move);
  }

  listSubsets() {
    const { subsets, facets, filter } = this.items;
    const option = (title, subset, facet = null) => {
      const isChosen =
        JSON.stringify([subset, facet]) === JSON.stringify([filter.subset, filter.facet]);
      return Object.assign(new Option(title, title, false, isChosen), {
        filter: { subset, facet },
      });
    };
    const groups = facets.map(({ name, values }, column) =>
      html(
        "optgroup",
        { label: name },
        ...values.map((text, value) => option(text, "", { column, value })),
      ),
    );
    const own = [...subsets.keys()].map((title) => option(title, title));
    this.#subsets.replaceChildren(option("All items", ""), ...own, ...groups);
    this.#subsets.hidden = !subsets.size && !facets.length;
  }

  listColourings(names, chosen) {
    this.#colourings.replaceChildren(...names.map((name) => new Option(`Colour: ${name}`, name)));
    Object.assign(this.#colourings, { value: chosen, hidden: names.length < 2 });
  }
}

export function legend(items, actions) {
  if (items.classes.length < 2) return "";
  const { classes } = items.filter;
  const chips = items.classes.slice(0, MOST_CHIPS).map(({ name, colour }) => {
    const toggle = () => {
      if (!classes.delete(name)) classes.add(name);
      chip.setAttribute("aria-pressed", classes.has(name));
      actions.refilter({});
    };
    const chip = button([spot(colour), name], toggle, { "aria-pressed": classes.has(name) });
    return chip;
  });
  const more = items.classes.length - chips.length;
  return html(
    "div",
    { class: "legend", role: "group", "aria-label": "Show only these classes" },
    ...chips,
    more ? html("small", {}, `and ${more} more: type a name to find it`) : "",
  );
}
