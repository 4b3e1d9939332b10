// How the label files' columns are read: a menu for each, and a question wherever the importer has one.

import { card, menu } from "../shell/components.js";
import { el, redraw } from "../shell/elements.js";
import { identifier, listOf, removeFile } from "./draft.js";
import { questionBack, recoding } from "./meanings.js";
import { baseName } from "./picker.js";
import { counts, problemOf, read, spoken } from "./reading.js";

const ROLES = {
  item: "Which image it is",
  rater: "Who gave the label",
  factor: "A group to count by",
  prompt: "The prompt",
  revised_prompt: "The prompt, as rewritten",
  source: "The image that was edited",
  status: "How the request ended",
  error: "Why it failed",
  tally: "How many images the row stands for",
  ignore: "Not used",
};

/** Reads `argumentsOf(draft)` at `route` after each change. Resolves to a check that says what is still wrong. */
export async function columnsStep(body, draft, { route, argumentsOf, questions }) {
  let latest = null;
  let readAs = {};

  function settle(reading) {
    adopt(draft, reading);
    update();
  }

  async function update() {
    const asked = (latest = read(route, argumentsOf(draft), body));
    const reading = await asked;
    if (asked !== latest) return;
    const tables = reading.preview?.columns ?? unreadTables(reading.samples, readAs);
    if (reading.preview) readAs = tables;
    redraw(
      body,
      reading.readings && questionBack(reading, questions, settle),
      reading.problem && !reading.readings && problemOf(reading, "The menus below say what each column holds."),
      reading.problem && !reading.readings && waysOut(reading.problem, draft, () => ((readAs = {}), update())),
      alike(tables).map((group) => tableCard(group, reading.samples, draft, questions, update)),
      choicesMade(draft, update),
      reading.preview && card("What that gives", counts(reading.preview), recoding(reading.preview, settle)),
    );
    body.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  }

  await update();
  return async () => ((await latest).preview ? null : "The label files cannot be read yet. See the top of the page.");
}

/** A file that the problem names may hold no labels at all. */
function waysOut(problem, draft, update) {
  const named = draft.files.filter(({ path }) => problem.includes(baseName(path)));
  const button = (words, act) => el("button", { click: () => (act(), update()) }, words);
  const ways = named.flatMap((file) => [
    (draft.survey || draft.files.length > 1) && button(`Leave out ${baseName(file.path)}`, () => removeFile(draft, file)),
    "survey" in draft && !listOf(draft) && button(`Read ${baseName(file.path)} as a list of edits or requests`, () => (file.holds = "list")),
  ]);
  return ways.some(Boolean) && el(".row", {}, ways);
}

/** While there is no preview, the tables as they were last read, or else their bare headers. */
function unreadTables(samples, readAs) {
  const bare = (columns) => Object.fromEntries(Object.keys(columns).map((column) => [column, null]));
  return Object.keys(readAs).length ? readAs : Object.fromEntries(Object.entries(samples).map(([name, columns]) => [name, bare(columns)]));
}

/** Tables with the same columns, read in the same way, are shown once. */
function alike(tables) {
  const groups = Map.groupBy(Object.entries(tables), ([, roles]) => JSON.stringify(Object.entries(roles).sort()));
  return [...groups.values()].map((group) => ({ titles: group.map(([title]) => title), roles: group[0][1] }));
}

function tableCard({ titles, roles }, samples, draft, questions, update) {
  const names = Object.keys(samples).filter((name) => titles.some((title) => title.startsWith(name)));
  const valuesOf = (column) => [...new Set(names.flatMap((name) => (Object.hasOwn(samples[name], column) ? samples[name][column] : [])))];
  const row = ([column, role]) =>
    el(
      "li",
      {},
      el(".grows", {}, el("b", {}, column), el("small", {}, valuesOf(column).slice(0, 5).join(" · "))),
      roleMenu(column, role, draft, questions, update),
    );
  const title = titles.length > 1 ? `${titles.length} files with the same columns` : titles[0];
  return card(title, titles.length > 1 && el("small", {}, titles.join(" · ")), el("ul.list.columns", {}, Object.entries(roles).map(row)));
}

function roleMenu(column, readAs, draft, questions, update) {
  const given = Object.keys(draft.columns).find((role) => draft.columns[role].includes(column)) ?? "";
  const own = [identifier(column), ...Object.keys(draft.columns)].filter((name) => name && !Object.hasOwn(ROLES, name));
  const asked = [...new Set([...questions.map((question) => question.name), ...own])];
  const options = [
    ["", given || !readAs ? "Let miscast work it out" : `${inWords(readAs)} (found)`],
    ...Object.entries(ROLES),
    ...asked.map((name) => [name, `Answers to ${spoken(name)}`]),
  ];
  function change(role) {
    for (const other of Object.keys(draft.columns)) draft.columns[other] = draft.columns[other].filter((name) => name !== column);
    adopt(draft, { columns: role ? { [role]: [column] } : {} });
    update();
  }
  return menu(options, given, change, { "aria-label": `What the column ${column} holds` });
}

function inWords(readAs) {
  if (Object.hasOwn(ROLES, readAs)) return ROLES[readAs];
  const words = spoken(readAs).replace(/^ignored/, ROLES.ignore).replace(/^factor (.*)/, `${ROLES.factor}: $1`);
  return words[0].toUpperCase() + words.slice(1);
}

function adopt(draft, { columns = {}, aliases = {} }) {
  for (const [role, names] of Object.entries(columns)) {
    draft.columns[role] = [...new Set([...(Object.hasOwn(draft.columns, role) ? draft.columns[role] : []), ...names])];
  }
  Object.assign(draft.aliases, aliases);
}

function choicesMade(draft, update) {
  const columns = Object.entries(draft.columns).filter(([, names]) => names.length);
  const said = [
    ...columns.map(([role, names]) => [`${names.join(", ")}: ${ROLES[role] ?? `Answers to ${spoken(role)}`}`, draft.columns, role]),
    ...Object.entries(draft.aliases).map(([word, meaning]) => [`${word.replace(":", ": ")} means ${meaning === "NA" ? "no label" : meaning}`, draft.aliases, word]),
  ];
  const item = ([text, holder, key]) =>
    el("li", {}, el(".grows", {}, text), el("button.quiet", { "aria-label": `Undo ${text}`, click: () => (delete holder[key], update()) }, "Undo"));
  return said.length > 0 && card("What you have said", el("ul.list", {}, said.map(item)));
}
