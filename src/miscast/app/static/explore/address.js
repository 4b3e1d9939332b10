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

export function visit(href) {
  location.hash = href;
}
