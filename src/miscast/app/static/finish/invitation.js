// The form that draws or enlarges the sample and invites raters.

import { busy, card, field, tick } from "../shell/components.js";
import { el, number } from "../shell/elements.js";
import { runJob } from "../shell/jobs.js";
import { address, post } from "../shell/requests.js";

const USUAL_SAMPLE = 100;
const CORNERS = ["top-left", "top-right", "bottom-left", "bottom-right"];
const WAYS = {
  here: ["At this computer", "Each gets a private link."],
  network: ["At other computers on my network", "The links travel unencrypted, so use a network that you trust."],
  files: ["Anywhere, by email", "Each gets one file that opens in any browser, and sends their answers back."],
};

export function invitationForm({ eligible, raters, rating, covered, in_rounds: inRounds, is_judged: isJudged }, invited) {
  const isFirst = !raters.length;
  const names = el("textarea", { rows: 3, required: true }, raters.map(({ name }) => name).join("\n"));
  const sample = el("input", { type: "number", min: 1, required: isFirst, value: isFirst && Math.min(USUAL_SAMPLE, eligible) });
  const practice = el("input", { type: "number", min: 0, value: rating?.asked.practice ?? 0 });
  const cover = new Set(covered);
  let untilSettled = inRounds;
  let way = rating?.asked.network ? "network" : "here";

  async function submit() {
    const asked = {
      raters: names.value.split("\n").map((name) => name.trim()).filter(Boolean),
      sample: sample.value ? Number(sample.value) : null,
      until_settled: untilSettled,
      practice: Number(practice.value),
      cover: cover.size ? [...cover] : covered.length ? ["none"] : [],
      network: way === "network",
    };
    await (way === "files" ? runJob("rating/packets", asked) : post("rating/links", asked).then(invited));
  }
  const ways = Object.entries(WAYS).map(([key, [label, hint]]) => tick(label, key === way, () => (way = key), { name: "way", hint }));
  const corners = CORNERS.map((corner) => tick(`Cover the ${corner} corner`, cover.has(corner), (is) => cover[is ? "add" : "delete"](corner)));
  const sheet = el("img.corners", { alt: "The four corners of a few images from each generator", error: () => sheet.remove() });
  const showSheet = () => (sheet.src ||= address("rating/corners", { covered }));
  const size = isFirst ? `Drawn by chance from ${number(eligible)}. You can enlarge it later, but never shrink it.` : "Leave it empty to keep the sample as it is.";
  return el(
    "form",
    { submit: busy(submit) },
    card(
      isFirst ? "Draw a sample" : "Add raters or images",
      el(
        ".fields",
        {},
        field("Raters, one name a line", names, "Two or more, so that their agreement can be measured."),
        el(".stack", {}, field("Images in the sample", sample, size), field("Practice images", practice, "Shown first, and not counted.")),
      ),
      isJudged && tick("Stop as soon as my claims are settled", untilSettled, (is) => (untilSettled = is), {
        hint: "Images are dealt in rounds, up to the number above. It can save work, at the price of wider intervals.",
      }),
      el("fieldset.stack.tight", {}, el("legend", {}, "Where will they rate?"), ways),
      el(
        "details",
        { toggle: showSheet },
        el("summary", {}, "Check for logos, which would tell raters the generator"),
        el(".stack.tight", {}, corners, sheet),
      ),
      el("p", {}, el(isFirst ? "button.primary" : "button", { type: "submit" }, isFirst ? "Draw the sample" : "Apply")),
    ),
  );
}
