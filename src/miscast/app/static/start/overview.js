// Where the open study stands, and running what it still lacks.

import { busy, card, command, confirmed, field, heading, table } from "../shell/components.js";
import { el, fill, number } from "../shell/elements.js";
import { isActive, onJobEnd } from "../shell/jobs.js";
import { go, link } from "../shell/navigation.js";
import { get, post, state } from "../shell/requests.js";
import { tile } from "./home.js";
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
const dollars = (amount) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });

export async function showOverview(main, params, signal) {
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
    !isWaiting && running,
    el(
      ".row",
      {},
      study.command && el("a.button", { href: link("start", { view: "import" }) }, "Add label files"),
      el("a.button", { href: link("start", { view: "home" }) }, "Start or open another study"),
    ),
  );
}

function progressTable(rows) {
  const columns = Object.keys(COLUMNS).filter((column) => rows.some((row) => row[column]));
  const cells = rows.map((row) => [row.generator, ...columns.map((column) => number(row[column]))]);
  return table("Progress by generator", ["Generator", ...columns.map((column) => COLUMNS[column])], cells);
}

function facts({ suite, questions, judges, generators }) {
  const spent = generators.reduce((sum, row) => sum + row.cost_usd, 0);
  return el(
    "dl.facts",
    {},
    suite && fact("Suite", suite),
    fact("Questions", questions.join(", ") || "None"),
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
    el("p", {}, el(isWaiting ? "button.primary" : "button", { click: busy(() => run(study)) }, action)),
    command(study.command_line),
  );
}

function plan(terms) {
  return el("dl.facts", {}, Object.entries(terms.plan).map(([about, sentences]) => fact(about, sentences.join(" "))));
}

async function run(study) {
  const terms = await get("study/terms");
  const keys = terms.missing_keys.map((name) => el("input", { type: "password", name, autocomplete: "off" }));
  const action = terms.cost_usd ? `Spend about ${dollars(terms.cost_usd)} and run` : terms.needs.length ? "Trust it and run" : "Run";
  const agreed = await confirmed(
    "Run this study?",
    action,
    el("p", {}, costOf(terms, study)),
    terms.judges.length > 0 && el("p.muted", {}, `Images are rated by ${terms.judges.join(", ")}. A rating model is free if it runs on this computer; a hosted one charges on top.`),
    terms.needs.length > 0 &&
      el(
        ".notice.stack.tight",
        {},
        el("b", {}, "Go on only if you trust whoever wrote this study. It will:"),
        el("ul", {}, terms.needs.map((need) => el("li", {}, el("code", {}, need)))),
      ),
    keys.map((key) => field(`Your key (${key.name})`, key, "It is kept in the file .env in the study’s folder, and in no report or export.")),
  );
  if (!agreed) return;
  await post("study/run", { digest: terms.digest, keys: Object.fromEntries(keys.map((key) => [key.name, key.value])) });
  go("start");
}

function costOf({ cost_usd: cost, budget_usd: budget }, study) {
  const images = !study.sends_requests
    ? "It asks no generator for images."
    : cost === null
      ? "A generator’s price is not known, so the cost cannot be told."
      : `The images will cost ${cost ? `about ${dollars(cost)}` : "nothing"}.`;
  const cap = budget === null ? cost !== 0 && "No limit is set." : `It stops before it has spent ${dollars(budget)} on images.`;
  return [images, cap].filter(Boolean).join(" ");
}
