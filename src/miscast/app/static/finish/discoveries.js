// Searching for differences that no question asked about, and making one a question.

import { busy, card, command, confirmed } from "../shell/components.js";
import { el, fill, number, redraw } from "../shell/elements.js";
import { runJob } from "../shell/jobs.js";
import { notify } from "../shell/messages.js";
import { link } from "../shell/navigation.js";
import { address, get } from "../shell/requests.js";

const IN_VIEW = 3;
const TERMS = [
  "Repeating a search changes nothing. Searching again with more images is another try, and is tested more strictly, so do it once your images are all in.",
  "It runs the rating model on this computer, and downloads it if need be. It is free, unless the study’s file names a hosted language model for it, which is then sent the prompts once.",
];

/** The card's `node`, and `list`, which shows confirmed discoveries. `changed` is called after a search or an adoption. */
export function discoveryCard(line, changed) {
  const said = el(".stack.tight", { role: "status" });
  const found = el(".stack.loose", { hidden: true });

  async function search() {
    if (!(await confirmed("Search now?", "Search", TERMS.map((text) => el("p", {}, text))))) return;
    if (!(await runJob("finish/discover"))) return;
    const sentences = (await get("job")).output.match(/(?<=^- ).*/gm) ?? [];
    await changed();
    fill(said, found.hidden && sentences.map((text) => el("p", {}, text)));
  }
  function list(discoveries) {
    const all = discoveries.map((one) => discovery(one, changed));
    const rest = all.slice(IN_VIEW);
    const more = el("details", {}, el("summary", {}, `${number(rest.length)} more`), el(".stack.loose", {}, rest));
    redraw(found, all.slice(0, IN_VIEW), rest.length > 0 && more).hidden = !all.length;
  }
  const node = card(
    "What did you not think to ask?",
    el("p.muted", {}, "A model can search for other things that differ between your groups, such as clothing or setting. What it finds is provisional: look at the pictures, and have people rate it before you publish."),
    el("p", {}, el("button", { click: busy(search) }, "Look for differences…")),
    said,
    found,
    command(line),
  );
  return { node, list };
}

function discovery({ name, sentence, sides, is_named: isNamed, is_asked: isAsked }, changed) {
  const words = isNamed ? name.replaceAll("_", " ") : "a pattern with no name";
  async function adopt() {
    if (!(await runJob("finish/discover", { adopt: name }))) return;
    notify(`“${words}” is now a question. People can answer it under Rate.`);
    await changed();
  }
  const action = isAsked
    ? el("a.button.quiet", { href: link("rate") }, "Now a question: have it rated")
    : el("button", { click: busy(adopt), "aria-label": `Ask people about ${words}` }, "Ask people about it");
  const [withIt, without] = isNamed ? ["seen", "not seen"] : ["most like it", "least like it"];
  const side = ({ group, has_it: hasIt, pictures }) => strip(group, hasIt ? withIt : without, Object.entries(pictures));
  return el(
    "article.discovery.stack.tight",
    {},
    el(".row", {}, el("h3.grows", {}, words), isNamed && action),
    el("p", {}, sentence),
    el(".sides", {}, sides.map(side)),
  );
}

function strip(group, how, pictures) {
  const picture = ([item, media], at) =>
    el("a", { href: link("explore", { item }) }, el("img", { src: address(`explore/thumbnails/${media}`), loading: "lazy", alt: `${group}, ${how}: picture ${at + 1}` }));
  return el("figure", {}, el("figcaption", {}, el("b", {}, group), el("span.muted", {}, `: ${how}`)), el("div", {}, pictures.map(picture)));
}
