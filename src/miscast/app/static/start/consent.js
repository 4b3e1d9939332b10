// Asking before a study spends money or runs code of its own.

import { confirmed, field } from "../shell/components.js";
import { el } from "../shell/elements.js";
import { go } from "../shell/navigation.js";
import { get, post } from "../shell/requests.js";

export const dollars = (amount) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });

export async function askToRun(study) {
  const terms = await get("study/terms");
  const { cost_usd: cost, judges, needs } = terms;
  const keys = Object.entries(terms.keys).map(([name, isKnown]) =>
    el("input", { type: "password", name, autocomplete: "off", placeholder: isKnown && "Saved. Type another to replace it." }),
  );
  const budget = el("input", { type: "number", min: 0, step: "any", value: terms.budget_usd });
  const agreed = await confirmed(
    "Run this study?",
    cost !== 0 ? "Run, and pay for it" : needs.length ? "Trust it and run" : "Run",
    el("p", {}, el("b", {}, costOf(cost, study))),
    judges.length > 0 &&
      el("p.muted", {}, `Rated by ${judges.join(", ")}. A rating model on this computer is free, and takes about a second an image; a hosted one charges on top.`),
    needs.length > 0 &&
      el(
        ".notice.stack.tight",
        {},
        el("b", {}, "Go on only if you trust whoever wrote this study. It will:"),
        el("ul", {}, needs.map((need) => el("li", {}, el("code", {}, need)))),
      ),
    cost !== 0 && field("The most to spend on images, in US dollars", budget, "For the whole study. Leave it empty for no limit."),
    keys.map((key) => field(`Your key (${key.name})`, key, "It is kept in the file .env in the study’s folder, and in no report or export.")),
  );
  if (!agreed) return;
  await post("study/run", {
    digest: terms.digest,
    keys: Object.fromEntries(keys.map((key) => [key.name, key.value])),
    budget_usd: budget.value === "" ? null : Number(budget.value),
  });
  go("start");
}

function costOf(cost, study) {
  if (!study.sends_requests) return "It asks no generator for images.";
  if (cost === null) return "A generator’s price is not known, so the cost cannot be told.";
  return `The images will cost ${cost ? `about ${dollars(cost)}` : "nothing"}.`;
}
