// The Revise screen: the study's revisions, and the two kinds that need no image to be picked.

import { card, field, heading, menu } from "../shell/components.js";
import { el, fill, styles } from "../shell/elements.js";
import { link } from "../shell/navigation.js";
import { get } from "../shell/requests.js";
import { reasonField, reasonInput, revisionForm, showReceipt, undo } from "./changes.js";

await styles(import.meta.resolve("./revise.css"));

export async function show(main, params, signal) {
  const { listed, factors, questions, problem } = await get("explore/revisions", {}, signal);
  const again = async () => {
    await show(main, params, signal);
    main.focus();
  };
  const done = (receipt) => showReceipt(receipt).then(again);
  const answers = questions.filter(({ counted }) => counted.length > 0);
  const lead = ["Every revision is written to study.yaml, told in the methods, and can be undone. To exclude or correct single images, select them under ", el("a", { href: link("explore") }, "Explore"), "."];
  fill(
    main,
    el(
      ".stack.loose",
      {},
      heading("Revise", lead),
      problem && el("p.notice", { role: "alert" }, problem),
      card("Revisions so far", list(listed, again)),
      !problem && el(".forms", {}, exclusion(factors, answers, done), merge(answers.filter(({ counted }) => counted.length > 2), done)),
    ),
  );
}

function list(listed, again) {
  if (listed.length === 0) return el("p.muted", {}, "None. The report counts everything as it was rated.");
  const entry = (one) =>
    el(
      "li",
      {},
      el("b", {}, `${one.number}`),
      el(
        ".stack.tight",
        {},
        el("p", {}, one.sentence),
        one.reason && el("p", {}, el("span.muted", {}, "Reason: "), one.reason),
        el("small", {}, [one.date, `${one.late ? "after" : "before"} the findings were first seen`].filter(Boolean).join(", ")),
      ),
      el(
        ".row",
        {},
        one.has_items && el("a.button.quiet", { href: link("explore", { revision: one.number }), "aria-label": `Show the images of revision ${one.number}` }, "Show"),
        el("button", { click: async () => (await undo(one)) && again(), "aria-label": `Undo revision ${one.number}` }, "Undo"),
      ),
    );
  return el("ol.revisions", {}, listed.map(entry));
}

function exclusion(factors, questions, done) {
  const columns = new Map([...questions.map(({ name, counted }) => [name, [...counted, "unclear"]]), ...Object.entries(factors)]);
  const { controls, column, values } = chooser("Factor or question", "Leave out", columns);
  const reason = reasonInput(true);
  const change = () => ({ action: "exclude", column: column.value, values: values(), reason: reason.value });
  return columns.size > 0 && card("Exclude a level or an answer", revisionForm("Exclude", [controls, reasonField(reason)], change, done));
}

function merge(questions, done) {
  const { controls, column, values } = chooser("Question", "Count as one", new Map(questions.map(({ name, counted }) => [name, counted])));
  const [into, reason] = [el("input", { required: true, maxlength: 100, autocomplete: "off" }), reasonInput(false)];
  const change = () => ({ action: "merge", column: column.value, values: values(), answer: into.value, reason: reason.value });
  const content = [controls, field("Under the name", into), reasonField(reason)];
  return questions.length > 0 && card("Merge answers", revisionForm("Merge", content, change, done));
}

/** A menu of `columns`, and a tick for each value of the chosen one. */
function chooser(label, legend, columns) {
  const ticks = el(".ticks");
  const choose = (name) =>
    fill(ticks, columns.get(name)?.map((value) => el("label.check", {}, el("input", { type: "checkbox", value }), el("span", {}, value))));
  const column = menu([...columns.keys()].map((name) => [name, name.replaceAll("_", " ")]), null, choose);
  choose(column.value);
  return {
    controls: [field(label, column), el("fieldset", {}, el("legend", {}, legend), ticks)],
    column,
    values: () => [...ticks.querySelectorAll(":checked")].map((box) => box.value),
  };
}
