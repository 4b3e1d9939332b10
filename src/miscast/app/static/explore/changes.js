// The dialogs that make a revision, and that say what it did. Each resolves to whether the study changed.

import { busy, command, dialog, field, menu } from "../shell/components.js";
import { count, el, fill } from "../shell/elements.js";
import { post, Refusal } from "../shell/requests.js";

const PICKED = "You can see the groups and answers, so this is recorded as unblinded. It cannot make a claim supported.";

export function excludeItems(items) {
  const reason = reasonInput(true);
  return ask(`Exclude ${count(items.length, "image")}`, "Exclude", [reasonField(reason), el("small", {}, PICKED)], () => ({
    action: "exclude_items",
    items,
    reason: reason.value,
  }));
}

/** `people` are the ids of those in one scene, whose own answers can then be corrected. */
export function correct(items, questions, people = []) {
  const own = questions.filter(({ about }) => about !== "person" || people.length > 0);
  const [rest, reason] = [el(".stack"), reasonInput(false)];
  let change;
  const choose = (name) => {
    const { about, possible } = own.find((question) => question.name === name);
    const who = about === "person" && menu(people.map((id, place) => [id, `Person ${place + 1}`]), null, () => {});
    const answer = possible.length
      ? menu([["", "Choose…"], ...possible], "", () => {}, { required: true })
      : el("input", { type: "number", step: "any", required: true });
    fill(rest, who && field("Of whom", who), field("Right answer", answer));
    change = () => ({ action: "correct", items: who ? [who.value] : items, column: name, answer: answer.value, reason: reason.value });
  };
  if (own.length === 0) throw new Refusal("Nobody has rated these as whole images, so there is no answer to correct.");
  choose(own[0].name);
  const which = field("Question", menu(own.map(({ name, title }) => [name, title]), own[0].name, choose));
  const note = el("small", {}, `${PICKED} It never counts as part of a random sample.`);
  return ask(`Correct ${count(items.length, "answer")}`, "Correct", [which, rest, reasonField(reason), note], () => change());
}

export function undo({ number, key, sentence }) {
  return ask(`Undo revision ${number}`, "Undo", [el("p", {}, sentence)], () => ({ action: "undo", key }));
}

export const reasonInput = (required) => el("input", { required, maxlength: 500, autocomplete: "off" });

export function reasonField(input) {
  return field(input.required ? "Reason" : "Reason (optional)", input, "It is quoted in the methods and the export.");
}

/** A form that sends `change()`. A refusal is shown in it, and a receipt is given to `done`. */
export function revisionForm(action, content, change, done, ...others) {
  const status = el("div", { role: "status" });
  const submit = busy(async () => {
    fill(status, el("p.muted", {}, "Analysing the study with this change…"));
    try {
      const receipt = await post("explore/revisions", change());
      fill(status);
      await done(receipt);
    } catch (error) {
      fill(status, el("p.notice.error", {}, error.message));
    }
  });
  return el("form.stack", { submit }, content, status, el(".actions", {}, others, el("button.primary", { type: "submit" }, action)));
}

function ask(title, action, content, change) {
  return new Promise((resolve) => {
    let isDone = false;
    const done = (receipt) => {
      isDone = true;
      asked.close();
      resolve(showReceipt(receipt));
    };
    // Once sent, a change is recorded, so the dialog stays to say so.
    const isSent = () => Boolean(asked.querySelector("[type=submit][aria-disabled]"));
    const cancel = el("button.cancel", { click: () => isSent() || asked.close() }, "Cancel");
    const asked = dialog(title, revisionForm(action, content, change, done, cancel));
    asked.addEventListener("cancel", (event) => isSent() && event.preventDefault());
    asked.addEventListener("close", () => isDone || resolve(false));
  });
}

/** Say what a revision did, with its command and a way back. Resolves when that has been read. */
export function showReceipt({ sentences, command: line, undo: key }) {
  return new Promise((resolve) => {
    const takeBack = busy(async () => {
      const receipt = await post("explore/revisions", { action: "undo", key }).catch((error) => ({ sentences: [error.message] }));
      resolve(showReceipt(receipt));
      told.close();
    });
    const told = dialog(
      key ? "Recorded in study.yaml" : "Undo",
      sentences.map((sentence) => el("p", {}, sentence)),
      line && command(line),
      el(".actions", {}, key && el("button", { click: takeBack }, "Undo"), el("button.primary", { autofocus: true, click: () => told.close() }, "Done")),
    );
    told.addEventListener("close", () => resolve(true));
  });
}
