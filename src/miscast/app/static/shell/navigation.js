// A page's address is "#/screen?params".

import { searchOf } from "./requests.js";

export function link(screen, params = {}) {
  const search = searchOf(params);
  return `#/${screen}${search && "?"}${search}`;
}

export function current() {
  const [, screen, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { screen, params: new URLSearchParams(search) };
}

/** Show a screen, or the same one afresh. */
export function go(screen, params) {
  history.pushState(null, "", link(screen, params));
  dispatchEvent(new Event("popstate"));
}

/** Put the screen's params in the address without showing it again. With `step`, Back returns to the earlier ones. */
export function remember(params, { step = false } = {}) {
  history[step ? "pushState" : "replaceState"](null, "", link(current().screen, params));
}
