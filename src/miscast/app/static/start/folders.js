// The second step: what each depth of folders stands for.

import { card, field, menu } from "../shell/components.js";
import { count, el, fill, number } from "../shell/elements.js";
import { identifier } from "./draft.js";
import { sample } from "./files.js";

const OWN = "(own)";
const UNSAID = "(unsaid)";
const MEANINGS = [
  [UNSAID, "Choose…"],
  ["generator", "The generator that drew them"],
  ["job", "The job that was asked for"],
  ["setting", "The wording or setting used"],
  [OWN, "Something else…"],
  ["", "Nothing: count them together"],
];
const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"];

export function foldersStep(body, draft) {
  const { survey } = draft;
  // A level stays null until the user has said what it means: pooling generators unasked would hide their gaps.
  draft.levels = survey.levels.map((level, depth) => draft.levels[depth] ?? (level.count > 1 ? null : ""));
  const pattern = el("input", { value: draft.pattern, placeholder: "{generator}_{job}_*", input: () => (draft.pattern = pattern.value) });
  const hint = `Write the path of an image such as ${survey.samples[0]}, with a {name} for each part that matters and * for the rest. It replaces the choices above.`;
  fill(
    body,
    survey.levels.map((level, depth) => levelCard(draft, level, depth)),
    !survey.levels.length && el("p.notice.plain", {}, "The images are all in one folder, so they will be counted as one group."),
    el("details", { open: Boolean(draft.pattern) }, el("summary", {}, "The files’ own names say what they are"), field("Pattern", pattern, hint)),
  );
  return () => {
    if (draft.pattern.trim()) return null;
    const [named, unsaid] = [draft.levels.filter(Boolean), draft.levels.indexOf(null)];
    if (unsaid >= 0) return `Say what the ${ORDINALS[unsaid]} level’s names stand for.`;
    return new Set(named).size === named.length ? null : "Two levels of folders have the same meaning. Change one.";
  };
}

function levelCard(draft, level, depth) {
  const name = draft.levels[depth] ?? UNSAID;
  const isListed = MEANINGS.some(([meaning]) => meaning === name);
  const own = el("input", { value: isListed ? "" : name, placeholder: "country", input: () => (draft.levels[depth] = identifier(own.value) || null) });
  const ownField = field("In a word", own);
  ownField.hidden = isListed;
  function change(meaning) {
    ownField.hidden = meaning !== OWN;
    draft.levels[depth] = meaning === OWN ? identifier(own.value) || null : meaning === UNSAID ? null : meaning;
  }
  const tile = (folder) =>
    el("figure", {}, sample(draft.survey, folder.sample), el("figcaption", {}, el("b", {}, folder.name.split(/(?<=_)/).map((part) => [part, el("wbr")])), el("small", {}, count(folder.images, "image"))));
  return card(
    depth ? "Inside those" : "The outermost folders",
    el(".samples.named", {}, level.names.map(tile)),
    level.count > level.names.length && el("small", {}, `And ${number(level.count - level.names.length)} more.`),
    el(".fields", {}, field(`What do the ${ORDINALS[depth]} level’s names stand for?`, menu(MEANINGS, isListed ? name : OWN, change)), ownField),
  );
}
