import { busy, card, heading } from "../shell/components.js";
import { el, fill } from "../shell/elements.js";
import { isActive, onJobEnd } from "../shell/jobs.js";
import { go, link } from "../shell/navigation.js";
import { get, post, state } from "../shell/requests.js";
import { pickStudy } from "./picker.js";

export async function showHome(main, params, signal) {
  onJobEnd(() => state.study || go("start"), signal);
  const [recent, job] = await Promise.all([get("start/recent"), get("job")]);
  if (isActive(job) && !state.study) {
    const lead = "You can close this tab and come back. The work goes on for as long as miscast itself is running.";
    return fill(main, heading("Making your study", lead));
  }
  const another = el("button", { click: async () => open(await pickStudy()) }, "Find a study on this computer…");
  fill(
    main,
    heading("Who does an image generator draw?", "miscast counts the people in generated images, and says which claims your data support. Your files stay on this computer."),
    el(
      ".tiles",
      {},
      tile(link("start", { view: "folder" }), "I have images", "Choose the folder that you saved them in, and any spreadsheets of labels."),
      tile(link("start", { view: "suite" }), "Make images for me", "Send a standard set of prompts to the generators that you name. You see the cost first."),
    ),
    card("Go on with a study", recent.length > 0 && el("ul.list", {}, recent.map(recentStudy)), el("p", {}, another)),
  );
}

export const tile = (href, title, text) => el("a.tile", { href }, el("b", {}, title), el("span", {}, text));

function recentStudy({ folder, name, exists, unfinished }) {
  const again = () => post("start/audit/again", { folder }).then(() => go("start"));
  const [action, click] = exists ? ["Open", () => open(folder)] : ["Continue", again];
  return el(
    "li",
    {},
    el(".grows", {}, el("b", {}, name), " ", unfinished && el("span.chip", {}, "Not finished"), el("small", {}, folder)),
    el("button", { click: busy(click), "aria-label": `${action} ${name}` }, action),
  );
}

async function open(folder) {
  if (!folder) return;
  await post("start/open", { folder });
  go("start");
}
