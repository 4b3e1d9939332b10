import { el, number } from "./elements.js";
import { notify } from "./messages.js";

/** A control under its label. */
export function field(label, control, hint) {
  return el("label.field", {}, el("span", {}, label), control, hint && el("small", {}, hint));
}

/** A menu of `options`, each a value or a [value, label] pair. `change` is given the new value. */
export function menu(options, chosen, change, attributes = {}) {
  const choices = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  return el(
    "select",
    { ...attributes, change: (event) => change(event.target.value) },
    choices.map(([value, label]) => el("option", { value, selected: value === chosen }, label)),
  );
}

/** A listener that cannot be set off again until its work is done. Unlike a disabled button, its own keeps the focus. */
export function busy(work) {
  return async (event) => {
    event.preventDefault();
    const control = event.submitter ?? event.currentTarget;
    if (control.ariaDisabled) return;
    control.ariaDisabled = "true";
    try {
      await work(event);
    } finally {
      control.ariaDisabled = null;
    }
  };
}

export function copyButton(text, what, label = "Copy") {
  const click = () => navigator.clipboard.writeText(text).then(() => notify(`Copied ${what}.`));
  return el("button", { click, "aria-label": `Copy ${what}` }, label);
}

/** The command line that does the same, folded away. */
export function command(line) {
  const body = el(".copyable", {}, el("code", {}, line), copyButton(line, "the command"));
  return el("details.command", {}, el("summary", {}, "The same as a command"), body);
}

/** A table that scrolls sideways if it must. Each row's first cell is its header. */
export function table(label, headers, rows) {
  const head = el("tr", {}, headers.map((header) => el("th", { scope: "col" }, header)));
  const body = rows.map(([first, ...rest]) =>
    el("tr", {}, el("th", { scope: "row" }, first), rest.map((cell) => el("td", {}, cell))),
  );
  const scroller = { role: "region", "aria-label": label, tabindex: 0 };
  return el(".scroller", scroller, el("table", {}, el("thead", {}, head), el("tbody", {}, body)));
}

/** Open a modal dialog, which Escape closes. It leaves the page when closed. */
export function dialog(title, ...content) {
  const made = el("dialog", { "aria-label": title, close: () => made.remove() }, el("h2", {}, title), content);
  document.body.append(made);
  made.showModal();
  return made;
}

/** Ask before doing something. Resolves to whether the user chose `action`. */
export function confirmed(title, action, ...content) {
  return new Promise((resolve) => {
    const cancel = el("button", { autofocus: true, click: () => asked.close() }, "Cancel");
    const agree = el("button.primary", { click: () => isValid() && asked.close("yes") }, action);
    const isValid = () => [...asked.querySelectorAll("input")].every((input) => input.reportValidity());
    const asked = dialog(title, content, el(".actions", {}, cancel, agree));
    asked.addEventListener("close", () => resolve(asked.returnValue === "yes"));
  });
}

/** A screen's title, and a sentence under it. */
export function heading(title, lead) {
  return el("header.stack.tight", {}, el("h1", {}, title), lead && el("p.lead", {}, lead));
}

export function card(title, ...content) {
  return el("section.card.stack", {}, el("h2", {}, title), content);
}

/** A checkbox, or with a `name` a radio button. `change` is told whether it is ticked. */
export function tick(label, checked, change, { hint, name } = {}) {
  const box = el("input", { type: name ? "radio" : "checkbox", name, checked, change: () => change(box.checked) });
  return el("label.check", {}, box, el("span", {}, label, hint && el("small", {}, hint)));
}

/** A bar for `{label, done, total}`; for null, one that only shows that work goes on. */
export function meter(progress, name) {
  const { label, done, total } = progress ?? {};
  const bar = el("progress", { "aria-label": name, value: done, max: total });
  return el(".meter", {}, bar, progress && el("small", {}, label && `${label}: `, `${number(done)} of ${number(total)}`));
}
