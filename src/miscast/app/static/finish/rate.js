// Rate: a random sample, the raters' links, their progress and agreement, and adjudication.

import { busy, card, command, copyButton, field, heading, meter, table } from "../shell/components.js";
import { count, el, fill, pause, redraw, styles } from "../shell/elements.js";
import { onJobEnd } from "../shell/jobs.js";
import { link } from "../shell/navigation.js";
import { address, get, post } from "../shell/requests.js";
import { invitationForm } from "./invitation.js";

await styles(import.meta.resolve("./finish.css"));

const MILLISECONDS_A_POLL = 4000;

export async function show(main, params, signal) {
  main.classList.add("stack", "loose");
  const title = heading("Have people rate a sample", "Raters see one image at a time, and neither its generator nor anyone else’s answers.");
  const first = await get("rating");
  if (!first.eligible) return fill(main, title, el("p.notice.plain", {}, "This study has no images to rate yet."));

  const parts = [ratersCard, agreementCard, disputesCard].map((make) => ({ make, node: el("div"), key: null }));
  const form = el("div");
  let status = first;

  /** A card is drawn again only if it has changed, so that nobody's typing or place is lost. */
  function draw() {
    for (const part of parts) {
      const made = part.make(status, refresh);
      if (part.key !== (made?.outerHTML ?? "")) redraw(part.node, made).hidden = !made;
      part.key = made?.outerHTML ?? "";
    }
  }
  async function refresh() {
    status = await get("rating", {}, signal);
    draw();
  }
  async function invited() {
    await refresh();
    fill(form, invitationForm(status, invited));
    main.focus();
  }
  draw();
  fill(main, title, parts.map((part) => part.node), fill(form, invitationForm(status, invited)));
  onJobEnd((job) => job.state === "done" && invited(), signal);
  poll(() => status.raters.length && !document.hidden && refresh(), signal);
}

/** A study that is slow to count is counted less often. */
async function poll(refresh, signal) {
  for (let took = 0; !signal.aborted; ) {
    await pause(MILLISECONDS_A_POLL + 4 * took);
    const began = performance.now();
    if (!signal.aborted) await refresh();
    took = performance.now() - began;
  }
}

function linkButtons(name, url) {
  const open = el("a.button", { href: url, target: "_blank", rel: "noreferrer", "aria-label": `Open ${name}’s link` }, "Open");
  return [copyButton(url, `${name}’s link`, "Copy link"), open];
}

function ratersCard({ raters, rating, packets, in_rounds: inRounds }, refresh) {
  if (!raters.length) return null;
  const links = new Map(Object.entries(rating?.links ?? {}));
  const row = ({ name, done, total }) =>
    el("li", {}, el("b.rater", {}, name), el(".grows", {}, meter({ done, total }, `${name}’s progress`)), links.has(name) && linkButtons(name, links.get(name)));
  const turn = (route, body, words) => el("button", { click: busy(() => post(route, body).then(refresh)) }, words);
  const again = { raters: raters.map(({ name }) => name), until_settled: inRounds };
  const reach = rating?.asked.network ? "on your network, unencrypted," : "on this computer";
  const [state, toggle] = rating
    ? [`Give each rater their own link. The links work ${reach} while this study is open in miscast.`, turn("rating/links/off", {}, "Turn the links off")]
    : ["The links are off. Every answer so far is saved.", turn("rating/links", again, "Turn the links on")];
  const packet = (name) => el("a.button", { href: address("rating/packet", { name }), download: name }, `Download ${name}`);
  return card(
    "Raters",
    el("ul.list", {}, raters.map(row)),
    rating?.rounds && el("p.notice.plain", {}, rating.rounds),
    el(".row", {}, el("p.muted.grows", {}, state), toggle),
    packets.length > 0 && [
      el("p.muted", {}, "Send each rater their own file. It opens in any browser, and saves a small file of answers for them to send back."),
      el(".row", {}, packets.map(packet), el("a.button.primary", { href: link("start", { view: "import" }) }, "Add returned answers")),
    ],
    rating && command(rating.command),
  );
}

function agreementCard({ agreement }) {
  if (!agreement.length) return null;
  const figure = ({ estimate, low, high }, write) =>
    estimate === null ? "Cannot be told yet" : [el("b", {}, write(estimate)), low !== null && el("small", {}, ` (${write(low)} to ${write(high)})`)];
  const percent = (share) => `${Math.round(100 * share)}%`;
  const decimal = (value) => value.toFixed(2).replace("-", "−");
  const rows = agreement.map(({ question, items, raw, alpha }) => [question, items, figure(raw, percent), figure(alpha, decimal)]);
  const level = `${+(100 * agreement[0].level).toFixed(1)}% CI`;
  return card(
    "How well they agree",
    table("Agreement", ["Question", "Images", `Same answer (${level})`, `Krippendorff’s α (${level})`], rows),
    el("small", {}, "On the images that two or more people have labelled, in label files too. α is 1 for perfect agreement, and 0 for what chance would give."),
  );
}

function disputesCard({ disputed, unsettled, adjudicators, adjudication }, refresh) {
  if (!disputed) return null;
  if (!unsettled) return card("Disagreements", el("p.notice.good", {}, `All settled: ${count(disputed, "image")}.`));
  const name = el("input", { value: adjudicators[0], required: true });
  const submit = busy(() => post("rating/links", { raters: [name.value], adjudicate: true }).then(refresh));
  const row = ([who, url]) => el("li", {}, el("b.grows", {}, who), linkButtons(who, url));
  return card(
    "Disagreements",
    el("p", {}, `${count(unsettled, "image has", "images have")} no majority. One more person can settle ${unsettled > 1 ? "them" : "it"}, best once the raters have finished.`),
    adjudication
      ? [el("ul.list", {}, Object.entries(adjudication.links).map(row)), command(adjudication.command)]
      : el("form.inline", { submit }, field("Who adjudicates?", name), el("button", { type: "submit" }, "Make their link")),
  );
}
