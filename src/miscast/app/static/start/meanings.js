// Asking what a table or its words mean. `settle` is given the answer, as `{columns, aliases}`.

import { field, menu, tick } from "../shell/components.js";
import { el } from "../shell/elements.js";
import { plain } from "../shell/messages.js";
import { spoken } from "./reading.js";

/** The importer's question: a menu for each word that it does not know, or else a choice among its readings. */
export function questionBack({ problem, readings }, questions, settle) {
  const words = Object.keys(readings[0].aliases).flatMap((alias) => {
    const question = questions.find(({ name }) => alias.startsWith(`${name}:`));
    return question ? { alias, question, word: alias.slice(question.name.length + 1) } : [];
  });
  const [content, answer] = words.length ? wordMenus(problem, words) : readingChoice(problem, readings);
  const submit = (event) => (event.preventDefault(), settle(answer()));
  const button = el("button.primary", { type: "submit" }, "Read it that way");
  return el("form.card.stack.asking", { submit }, el("h2", {}, "A question for you"), content, el("p", {}, button));
}

function readingChoice(problem, readings) {
  let chosen = null;
  const choices = readings.map((reading) => tick(reading.meaning, false, () => (chosen = reading), { name: "reading" }));
  for (const choice of choices) choice.querySelector("input").required = true;
  return [el("fieldset.stack.tight", {}, el("legend", {}, el("span", { role: "alert" }, plain(problem))), choices), () => chosen];
}

function wordMenus(problem, words) {
  const aliases = {};
  function choice({ alias, question, word }) {
    const answers = [...question.answers, "unclear"].map((answer) => [answer, spoken(answer)]);
    const options = [["", "Choose…"], ...answers, [word, "An answer of its own"], ["NA", "No label was given"]];
    const control = menu(options, "", (meaning) => (aliases[alias] = meaning), { required: true });
    return field(`For ${spoken(question.name)}, “${word}” means`, control);
  }
  return [[el("p", { role: "alert" }, plain(problem)), el(".fields", {}, words.map(choice))], () => ({ aliases })];
}

/** For codes that were accepted as they stand, such as those of a question of the user's own. */
export function recoding({ ratings }, settle) {
  const answered = Object.keys(ratings).filter((name) => Object.keys(ratings[name]).length);
  const question = menu(answered.map((name) => [name, spoken(name)]), answered[0], () => {});
  const [word, meaning] = ["1", "light"].map((placeholder) => el("input", { required: true, placeholder, pattern: "[^=]+" }));
  function submit(event) {
    event.preventDefault();
    settle({ aliases: { [`${question.value}:${word.value.trim()}`]: meaning.value.trim() } });
  }
  const fields = el(".fields", {}, field("Question", question), field("In the file", word), field("Stands for", meaning));
  const form = el("form.stack", { submit }, fields, el("p", {}, el("button", { type: "submit" }, "Apply")));
  return answered.length > 0 && el("details", {}, el("summary", {}, "A code in the files stands for something else"), form);
}
