// What stands above and below the grid: search, arrangement, the filters in force, and pages.

import { busy, field, menu } from "../shell/components.js";
import { count, el, number } from "../shell/elements.js";
import { runJob } from "../shell/jobs.js";
import { link } from "../shell/navigation.js";
import { changed, filters, opened, query, toggled, visit } from "./address.js";

const titleOf = ({ title, source }) => (source ? `${title}, by ${source}` : title);

/** A box whose words go into the address as `key`. */
export function searchBox(key, label, placeholder, others = {}) {
  const input = el("input", { type: "search", value: query().get(key), placeholder, maxlength: 300, "data-focus": key });
  const submit = (event) => {
    event.preventDefault();
    visit(changed({ ...others, [key]: input.value.trim() }));
  };
  const button = el("button", { type: "submit", "data-focus": `${key} button` }, key === "search" ? "Search" : "Find");
  return el("form.search", { submit, role: "search", "aria-label": label }, field(label, input), button);
}

export function toolbar({ view, has_pictures }) {
  const arrange = (key, label, none, options) => {
    const choose = (value) => visit(changed({ group: "", across: "", [key]: value }));
    return options.length > 0 && field(label, menu([["", none], ...options], query().get(key), choose, { "data-focus": key }));
  };
  return [
    has_pictures && searchBox("search", "Search the pictures", "a person in scrubs", { like: "" }),
    arrange("group", "Group by", "Nothing", view.facets.map((facet) => [facet.key, titleOf(facet)])),
    arrange("across", "Side by side", "Nothing", view.comparable.map(({ key, title }) => [key, title])),
  ];
}

export function tally({ matching, total, noun, breakdown, without_file }) {
  const whole = matching === total ? count(total, noun) : `${number(matching)} of ${count(total, noun)}`;
  const names = { "copy of another": "repeated" };
  const parts = Object.entries(breakdown).map(([name, value]) => `${number(value)} ${names[name] ?? name}`);
  const isPlain = Object.keys(breakdown).every((name) => name === "counted");
  const remarks = [!isPlain && parts.join(", "), without_file > 0 && `${number(without_file)} without a file`];
  return [el("b", {}, whole), remarks.filter(Boolean).map((remark) => el("span.muted", {}, ` · ${remark}`))];
}

export function chips({ facets }) {
  const params = query();
  const chip = (label, href) => el("a.chip", { href, "aria-label": `Remove ${label}` }, el("span", {}, label), "×");
  const made = filters().map(([key, value]) => {
    const facet = facets.find((one) => one.key === key);
    return chip(`${key.split(".").length > 2 ? titleOf(facet) : facet.title}: ${value}`, toggled(key, value));
  });
  const labels = { text: `contains “${params.get("text")}”`, search: `search “${params.get("search")}”`, like: "like one image" };
  for (const [key, label] of Object.entries(labels)) if (params.get(key)) made.push(chip(label, changed({ [key]: "" })));
  const kept = Object.fromEntries(["group", "across"].map((key) => [key, params.get(key)]));
  return [made, made.length > 1 && el("a", { href: link("explore", kept) }, "Clear all")];
}

/** What a search could and could not look at, with an offer to make the missing embeddings. */
export function searchNotes({ coverage, view }) {
  if (!coverage) return null;
  const { pictures, lacking } = coverage;
  const like = query().get("like");
  const missing =
    lacking === pictures
      ? "Search uses embeddings, and none of this study's pictures has one yet."
      : `The search leaves out ${number(lacking)} of ${count(pictures, "picture")}, for lack of an embedding.`;
  const cost = "Making them rates nothing. It runs the SigLIP model on this machine, and downloads it if need be.";
  const offer = el("button", { click: busy(() => runJob("explore/embeddings")) }, `Make ${count(lacking, "embedding")}`);
  const target = like ? el("a", { href: opened(like) }, "that image") : "those words";
  return [
    lacking > 0 && el(".notice.row.apart", {}, el(".stack.tight", {}, el("b", {}, missing), el("span", {}, cost)), offer),
    view.matching > 0 && el("p.aside", {}, "The closest to ", target, " come first. All are listed, however unlike, and the order has the model's own biases."),
  ];
}

export function pager({ page, pages }) {
  if (pages < 2) return null;
  const to = (number) => changed({ page: number > 1 && String(number) });
  const step = (number, label) =>
    number >= 1 && number <= pages
      ? el("a.button", { href: to(number) }, label)
      : el("a.button", { role: "link", "aria-disabled": "true" }, label);
  const input = el("input", { type: "number", min: 1, max: pages, value: page, required: true });
  const submit = (event) => {
    event.preventDefault();
    visit(to(input.valueAsNumber));
  };
  const jump = el("form", { submit }, el("label", {}, "Page ", input, ` of ${number(pages)}`));
  return el("nav.pager", { "aria-label": "Pages" }, step(page - 1, "Previous"), jump, step(page + 1, "Next"));
}
