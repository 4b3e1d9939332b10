// A dialog that walks this computer's folders. A browser's own would not say where a file is.

import { dialog, field, tick } from "../shell/components.js";
import { count, el, fill, number } from "../shell/elements.js";
import { get } from "../shell/requests.js";

let lastPlace = ".";

export const baseName = (path) => path.split(/[\\/]/).filter(Boolean).at(-1) ?? path;
const within = (folder, name) => folder.replace(/[\\/]$/, "") + (folder.startsWith("/") ? "/" : "\\") + name;

/** Each resolves to what was chosen, or to null. */
export const pickFolder = (title) => pick(title, (here) => ["Choose this folder", here.path]);
export const pickStudy = () => pick("Find a study", (here) => ["Open this study", here.is_study ? here.path : null]);
export function pickFiles(title) {
  const files = new Set();
  return pick(title, () => (files.size ? [`Choose ${count(files.size, "file")}`, [...files]] : ["Choose", null]), files);
}

/** `choice` gives the button's words and the result for the folder in view. With `files`, tables can be ticked. */
function pick(title, choice, files) {
  let here = null;
  let result = null;
  const place = el("input", { spellcheck: "false", autocomplete: "off" });
  const entries = el("ul.entries", { "aria-label": "In this folder", tabindex: -1 });
  const problem = el("p.notice.error", { role: "alert", hidden: true });
  const up = el("button", { click: () => enter(here.above.at(-1) ?? here.path) }, "Up");
  const choose = el("button.primary", { click: accept }, "Choose");

  async function enter(path) {
    try {
      here = await get("start/listing", { path });
    } catch (error) {
      fill(problem, error.message).hidden = false;
      return false;
    }
    if (files && here.tables.some((name) => within(here.path, name) === path)) files.add(path);
    place.value = lastPlace = here.path;
    problem.hidden = true;
    const wasWalking = entries.contains(document.activeElement);
    fill(entries, here.folders.map(folder), files && here.tables.map(table), remark());
    entries.scrollTop = 0;
    if (wasWalking) entries.focus();
    offer();
    return true;
  }

  const folder = (name) => el("li", {}, el("button.folder", { click: () => enter(within(here.path, name)) }, name));

  function table(name) {
    const path = within(here.path, name);
    return el("li", {}, tick(name, files.has(path), (ticked) => (files[ticked ? "add" : "delete"](path), offer())));
  }

  function remark() {
    if (here.unlisted) return el("li.muted", {}, `And ${number(here.unlisted)} more. Type a path to reach them.`);
    const isEmpty = !here.folders.length && !(files && here.tables.length);
    return isEmpty && el("li.muted", {}, files ? "No folders or spreadsheets here." : "No further folders here.");
  }

  function offer() {
    const [words, value] = choice(here);
    fill(choose, words).disabled = value === null;
  }

  async function accept() {
    if (place.value !== here?.path && !(await enter(typed()))) return;
    if ((result = choice(here)[1])) box.close();
  }

  const typed = () => place.value.trim().replace(/^"(.*)"$/, "$1"); // Windows copies a path in quotes.
  const submit = (event) => (event.preventDefault(), enter(typed()));
  const box = dialog(
    title,
    el("form.place", { submit }, field("Folder", place), el("button", { type: "submit" }, "Go"), up),
    problem,
    entries,
    el(".actions", {}, el("button", { click: () => box.close() }, "Cancel"), choose),
  );
  enter(lastPlace);
  return new Promise((resolve) => box.addEventListener("close", () => resolve(result)));
}
