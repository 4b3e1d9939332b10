// Adding questions, comparisons and references to the open study.

import { busy, card, command, heading, tick } from "../shell/components.js";
import { el, fill, redraw } from "../shell/elements.js";
import { go } from "../shell/navigation.js";
import { Refusal, get, post } from "../shell/requests.js";
import { referenceWords, toggled } from "./draft.js";
import { questionsCard, referencesCard, unplaced } from "./questions.js";
import { spoken } from "./reading.js";

export async function showPlan(main) {
  const [{ factors, asked, compared }, options] = await Promise.all([get("study/plan"), get("start/options")]);
  const draft = { ask: [], compare: [], references: [] };
  const additions = () => ({ ask: draft.ask, compare: draft.compare, reference: referenceWords(draft) });
  const comparison = (factor) =>
    tick(`Between one ${spoken(factor)} and another`, false, (is) => (draft.compare = toggled(draft.compare, factor, is)));
  const untested = Object.keys(factors).filter((factor) => !compared.includes(factor));

  const line = el("div");
  const showCommand = async () => redraw(line, command(await post("study/plan/command", additions())));
  for (const event of ["change", "click"]) main.addEventListener(event, ({ target }) => line.contains(target) || showCommand());

  async function add() {
    const problem = unplaced(draft) ?? (Object.values(additions()).flat().length ? null : "Choose something to add.");
    if (problem) throw new Refusal(problem);
    await post("study/plan", additions());
    go("start");
  }
  fill(
    main,
    heading("Add to the plan", "What you add once findings have been seen is marked so in the report. Nothing that has been rated is rated again."),
    untested.length > 0 && card("Test for a difference", el(".stack.tight", {}, untested.map(comparison))),
    referencesCard(draft, options.references, factors),
    questionsCard(draft, options.questions.filter(({ name }) => !asked.includes(name)), []),
    line,
    el(".row.apart", {}, el("button", { click: () => go("start") }, "Back"), el("button.primary", { click: busy(add) }, "Add to the study")),
  );
  await showCommand();
}
