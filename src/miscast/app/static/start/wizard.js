// From a folder and label files to a study, a step a page.

import { busy, card, command, heading } from "../shell/components.js";
import { el, fill } from "../shell/elements.js";
import { go, link } from "../shell/navigation.js";
import { Refusal, get, post } from "../shell/requests.js";
import { columnsStep } from "./columns.js";
import { auditArguments, fileArguments, listOf, loadDraft, saveDraft } from "./draft.js";
import { filesStep } from "./files.js";
import { foldersStep } from "./folders.js";
import { baseName } from "./picker.js";
import { placeFields } from "./place.js";
import { questionsStep } from "./questions.js";
import { counts, fact, problemOf, read, spoken } from "./reading.js";

// Each step fills its body, and returns a check that gives what is still wrong, or null.
const STEPS = [
  { name: "Files", title: "Choose your files", fill: filesStep },
  {
    name: "Folders",
    title: "What do the folders mean?",
    lead: "Folder names sort the images into the groups that the report compares.",
    applies: (draft) => draft.survey && !listOf(draft),
    fill: foldersStep,
  },
  {
    name: "Labels",
    title: "Check the labels",
    lead: "This is how each column will be read. Change any that is wrong.",
    applies: (draft) => draft.files.length,
    fill: (body, draft, { questions }) => columnsStep(body, draft, { route: "start/reading", argumentsOf: fileArguments, questions }),
  },
  { name: "Questions", title: "Ask your questions", fill: questionsStep },
  { name: "Start", title: "Ready to start", lead: "Nothing has been saved yet. Check that these are the counts you expect.", fill: lastStep },
];
const stepsFor = (draft) => STEPS.filter(({ applies }) => !applies || applies(draft));

export async function showWizard(main, params, signal) {
  const [draft, options] = [loadDraft(), await get("start/options")];
  const hasFiles = draft.survey || draft.files.length;
  const step = (hasFiles && stepsFor(draft).find(({ name }) => name === params.get("step"))) || STEPS[0];
  const beside = (offset) => {
    const steps = stepsFor(draft);
    const other = steps[steps.indexOf(step) + offset];
    return other ? { view: "folder", step: other.name } : { view: "home" };
  };
  const keep = () => saveDraft(draft);
  signal.addEventListener("abort", keep);
  addEventListener("pagehide", keep, { signal });

  const body = el(".stack");
  fill(main, trail(step, step === STEPS[0] ? STEPS : stepsFor(draft)), heading(step.title, step.lead), body);
  const check = await step.fill(body, draft, options);
  const isLast = step === STEPS.at(-1);

  async function proceed() {
    const problem = await check();
    if (problem) throw new Refusal(problem);
    if (!isLast) return go("start", beside(1));
    await post("start/audit", { ...draft.place, draft: auditArguments(draft) });
    go("start");
  }
  const back = el("button", { click: () => go("start", beside(-1)) }, "Back");
  main.append(el(".row.apart", {}, back, el("button.primary", { click: busy(proceed) }, isLast ? "Start the audit" : "Continue")));
}

function trail(current, steps) {
  const item = (step, at) => {
    const isBehind = at < steps.indexOf(current);
    const label = isBehind ? el("a", { href: link("start", { view: "folder", step: step.name }) }, step.name) : el("span", {}, step.name);
    return el("li", { "aria-current": step === current && "step" }, label);
  };
  return el("ol.trail", { "aria-label": "Steps to a new study" }, steps.map(item));
}

async function lastStep(body, draft, options) {
  const reading = await read("start/reading", auditArguments(draft), body);
  if (!reading.preview) {
    fill(body, problemOf(reading));
    return () => "Go back, and mend what is shown above.";
  }
  draft.place = { parent: options.here, name: `${baseName(draft.survey?.path ?? draft.files[0].path).replace(/\.\w+$/, "")}-study`, ...draft.place };
  const line = el("div");
  async function showCommand() {
    const asked = post("start/audit/command", { ...draft.place, draft: auditArguments(draft) });
    fill(line, await asked.then(command, (error) => problemOf({ problem: error.message })));
  }
  const listed = (names) => names.map(spoken).join(", ");
  const references = draft.references.filter(({ level }) => level !== null).map(({ title, level }) => (level ? `${title} (${level.replace("=", ": ")})` : title));
  const plan = el(
    "dl.facts",
    {},
    fact("Questions", listed(Object.keys(reading.preview.ratings))),
    fact("Answered by", draft.judge ? "A model on this computer, and people" : "People alone"),
    draft.by.length > 0 && fact("Reported by", listed(draft.by)),
    draft.compare.length > 0 && fact("Tested across", listed(draft.compare)),
    references.length > 0 && fact("Compared with", references.join("; ")),
  );
  await showCommand();
  fill(body, card("Your data", counts(reading.preview)), card("Your plan", plan), card("Where to keep it", placeFields(draft.place, showCommand), line));
  return () => null;
}
