// The list of filters, each value with the number that it would match.

import { menu } from "../shell/components.js";
import { el, fill, number } from "../shell/elements.js";
import { get } from "../shell/requests.js";
import { changed, query, toggled, visit } from "./address.js";

const SECTIONS = { design: "Design", answers: "Answers", review: "Review" };
const FEW = 8;
const unfolded = new Set();

export function filterList(facets) {
  return Object.entries(SECTIONS).map(([section, title]) => {
    const own = facets.filter((facet) => facet.section === section);
    return own.length > 0 && el("section", {}, el("h2", {}, title), own.map((facet) => filter(facet, facets)));
  });
}

function filter(facet, facets) {
  const list = el("ul.values");
  const isLong = facet.counts.length > FEW + 1;
  const draw = ({ counts, more }, whole) => {
    const most = Math.max(1, ...counts.map(({ count }) => count));
    const shown = counts.filter(({ chosen }, place) => whole || chosen || place < FEW);
    const unfold = () => {
      unfolded.add(facet.key);
      draw(facet, true);
      list.querySelectorAll("input")[FEW].focus();
    };
    fill(
      list,
      shown.map((entry) => value(facet.key, entry, most)),
      shown.length < counts.length
        ? el("li", {}, el("button.more", { click: unfold }, `${number(counts.length - shown.length + more)} more`))
        : more > 0 && el("li.muted", {}, `${number(more)} more: type to find them`),
      counts.length === 0 && el("li.muted", {}, "None match"),
    );
  };
  draw(facet, !isLong || unfolded.has(facet.key));
  return el(
    "fieldset.filter",
    {},
    el("legend", {}, facet.title, facet.noun === "people" && el("small", {}, " (people)")),
    source(facet, facets),
    facet.more > 0 && finder(facet, (found) => draw(found, true)),
    list,
    facet.note && el("p.aside", {}, facet.note),
  );
}

function value(key, { value, count, chosen }, most) {
  const change = () => visit(toggled(key, value));
  const box = el("input", { type: "checkbox", checked: chosen, change, "data-focus": `${key}=${value}` });
  const row = el("label", { title: value }, box, el("span", {}, value), el("b", {}, number(count)));
  row.style.setProperty("--share", count / most);
  return el("li", {}, row);
}

/** Whose answers a question's filter counts. */
function source({ key, title, source, sources }, facets) {
  if (sources.length < 2) return source && el("p.aside", {}, `By ${source}`);
  const choose = (other) => {
    const shown = facets.filter((facet) => facet.sources[0]?.key === sources[0].key).map((facet) => facet.key);
    const kept = query().getAll("show").filter((one) => !shown.includes(one));
    visit(changed({ show: [...kept, other] }));
  };
  const options = sources.map((option) => [option.key, `By ${option.title}`]);
  return menu(options, key, choose, { "aria-label": `Whose answers on ${title}`, "data-focus": sources[0].key });
}

function finder({ key, title }, show) {
  let asking;
  const input = async ({ target }) => {
    asking?.abort();
    const params = new URLSearchParams([...query(), ["_key", key], ["_find", target.value]]);
    show(await get("explore/values", params, (asking = new AbortController()).signal));
  };
  return el("input", { type: "search", placeholder: "Find", "aria-label": `Find in ${title}`, input });
}
