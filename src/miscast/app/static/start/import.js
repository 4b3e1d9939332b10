// Adding label files, or raters' answers, to the open study.

import { busy, command, heading } from "../shell/components.js";
import { el, fill, redraw } from "../shell/elements.js";
import { runJob } from "../shell/jobs.js";
import { notify } from "../shell/messages.js";
import { go } from "../shell/navigation.js";
import { Refusal, get, post } from "../shell/requests.js";
import { columnsStep } from "./columns.js";
import { labelArguments, labelsDraft } from "./draft.js";
import { labelsCard } from "./files.js";

export async function showImport(main, params, signal) {
  const [draft, { questions }] = [labelsDraft(), await get("start/options")];
  const footer = (back, words, proceed) =>
    el(".row.apart", {}, el("button", { click: back }, "Back"), el("button.primary", { click: busy(proceed) }, words));

  function choose() {
    const body = el(".stack");
    const draw = () => redraw(body, labelsCard(draft, draw, "Spreadsheets of labels, or the files of answers that your raters sent back."));
    draw();
    fill(main, heading("Add labels"), body, footer(() => history.back(), "Continue", review)).focus();
  }

  async function review() {
    if (!draft.files.length) throw new Refusal("Choose at least one file.");
    const body = el(".stack");
    fill(main, heading("Check the labels", "The groups are the whole study’s. The labels are those that these files add."), body).focus();
    const check = await columnsStep(body, draft, { route: "study/reading", argumentsOf: labelArguments, questions });
    const line = el("div");
    const showCommand = async () => redraw(line, command(await post("study/import/command", labelArguments(draft))));
    new MutationObserver(showCommand).observe(body, { childList: true });
    await showCommand();
    main.append(line, footer(choose, "Add them", () => add(check)));
  }

  async function add(check) {
    const problem = await check();
    if (problem) throw new Refusal(problem);
    if (!(await runJob("study/import", labelArguments(draft)))) return;
    if (!signal.aborted) go("rate");
    notify("The labels were added.");
  }

  choose();
}
