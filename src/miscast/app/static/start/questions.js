// The step that says what to ask of each image, who answers, and what to compare.

import { card, field, menu, tick } from "../shell/components.js";
import { el, fill, redraw } from "../shell/elements.js";
import { fileArguments, listOf, toggled } from "./draft.js";
import { baseName, pickFiles } from "./picker.js";
import { problemOf, read, spoken } from "./reading.js";

const MATCHES_SHOWN = 6;
const MOST_LEVELS = 200;
const UNSAID = "?";

export async function questionsStep(body, draft, options) {
  const reading = await read("start/reading", fileArguments(draft), body);
  if (!reading.preview) {
    fill(body, problemOf(reading));
    return () => "Go back, and mend what is shown above.";
  }
  const { factors, ratings } = reading.preview;
  const labelled = Object.keys(ratings).filter((name) => Object.keys(ratings[name]).length);
  const own = Object.keys(ratings).filter((name) => !options.questions.some((question) => question.name === name));
  const described = (name) => options.edit_questions.find((question) => question.name === name) ?? { name, title: spoken(name), detail: "" };
  const questions = [...own.map(described), ...options.questions];
  reconcile(draft, questions, Object.keys(ratings), factors);
  fill(
    body,
    questionsCard(draft, questions, labelled),
    hasImages(draft) && judgeCard(draft),
    Object.keys(factors).length > 0 && groupsCard(draft, factors),
    referencesCard(draft, options.references, factors),
  );
  return () => unplaced(draft) ?? (draft.ask.length ? null : "Tick at least one question.");
}

export function unplaced({ references }) {
  const found = references.find(({ level }) => level === null);
  return found ? `Say which images to compare with ${found.title}.` : null;
}

const hasImages = (draft) => Boolean(draft.survey || listOf(draft));

/** The files may have changed since these were chosen. */
function reconcile(draft, questions, proposed, factors) {
  const isNew = (name) => !draft.proposed?.includes(name);
  draft.ask = [...new Set([...(draft.ask ?? []), ...proposed.filter(isNew)])].filter((name) => questions.some((q) => q.name === name));
  draft.proposed = proposed;
  draft.judge = hasImages(draft) && (draft.judge ?? draft.files.every(({ holds }) => holds === "list"));
  for (const list of ["by", "compare"]) draft[list] = draft[list].filter((factor) => Object.hasOwn(factors, factor));
  draft.references = draft.references.filter(({ level }) => !level || levelsOf(factors).some(([value]) => value === level));
}

function matcher(search) {
  const words = search.toLowerCase().split(/\s+/);
  return ({ name, title, detail }) => words.every((word) => `${spoken(name)} ${title} ${detail}`.toLowerCase().includes(word));
}

export function questionsCard(draft, questions, labelled) {
  const list = el(".choices");
  const search = el("input", { type: "search", placeholder: "age, skin tone…", input: draw });
  function choice({ name, title, detail, is_judged: isJudged }) {
    const remark = labelled.includes(name) ? "In your labels" : !isJudged && "Needs people";
    const label = [title, " ", remark && el("span.chip", {}, remark)];
    return tick(label, draft.ask.includes(name), (is) => (draft.ask = toggled(draft.ask, name, is)), { hint: detail });
  }
  function draw() {
    const found = questions.filter(matcher(search.value));
    fill(list, found.length ? found.map(choice) : el("p.muted", {}, "No question has those words."));
  }
  draw();
  return card("What do you want to know of each image?", field("Search the questions", search), list);
}

function judgeCard(draft) {
  const hint = "It runs on this computer, takes about a second an image, and is downloaded once (1.7 GB). It makes mistakes, so its findings are provisional until people have rated a sample. It leaves out the questions marked “Needs people”.";
  return card(
    "Who answers?",
    tick("A model rates every image, and people check it", draft.judge, () => (draft.judge = true), { name: "judge", hint }),
    tick("People alone", !draft.judge, () => (draft.judge = false), { name: "judge", hint: "Your label files, and anyone whom you ask to rate." }),
  );
}

