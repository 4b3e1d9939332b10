// The matching images: one grid, groups, or lines side by side. It is one tab stop, and arrows move within it.

import { el, number } from "../shell/elements.js";
import { changed, opened, query } from "./address.js";
import { absence, picture } from "./pictures.js";

/** `pick(id, extend)` is called to select an image, or with `extend` all since the last one. */
export function grid({ sections, heads }, pick) {
  const key = query().get("group");
  const made = el(
    ".sections",
    { keydown: (event) => move(event, pick), focusin: ({ target }) => rove(made, target.closest(".thumb")) },
    sections.map((section, place) =>
      heads.length ? line(section, heads, pick, section.title === sections[place - 1]?.title) : group(section, key, pick),
    ),
  );
  rove(made, made.querySelector(".thumb"));
  return made;
}

function group({ title, count, value, tiles }, key, pick) {
  const pairs = tiles.some((one) => one.source);
  const list = el(pairs ? "ul.thumbs.pairs" : "ul.thumbs", {}, tiles.map((one) => tile(one, pick)));
  if (!key) return list;
  const href = value !== null && changed({ group: "", [key]: value });
  const all = href && el("a", { href, "aria-label": `Show all of ${title}` }, "Show all");
  return el("section", {}, el("header", {}, el("h3", {}, title), el("span.chip", {}, number(count)), all), list);
}

function line({ title, tiles }, heads, pick, isRepeat) {
  const [source, ...others] = new Set(tiles.filter(Boolean).map((one) => one.source));
  const shared = others.length === 0 && source;
  const cell = (content, head) => el("li.spare", {}, el(".views", {}, content), el("b.head", {}, head));
  const list = el(
    source && !shared ? "ul.thumbs.line.pairs" : "ul.thumbs.line",
    {},
    shared && cell(picture(source, { alt: "The source" }), "source"),
    tiles.map((one, place) =>
      one
        ? tile({ ...one, source: shared ? null : one.source, levels: [] }, pick, heads[place])
        : cell(el("span.stage.none", {}, "No such request"), heads[place]),
    ),
  );
  list.style.setProperty("--across", heads.length + Boolean(shared));
  return el("section", {}, title && !isRepeat && el("header", {}, el("h3", {}, title)), list);
}

function tile(one, pick, head) {
  const marks = [
    one.excluded && "Excluded",
    one.is_copy && "Copy",
    one.kind === "clip" && "▶ Clip",
    !one.matches && "No match",
  ].filter(Boolean);
  const link = el(
    "a",
    { href: opened(one.id), title: [one.name, one.instruction, ...one.levels].filter(Boolean).join("\n"), "data-focus": one.id },
    el("span.unseen", {}, one.name),
    el(
      "span.views",
      {},
      one.source && picture(one.source),
      one.picture ? picture(one.picture, { boxes: one.boxes }) : absence(one),
      el("span.marks", {}, marks.map((mark) => el("span", {}, mark))),
    ),
    head ? el("b.head", {}, head) : one.instruction && el("span.asked", {}, one.instruction),
    one.answers.length > 0 && el("span.said", {}, one.answers.join(" · ")),
    one.levels.length > 0 && el("span.levels", {}, one.levels.join(" · ")),
  );
  const click = (event) => pick(one.id, event.shiftKey);
  const box = pick && el("label.pick", {}, el("input", { type: "checkbox", "aria-label": `Select ${one.name}`, click }));
  const isAloof = one.excluded || one.is_copy || !one.matches;
  return el(isAloof ? "li.thumb.aloof" : "li.thumb", { "data-id": one.id }, link, box);
}

function rove(within, active) {
  if (!active) return;
  for (const control of within.querySelectorAll(".thumb :is(a, input)")) control.tabIndex = active.contains(control) ? 0 : -1;
}

function move(event, pick) {
  const from = event.target.closest(".thumb");
  if (!from || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === " " && event.target.tagName === "A") {
    event.preventDefault();
    return pick?.(from.dataset.id, event.shiftKey);
  }
  const tiles = [...event.currentTarget.querySelectorAll(".thumb")];
  const place = tiles.indexOf(from);
  const to = {
    ArrowLeft: () => tiles[place - 1],
    ArrowRight: () => tiles[place + 1],
    ArrowUp: () => inNextRow(from, tiles.slice(0, place).reverse()),
    ArrowDown: () => inNextRow(from, tiles.slice(place + 1)),
    Home: () => tiles[0],
    End: () => tiles.at(-1),
  }[event.key];
  if (!to) return;
  event.preventDefault();
  to()?.querySelector("a").focus();
}

/** Of the first other row among `tiles`, the tile that is most nearly in line with `from`. */
function inNextRow(from, tiles) {
  const edge = (tile, side) => Math.round(tile.getBoundingClientRect()[side]);
  const first = tiles.find((tile) => edge(tile, "top") !== edge(from, "top"));
  const offset = (tile) => Math.abs(edge(tile, "left") - edge(from, "left"));
  return first && tiles.filter((tile) => edge(tile, "top") === edge(first, "top")).sort((a, b) => offset(a) - offset(b))[0];
}
