// Where the open study stands, and running what it still lacks.

import { busy, card, command, confirmed, heading, table } from "../shell/components.js";
import { el, fill, number } from "../shell/elements.js";
import { isActive, onJobEnd } from "../shell/jobs.js";
import { go, link } from "../shell/navigation.js";
import { get, post, state } from "../shell/requests.js";
import { askToRun, dollars } from "./consent.js";
import { discardDraft } from "./draft.js";
import { tile } from "./home.js";
import { baseName } from "./picker.js";
import { fact } from "./reading.js";

const COLUMNS = {
  produced: "Images",
  refused: "Refused",
  empty: "Empty",
  failed: "Failed",
  pending: "To come",
  judged: "Rated by a model",
  rated_by_people: "Rated by people",
};

export async function showOverview(main, params, signal) {
  discardDraft(state.study.name);
  onJobEnd((job) => job.quiet || go("start"), signal);
  const [study, job] = await Promise.all([get("study"), get("job")]);
  const isWaiting = study.unfinished || study.generators.some((row) => row.pending);
  const running = study.command && !(isActive(job) && !job.quiet) && (await runCard(study, isWaiting));
  fill(
    main,
    heading(state.study.name, study.description),
    isWaiting && running,
    study.has_results &&
      el(
        ".tiles",
        {},
        tile(link("explore"), "Look at the images", "Filter, search and check them."),
        tile(link("rate"), "Have people rate", "A random sample, blinded."),
        tile(link("finish"), "Read the report", "And download it for your paper."),
      ),
    card("In this study", study.generators.length > 0 && progressTable(study.generators), facts(study)),
    study.command && study.label_files.length > 0 && card("Label files", el("ul.list", {}, study.label_files.map(labelFile))),
    !isWaiting && running,
    el(
      ".row",
      {},
      study.is_free && el("a.button", { href: link("start", { view: "plan" }) }, "Add questions or comparisons"),
      study.command && el("a.button", { href: link("start", { view: "import" }) }, "Add label files"),
      el("a.button", { href: link("start", { view: "home" }) }, "Start or open another study"),
    ),
  );
}

function labelFile(path) {
  const name = baseName(path);
  const advice = "Its line is taken out of study.yaml, and its labels no longer count. The file is not changed, and you can add it again. If it was no mistake, say in your paper that you left it out.";
  async function remove() {
    if (await confirmed(`Remove ${name}?`, "Remove", el("p", {}, advice))) await post("study/labels/remove", { path }).then(() => go("start"));
  }
  const button = el("button.quiet", { click: busy(remove), "aria-label": `Remove ${name}` }, "Remove…");
  return el("li", {}, el(".grows", {}, el("b", {}, name), el("small", {}, path)), button);
}

function progressTable(rows) {
  const columns = Object.keys(COLUMNS).filter((column) => rows.some((row) => row[column]));
  const cells = rows.map((row) => [row.generator, ...columns.map((column) => number(row[column]))]);
  return table("Progress by generator", ["Generator", ...columns.map((column) => COLUMNS[column])], cells);
}

function facts({ suite, questions, tests, judges, generators, without_file: withoutFile }) {
  const spent = generators.reduce((sum, row) => sum + row.cost_usd, 0);
  return el(
    "dl.facts",
    {},
    withoutFile > 0 && fact("Without a file", `${number(withoutFile)} of these, known only from a table`),
    suite && fact("Suite", suite),
    fact("Questions", questions.join(", ") || "None"),
    fact("Tested", tests.join("; ") || "Nothing, so every comparison is exploratory"),
    fact("Rating model", judges.join(", ") || "None"),
    spent > 0 && fact("Spent", dollars(spent)),
    fact("Kept in", el("code", {}, state.study.folder)),
  );
}

async function runCard(study, isWaiting) {
  if (study.command !== "run") {
    return card("Run", el("p.muted", {}, "This kind of study is run from a terminal."), command(study.command_line));
  }
  const [title, text, action] = !isWaiting
    ? ["More images?", "If you have added images to the folder, or changed the study’s file, bring the study up to date. Nothing is done twice.", "Update…"]
    : study.unfinished
      ? ["The last run did not finish", "What it did is saved, and it will go on from there.", "Continue…"]
      : ["Cost and time", "Nothing is sent until you agree.", "Run…"];
  const showsPlan = isWaiting && study.sends_requests;
  return card(
    title,
    el("p.muted", {}, text),
    showsPlan && (await get("study/terms").then(plan, (error) => el("p.notice.error", {}, error.message))),
    el("p", {}, el(isWaiting ? "button.primary" : "button", { click: busy(() => askToRun(study)) }, action)),
    command(study.command_line),
  );
}

function plan(terms) {
  return el("dl.facts.plan", {}, Object.entries(terms.plan).map(([about, sentences]) => fact(about, sentences.join(" "))));
}
