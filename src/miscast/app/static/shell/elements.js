/**
 * The only way that anything from a study enters the page, and it enters as text.
 *
 * `tag` may carry classes, as in "button.primary". Among the attributes, a function listens to the event of that name,
 * true sets an empty attribute, and false or null none. Children may be nested lists; false and null are left out.
 */
export function el(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const made = document.createElement(name || "div");
  if (name === "button") made.type = "button";
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(key, value);
    else if (value != null && value !== false) made.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) made.classList.add(...classes);
  return fill(made, children);
}

/** Replace an element's children, as `el` takes them. */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return parent;
}

/** Load a screen's own style sheet: `await styles(import.meta.resolve("./name.css"))`. */
export function styles(href) {
  return new Promise((load) => document.head.append(el("link", { rel: "stylesheet", href, load, error: load })));
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** As `fill`, but the keyboard stays at the same place among the controls, and what was unfolded stays so. */
export function redraw(parent, ...children) {
  const controls = () => [...parent.querySelectorAll("a[href], button, input, select, summary, [tabindex]")];
  const folds = () => [...parent.querySelectorAll("details")];
  const place = controls().indexOf(document.activeElement);
  const wereOpen = folds().map((fold) => fold.open);
  fill(parent, children);
  folds().forEach((fold, at) => (fold.open ||= wereOpen[at] ?? false));
  if (place >= 0) (controls()[place] ?? controls().at(-1))?.focus({ preventScroll: true });
  return parent;
}
