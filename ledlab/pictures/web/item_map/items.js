// The items that the map's panels show, and which of them stand out.

import { html } from "../shared/dom.js";
import { unpack } from "../shared/dots.js";
import { sum } from "../shared/vectors.js";

const whole = (packed) => unpack(packed).map((column) => Int32Array.from(column, Math.round));

export class Items {
  #sheets = [];
  selected = new Set();
  filter = { subset: "", facet: null, query: "", classes: new Set() };

  constructor({ ids, texts, sprites, facets }) {
    Object.assign(this, { ids, texts, sprites, count: ids.length });
    this.facets = facets.map((facet) => ({ ...facet, codes: whole(facet.codes)[0] }));
  }

  /** Take new classes and subsets. The filter keeps those of its names that are still there. */
  colour({ facts, classes, subsets }) {
    const [codes, bits] = whole(facts);
    const flag = (bit) => bits.map((all) => (all >> bit) & 1);
    Object.assign(this, { codes, leftOut: flag(0), bold: flag(1), classes, searchable: null });
    this.subsets = new Map(subsets.map((title, place) => [title, flag(place + 2)]));
    const { filter } = this;
    const names = classes.map(({ name }) => name);
    filter.classes = new Set(names.filter((name) => filter.classes.has(name)));
    if (!this.subsets.has(filter.subset)) filter.subset = "";
  }

  classOf(item) {
    return this.classes[this.codes[item]];
  }

  /** Where an item's thumbnail lies. A sheet of tiles is decoded when one is first wanted. */
  tileOf(item) {
    const { sheets, tile: side, across } = this.sprites;
    const [number, place] = [Math.floor(item / across ** 2), item % across ** 2];
    this.#sheets[number] ??= html("img", { src: sheets[number] });
    const [left, top] = [side * (place % across), side * Math.floor(place / across)];
    return { sheet: this.#sheets[number], left, top, side };
  }

  /** Set `matches` from the filter, and `lit`, which a selection narrows further. */
  refilter() {
    const { subset, facet, query, classes } = this.filter;
    const inSubset = this.subsets.get(subset);
    const wanted = query.trim().toLowerCase();
    if (wanted) {
      this.searchable ??= this.ids.map((id, i) =>
        `${id} ${this.classOf(i).name} ${this.texts?.[i] ?? ""}`.toLowerCase(),
      );
    }
    this.matches = Uint8Array.from(
      this.codes,
      (code, i) =>
        !this.leftOut[i] &&
        (!inSubset || inSubset[i] > 0) &&
        (!facet || this.facets[facet.column].codes[i] === facet.value) &&
        (!classes.size || classes.has(this.classes[code].name)) &&
        (!wanted || this.searchable[i].includes(wanted)),
    );
    const { selected, matches } = this;
    this.lit = selected.size ? matches.map((_, i) => selected.has(i) && !this.leftOut[i]) : matches;
    this.litCount = sum(this.lit);
  }

  /** The row numbers that match the filter and pass `test`. */
  matching(test = () => true) {
    const rows = [];
    for (let i = 0; i < this.count; i++) if (this.matches[i] && test(i)) rows.push(i);
    return rows;
  }
}
