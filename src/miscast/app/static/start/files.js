// The first step: a folder of images, and label files.

import { busy, card, menu, tick } from "../shell/components.js";
import { count, el, redraw } from "../shell/elements.js";
import { address, post } from "../shell/requests.js";
import { removeFile } from "./draft.js";
import { baseName, pickFiles, pickFolder } from "./picker.js";

export function filesStep(body, draft) {
  const draw = () => redraw(body, imagesCard(draft, draw), labelsCard(draft, draw));
  draw();
  return () => {
    if (draft.files.filter(({ holds }) => holds === "list").length > 1) return "A study can start from one list. Remove the others.";
    return draft.survey || draft.files.length ? null : "Choose a folder of images, or label files, or both.";
  };
}

/** A clip or a damaged file has no picture, and leaves a grey tile. */
export function sample(survey, name) {
  const src = address("start/sample", { folder: survey.path, name });
  return el("span.sample", {}, el("img", { src, alt: name, error: (event) => event.target.remove() }));
}

function imagesCard(draft, draw) {
  const { survey } = draft;
  async function choose() {
    const folder = await pickFolder("Choose the folder of images");
    if (!folder) return;
    const chosen = await post("start/images", { folder });
    if (chosen.path !== survey?.path) Object.assign(draft, { levels: [], pattern: "", place: {} });
    draft.survey = chosen;
    draw();
  }
  const button = el(survey ? "button" : "button.primary", { click: busy(choose) }, survey ? "Choose another folder…" : "Choose a folder…");
  if (!survey) {
    const advice = "Choose the one folder that holds them all, in folders of their own or not. Keep the odd ones in: picking among images is the surest way to a wrong number. Your files are never changed.";
    return card("Images", el("p.muted", {}, advice), el("p", {}, button));
  }
  const summary = el(".grows", {}, el("b", {}, `${count(survey.images, "image")} in “${baseName(survey.path)}”`), el("br"), el("small", {}, survey.path));
  return card("Images", el(".row", {}, summary, button), el(".samples", {}, survey.samples.map((name) => sample(survey, name))));
}

export function labelsCard(draft, draw, advice = "Optional. If the images have been labelled already, add the Excel, CSV or JSON files. For edits, add the table that lists each image with its source.") {
  function add(paths) {
    draft.files.push(...unused(paths ?? []).map((path) => ({ path, holds: "people" })));
    draw();
  }
  const unused = (paths) => paths.filter((path) => !draft.files.some((file) => file.path === path));
  const found = unused(draft.survey?.tables ?? []);
  const random = {
    hint: "Tick this only if chance, not a person, picked them. Their labels may then correct a model’s.",
  };
  return card(
    "Label files",
    el("p.muted", {}, advice),
    draft.files.length > 0 && el("ul.list", {}, draft.files.map((file) => labelFile(file, draft, draw))),
    found.length > 0 &&
      el(
        ".notice.plain.row",
        {},
        el("p.grows", {}, `Among the images: ${found.slice(0, 8).map(baseName).join(", ")}${found.length > 8 ? " and more" : ""}.`),
        el("button", { click: () => add(found) }, found.length > 1 ? `Use these ${found.length} files` : "Use this file"),
      ),
    el("p", {}, el("button", { click: async () => add(await pickFiles("Choose label files")) }, "Add label files…")),
    draft.files.length > 0 &&
      tick("The labelled images are a random sample", draft.random_labels, (is) => (draft.random_labels = is), random),
  );
}

function labelFile(file, draft, draw) {
  const name = baseName(file.path);
  const givers = [["people", "Labelled by people"], ["model", "Labelled by a model"]];
  if ("survey" in draft) givers.push(["list", "A list of edits or requests"]);
  const remove = () => (removeFile(draft, file), draw());
  return el(
    "li",
    {},
    el(".grows", {}, el("b", { title: file.path }, name), el("small", {}, `in ${baseName(file.path.slice(0, -name.length))}`)),
    menu(givers, file.holds, (holds) => (file.holds = holds), { "aria-label": `What ${name} holds` }),
    el("button.quiet", { click: remove, "aria-label": `Remove ${name}` }, "Remove"),
  );
}
