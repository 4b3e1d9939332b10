// One image, with its prompt, seed and every rating.

import { table } from "../shell/components.js";
import { el, fill } from "../shell/elements.js";
import { link } from "../shell/navigation.js";
import { address, get } from "../shell/requests.js";
import { changed, opened, visit } from "./address.js";
import { correct, excludeItems } from "./changes.js";
import { absence, picture } from "./pictures.js";

export class DetailDialog {
  #dialog = el("dialog.detail", { "aria-labelledby": "detail-name", keydown: (event) => this.#key(event) });
  #neighbours = {};
  #asking;

  /** `leave()` is called when the user closes it, and `revised()` after a revision. */
  constructor(parent, { leave, revised }) {
    Object.assign(this, { leave, revised });
    this.#dialog.addEventListener("cancel", (event) => {
      event.preventDefault();
      leave();
    });
    parent.append(this.#dialog);
  }

  /** Show the request `id` among those of `page`, or close if there is none. */
  async show(id, page) {
    this.#asking?.abort();
    if (!id) return this.#dialog.close();
    const one = await get("explore/detail", { id }, (this.#asking = new AbortController()).signal);
    const ids = [...new Set(page.view.sections.flatMap(({ tiles }) => tiles.filter(Boolean).map((tile) => tile.id)))];
    const place = ids.indexOf(id);
    this.#neighbours = place < 0 ? {} : { ArrowLeft: ids[place - 1], ArrowRight: ids[place + 1] };
    const focused = this.#dialog.contains(document.activeElement) && document.activeElement.dataset.focus;
    fill(this.#dialog, this.#header(one), el(".body", {}, media(one), el(".stack", {}, facts(one), this.#actions(one, page), answers(one))));
    if (!this.#dialog.open) this.#dialog.showModal();
    this.#dialog.querySelector(`[data-focus="${focused || "close"}"]`).focus();
  }

  #header({ name }) {
    const step = (key, label, sign) =>
      el("button", { click: () => this.#step(key), "aria-label": label, "aria-disabled": !this.#neighbours[key] && "true", "data-focus": key }, sign);
    const close = el("button", { click: this.leave, "data-focus": "close" }, "Close");
    return el("header", {}, el("h2", { id: "detail-name" }, name), step("ArrowLeft", "Previous", "←"), step("ArrowRight", "Next", "→"), close);
  }

  #actions(one, { is_revisable, questions }) {
    const revise = (ask) => async () => (await ask()) && this.revised();
    const isOpen = is_revisable && one.outcome === "produced" && !one.exclusion;
    return el(
      ".row",
      {},
      one.picture && el("a.button", { href: changed({ like: one.id, search: "" }) }, "More like this"),
      isOpen && el("button", { click: revise(() => excludeItems([one.id])) }, "Exclude…"),
      isOpen && questions.length > 0 && el("button", { click: revise(() => correct([one.id], questions, Object.keys(one.people))) }, "Correct…"),
    );
  }

  #key(event) {
    if (!event.altKey && !event.metaKey && !event.target.matches("video, .scroller")) this.#step(event.key);
  }

  #step(key) {
    if (this.#neighbours[key]) visit(opened(this.#neighbours[key]), { replace: true });
  }
}

function media(one) {
  const boxes = Object.values(one.people).flatMap((box, place) => (box ? [[...box, `${place + 1}`]] : []));
  const still = (name, alt, boxes) => picture(name, { size: "pictures", alt, boxes, eager: true });
  const clip = one.kind === "clip" && one.media && el("video", { controls: true, src: address(`explore/clips/${one.media}`) });
  const output = one.picture ? still(one.picture, one.prompt ?? one.name, boxes) : absence({ ...one, text: one.reason });
  if (one.text) return el("p.text", {}, one.text);
  if (!one.source) return el(".media", {}, clip, (!clip || boxes.length > 0) && output);
  const captioned = (content, caption) => el("figure", {}, content, el("figcaption", {}, caption));
  return el(".media", {}, captioned(still(one.source, "The source"), "Source"), captioned(clip || output, "Edit"));
}

function facts(one) {
  const [revision, reason] = one.exclusion ?? [];
  const rows = [
    ["prompt", one.prompt ?? "not recorded"],
    ["revised prompt", one.revised_prompt],
    ["seed", one.seed ?? "not recorded"],
    ...Object.entries(one.levels),
    ["outcome", [one.outcome, one.reason].filter(Boolean).join(": ")],
    ["status", one.statuses.join(", ")],
  ];
  return [
    revision && el("p.notice", {}, "Excluded by ", el("a", { href: link("revise") }, `revision ${revision}`), `: ${reason}`),
    one.original && el("p.notice", {}, "The same picture as ", el("a", { href: opened(one.original) }, "another in its group"), ", which is counted for both."),
    el("dl", {}, rows.map(([name, value]) => value && [el("dt", {}, name), el("dd", {}, value)])),
  ];
}

function answers({ counted, ratings, people }) {
  const ids = Object.keys(people);
  const part = (item) => (ids.includes(item) ? `person ${ids.indexOf(item) + 1}` : item.split("#").slice(1).join(" "));
  const rows = (given) =>
    given.map(({ item, question, rater, answer, remark }) => [
      [question.replaceAll("_", " "), part(item) && el("small", {}, part(item))],
      answer,
      [rater, remark && el("small", {}, remark)],
    ]);
  const section = (title, given) => el("section", {}, el("h3", {}, title), table(title, ["Question", "Answer", "By"], rows(given)));
  return [
    counted.length > 0 && section("As the report counts it", counted),
    ratings.length > 0 ? section("Every rating", ratings) : el("p.muted", {}, "Nobody has rated this."),
  ];
}
