// A new study from a standard suite of prompts. Nothing is sent until the user has seen the cost.

import { busy, card, field, heading, menu, tick } from "../shell/components.js";
import { el, fill } from "../shell/elements.js";
import { go } from "../shell/navigation.js";
import { get, post } from "../shell/requests.js";
import { placeFields } from "./place.js";

export async function showSuite(main) {
  const { here, suites, providers } = await get("start/options");
  const place = { parent: here, name: "my-study" };
  let suite = suites[0].name;
  const rows = el(".stack", {}, generatorRow(providers));

  function addRow() {
    rows.append(generatorRow(providers));
    rows.lastChild.querySelector("select").focus();
  }
  async function submit() {
    const models = [...rows.children].map((row) => [row.querySelector("select").value, row.querySelector("input").value]);
    await post("start/suite", { ...place, suite, models });
    go("start");
  }
  const choice = ({ name, title, detail }) => tick(el("b", {}, title), name === suite, () => (suite = name), { name: "suite", hint: detail });
  fill(
    main,
    heading("Start from a suite", "A suite fixes the prompts and the questions, so that your results compare with other people’s."),
    el(
      "form.stack",
      { submit: busy(submit) },
      card("Which prompts?", el(".choices", {}, suites.map(choice))),
      card("Which generators?", rows, el("p", {}, el("button", { click: addRow }, "Add another generator"))),
      card("Where to keep it", placeFields(place)),
      el(".row.apart", {}, el("button", { click: () => go("start", { view: "home" }) }, "Back"), el("button.primary", { type: "submit" }, "See the cost")),
    ),
  );
}

function generatorRow(providers) {
  const known = el("datalist", { id: crypto.randomUUID() });
  const model = el("input", { list: known.id, required: true, spellcheck: "false" });
  function change(name) {
    const { models } = providers.find((provider) => provider.name === name);
    fill(known, models.map((value) => el("option", { value })));
    model.value = models[0] ?? "";
  }
  function remove() {
    row.parentNode.nextSibling.firstChild.focus();
    row.remove();
  }
  change(providers[0].name);
  const provider = menu(providers.map(({ name, title }) => [name, title]), providers[0].name, change);
  const row = el(".generator", {}, field("Provider", provider), field("Model", model), el("button.quiet", { click: remove }, "Remove"), known);
  return row;
}
