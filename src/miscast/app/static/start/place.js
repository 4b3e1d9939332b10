import { field } from "../shell/components.js";
import { el, fill } from "../shell/elements.js";
import { pickFolder } from "./picker.js";

/** Fields for a new study's `name` and the `parent` folder that it goes in. They write to `place`. */
export function placeFields(place, changed = () => {}) {
  const name = el("input", { value: place.name, required: true, input: () => (place.name = name.value), change: changed });
  const parent = el("code", {}, place.parent);
  async function move() {
    fill(parent, (place.parent = (await pickFolder("Choose where to keep the study")) ?? place.parent));
    changed();
  }
  return [
    field("Name of the study", name, "A folder of this name will hold its settings, results and report."),
    el(".row", {}, el("p.grows", {}, "It goes in ", parent), el("button", { click: move }, "Put it elsewhere…")),
  ];
}
