// What the Explore screen shows lives in the page's address. These give the address that a control leads to.

import { current, link } from "../shell/navigation.js";

const SETTINGS = ["text", "search", "like", "group", "across", "show", "page", "item"];

/** The parameters that the server answers: all but the open image. */
export function query() {
  const { params } = current();
  params.delete("item");
  return params;
}

export const filters = () => [...query()].filter(([key]) => !SETTINGS.includes(key));

/** The present address on its first page, with each of `changes` set to a value or a list, or removed if empty. */
export function changed(changes) {
  const params = query();
  params.delete("page");
  for (const [key, values] of Object.entries(changes)) {
    params.delete(key);
    for (const value of [values].flat()) if (value) params.append(key, value);
  }
  return link("explore", params);
}

/** The address with one value of a filter added or taken away. */
export function toggled(key, value) {
  const values = query().getAll(key);
  return changed({ [key]: values.includes(value) ? values.filter((other) => other !== value) : [...values, value] });
}

export const opened = (id) => changed({ page: query().get("page"), item: id });

/** Go to an address of this screen. Unlike following a link, it leaves the keyboard's focus where it is. */
export function visit(href, { replace = false } = {}) {
  history[replace || href === location.hash ? "replaceState" : "pushState"](null, "", href);
  dispatchEvent(new Event("popstate"));
}

/** A click listener that follows this screen's links by `visit`. */
export function followLink(event) {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href?.startsWith(link("explore")) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(href, { replace: [href, location.hash].every((address) => /[?&]item=/.test(address)) });
}
