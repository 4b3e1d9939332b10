// Shows the screen that the address names. A screen is a module that exports `show(main, params, signal)`:
// it fills `main`, which is its own, and `signal` is aborted when the user leaves. A screen that keeps itself in step
// with its own parameters listens on `main` for "params", and prevents its default, which is to show it afresh.

import { el, fill } from "./elements.js";
import { followJob } from "./jobs.js";
import { clearMessages, complain } from "./messages.js";
import { current, link } from "./navigation.js";
import { get, state } from "./requests.js";

const SCREENS = {
  start: { label: "Start", module: "../start/start.js" },
  explore: { label: "Explore", module: "../explore/explore.js" },
  revise: { label: "Revise", module: "../explore/revise.js" },
  rate: { label: "Rate", module: "../finish/rate.js" },
  finish: { label: "Finish", module: "../finish/finish.js" },
};
let visit = null;

async function route() {
  const isFirst = !visit;
  visit?.abort();
  const { signal } = (visit = new AbortController());
  Object.assign(state, await get("state", {}, signal));
  const { screen, params } = current();
  const name = state.study && Object.hasOwn(SCREENS, screen) ? screen : "start";
  if (name !== screen) history.replaceState(null, "", link(name));
  showFrame(name);

  const main = el("main", { tabindex: -1, "data-screen": name, "aria-busy": "true" });
  document.querySelector("main").replaceWith(main);
  if (!isFirst) main.focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    await (await import(SCREENS[name].module)).show(main, params, signal);
  } catch (error) {
    if (!signal.aborted) fill(main, el("h1", {}, SCREENS[name].label), el("p.notice.error", { role: "alert" }, error.message));
  } finally {
    main.ariaBusy = null;
  }
}

function showFrame(name) {
  clearMessages();
  followJob();
  for (const open of document.querySelectorAll("dialog")) open.close();
  document.title = [SCREENS[name].label, state.study?.name, "miscast"].filter(Boolean).join(" · ");
  fill(document.getElementById("study-name"), state.study?.name);
  const steps = Object.entries(SCREENS).map(([screen, { label }]) =>
    state.study || screen === "start"
      ? el("a", { href: link(screen), "aria-current": screen === name && "page" }, label)
      : el("a", { role: "link", "aria-disabled": "true" }, label),
  );
  fill(document.getElementById("screens"), steps);
}

document.getElementById("skip").addEventListener("click", () => document.querySelector("main").focus());
addEventListener("popstate", () => {
  const main = document.querySelector("main");
  if (main.dataset.screen !== current().screen || main.dispatchEvent(new Event("params", { cancelable: true }))) route();
});
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") complain(event.reason);
});
route();
