// The images that are ticked, and the bar that acts on them.

import { busy } from "../shell/components.js";
import { el, fill, number } from "../shell/elements.js";
import { get } from "../shell/requests.js";
import { query } from "./address.js";
import { correct, excludeItems } from "./changes.js";

export class Selection {
  bar = el("section.selection", { "aria-label": "Selection", hidden: true });
  #ids = new Set();
  #last;
  #page;

  /** `results` holds the tiles, and `revised()` is called after a revision. */
  constructor(results, revised) {
    Object.assign(this, { results, revised });
  }

  /** Tick or untick one image. With `extend`, those since the last one go with it. */
  pick = (id, extend) => {
    const ids = this.#tiles().map((tile) => tile.dataset.id);
    const from = extend && ids.includes(this.#last) ? this.#last : id;
    const [first, last] = [ids.indexOf(from), ids.indexOf(id)].sort((a, b) => a - b);
    const method = this.#ids.has(id) ? "delete" : "add";
    for (const one of ids.slice(first, last + 1)) this.#ids[method](one);
    this.#last = id;
    this.show(this.#page);
  };

  clear() {
    this.#ids.clear();
  }

  show(page) {
    this.#page = page;
    for (const tile of this.#tiles()) {
      const box = tile.querySelector("input");
      if (box) box.checked = this.#ids.has(tile.dataset.id);
    }
    const ids = [...this.#ids];
    const replace = (chosen) => {
      this.#ids = new Set(chosen);
      this.show(page);
      (this.bar.querySelector("button:not([hidden])") ?? this.results.querySelector(".thumb a[tabindex='0']"))?.focus();
    };
    const revise = (ask) => async () => {
      if (!(await ask())) return;
      this.clear();
      await this.revised();
      this.results.querySelector(`[data-id="${CSS.escape(ids[0])}"] a`)?.focus();
    };
    const all = busy(async () => {
      this.bar.inert = true; // Or Exclude would take the few that were ticked before.
      replace(await get("explore/ids", query()).finally(() => (this.bar.inert = false)));
    });
    this.bar.hidden = ids.length === 0;
    fill(
      this.bar,
      ids.length > 0 && [
        el("b", { role: "status" }, `${number(ids.length)} selected`),
        el("button", { click: revise(() => excludeItems(ids)) }, "Exclude…"),
        page.questions.length > 0 && el("button", { click: revise(() => correct(ids, page.questions)) }, "Correct…"),
        // A search matches every picture, however unlike.
        !page.coverage && ids.length < page.view.matching && el("button.quiet", { click: all }, `Select all ${number(page.view.matching)}`),
        el("button.quiet", { click: () => replace([]) }, "Clear"),
      ],
    );
  }

  #tiles() {
    return [...this.results.querySelectorAll(".thumb")];
  }
}
