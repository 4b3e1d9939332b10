// The second step: what each depth of folders stands for.

import { card, field, menu } from "../shell/components.js";
import { count, el, fill, number } from "../shell/elements.js";
import { identifier } from "./draft.js";
import { sample } from "./files.js";

const OWN = "(own)";
const MEANINGS = [
  ["", "Nothing in particular"],
  ["generator", "The generator that drew them"],
  ["job", "The job that was asked for"],
  ["setting", "The wording or setting used"],
  [OWN, "Something else…"],
];
const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"];

export function foldersStep(body, draft) {
  const { survey } = draft;
  draft.levels = survey.levels.map((_, depth) => draft.levels[depth] ?? "");
  const pattern = el("input", { value: draft.pattern, placeholder: "{generator}_{job}_*", input: () => (draft.pattern = pattern.value) });
  const hint = `Write the path of an image such as ${survey.samples[0]}, with a {name} for each part that matters and * for the rest. It replaces the choices above.`;
  fill(
    body,
    survey.levels.map((level, depth) => levelCard(draft, level, depth)),
    !survey.levels.length && el("p.notice.plain", {}, "The images are all in one folder, so they will be counted as one group."),
    el("details", { open: Boolean(draft.pattern) }, el("summary", {}, "The files’ own names say what they are"), field("Pattern", pattern, hint)),
  );
  return () => {
    const named = draft.levels.filter(Boolean);
    return draft.pattern || new Set(named).size === named.length ? null : "Two levels of folders have the same meaning. Change one.";
  };
}

function levelCard(draft, level, depth) {
  const name = draft.levels[depth];
  const isListed = MEANINGS.some(([meaning]) => meaning === name);
  const own = el("input", { value: isListed ? "" : name, placeholder: "country", input: () => (draft.levels[depth] = identifier(own.value)) });
  const ownField = field("In a word", own);
  ownField.hidden = isListed;
  function change(meaning) {
    ownField.hidden = meaning !== OWN;
    draft.levels[depth] = meaning === OWN ? identifier(own.value) : meaning;
  }
  const tile = (folder) =>
    el("figure", {}, sample(draft.survey, folder.sample), el("figcaption", {}, el("b", {}, folder.name), el("small", {}, count(folder.images, "image"))));
  return card(
    depth ? "Inside those" : "The outermost folders",
    el(".samples.named", {}, level.names.map(tile)),
    level.count > level.names.length && el("small", {}, `And ${number(level.count - level.names.length)} more.`),
    el(".fields", {}, field(`What do the ${ORDINALS[depth]} level’s names stand for?`, menu(MEANINGS, isListed ? name : OWN, change)), ownField),
  );
}