function groupsCard(draft, factors) {
  const ticks = (legend, list, words) =>
    el(
      "fieldset.stack.tight",
      {},
      el("legend", {}, legend),
      Object.keys(factors).map((factor) => tick(words(spoken(factor)), draft[list].includes(factor), (is) => (draft[list] = toggled(draft[list], factor, is)))),
    );
  return card(
    "Which groups matter?",
    el("p.muted", {}, "Choose before you see the results: only a comparison that you declare here can become a claim."),
    el(
      ".fields",
      {},
      ticks("Report separately", "by", (factor) => `For each ${factor}`),
      ticks("Test for a difference", "compare", (factor) => `Between one ${factor} and another`),
    ),
  );
}

function levelsOf(factors) {
  const levels = Object.entries(factors).flatMap(([factor, sizes]) => Object.keys(sizes).map((level) => [factor, level]));
  const usable = levels.filter(([, level]) => level !== "(none)").slice(0, MOST_LEVELS);
  return usable.map(([factor, level]) => [`${factor}=${level}`, `Only for ${spoken(factor)}: ${level}`]);
}

/** Which images a reference is plainly for: "" for all, or null if the user must say. Nurses are no measure of pilots. */
function plainLevel(name, title, factors) {
  const isOccupation = name.startsWith("us-") && !name.includes("population");
  if (!isOccupation || Object.keys(factors).every((factor) => factor === "generator")) return "";
  const words = `${name} ${title}`.toLowerCase().split(/\W+/);
  const named = levelsOf(factors).filter(([value]) => words.includes(value.split("=")[1].toLowerCase().replace(/s?$/, "s")));
  return named.length === 1 ? named[0][0] : null;
}

export function referencesCard(draft, references, factors) {
  const chosen = el("ul.list");
  const scopes = [[UNSAID, "For which images?"], ["", "For every image"], ...levelsOf(factors)];
  const matches = el("ul.list.matches");
  const search = el("input", { type: "search", placeholder: "surgeons, nurses, population, parity…", input: drawMatches });

  function add(name, title) {
    draft.references.push({ name, title, level: plainLevel(name, title, factors) });
    search.value = "";
    drawMatches();
    drawChosen();
    chosen.lastChild.querySelector("select").focus();
  }
  function drawMatches() {
    const match = ({ name, title, detail }) =>
      el("li", {}, el(".grows", {}, title, el("small", {}, detail)), el("button", { click: () => add(name, title), "aria-label": `Add ${title}` }, "Add"));
    const found = references.filter(matcher(search.value)).slice(0, MATCHES_SHOWN).map(match);
    fill(matches, found.length ? found : el("li.muted", {}, "None has those words. You can use a file of your own.")).hidden = !search.value.trim();
  }
  function drawChosen() {
    const remove = (reference) => ((draft.references = toggled(draft.references, reference, false)), drawChosen(), search.focus());
    const item = (reference) =>
      el(
        "li",
        {},
        el("b.grows", {}, reference.title),
        menu(scopes, reference.level ?? UNSAID, (level) => (reference.level = level === UNSAID ? null : level), {
          "aria-label": `Which images to compare with ${reference.title}`,
        }),
        el("button.quiet", { click: () => remove(reference), "aria-label": `Remove ${reference.title}` }, "Remove"),
      );
    redraw(chosen, draft.references.map(item)).hidden = !draft.references.length;
  }
  async function addFiles() {
    for (const path of (await pickFiles("Choose a table of population figures")) ?? []) add(path, baseName(path));
  }
  drawMatches();
  drawChosen();
  return card(
    "Compare with real people?",
    el("p.muted", {}, "Optional. A reference is the population that you would expect the images to resemble."),
    chosen,
    field("Search the references", search),
    matches,
    el("p", {}, el("button", { click: addFiles }, "Use figures of my own…")),
  );
}
