// Asking the server how files would be read, and showing what it found.

import { meter } from "../shell/components.js";
import { el, fill, number } from "../shell/elements.js";
import { plain } from "../shell/messages.js";
import { get, post } from "../shell/requests.js";

const MILLISECONDS_A_POLL = 700;
const LEVELS_SHOWN = 12;

/** The reading of a draft. If it takes a while, `slot` shows its progress and a way to stop. */
export async function read(path, draft, slot) {
  const bar = el(".grows");
  const stop = el("button", { click: () => post("start/reading/stop") }, "Stop");
  const waiting = el(".notice.plain.row.waiting", {}, el("b", { role: "status" }, "Reading your files…"), bar, stop);
  const timer = setInterval(async () => {
    const progress = await get("start/reading/progress").catch(() => null);
    fill(bar, meter(progress && { ...progress, label: null }, "Images read"));
  }, MILLISECONDS_A_POLL);
  slot.append(waiting);
  try {
    return await post(path, draft);
  } finally {
    clearInterval(timer);
    waiting.remove();
  }
}

export const problemOf = ({ problem }, advice = "") => el("p.notice.error", { role: "alert" }, plain(problem), " ", advice);
export const spoken = (name) => name.replaceAll("_", " ");

/** The images in each group and the answers to each question, so that a misreading stands out. */
export function counts({ outcomes, factors, ratings, unrated, notices }) {
  const answered = Object.entries(ratings).filter(([, answers]) => Object.keys(answers).length);
  const total = Object.values(outcomes).reduce((sum, each) => sum + each, 0);
  return [
    el(
      "dl.facts",
      {},
      fact("In all", number(total), Object.keys(outcomes).length > 1 && [" ", chips(outcomes)]),
      Object.entries(factors).map(([name, levels]) => fact(spoken(name), chips(levels))),
      answered.map(([name, answers]) => fact(`${spoken(name)} labels`, chips({ ...answers, "no label": unrated[name] }))),
    ),
    notices.length > 0 &&
      el(".notice.stack.tight", {}, el("b", {}, "Worth a look"), el("ul", {}, notices.map((text) => el("li", {}, plain(text))))),
  ];
}

export const fact = (term, ...value) => [el("dt", {}, term), el("dd", {}, value)];

function chips(tally) {
  const entries = Object.entries(tally).filter(([, size]) => size > 0);
  const chip = ([name, size]) => [el("span.chip", {}, name, " ", el("b", {}, number(size))), " "];
  return [entries.slice(0, LEVELS_SHOWN).map(chip), entries.length > LEVELS_SHOWN && `and ${number(entries.length - LEVELS_SHOWN)} more`];
}
