import { el, fill } from "./elements.js";

const SECONDS_SHOWN = 6;
const box = document.getElementById("messages");

/** Say that something was done. It goes away by itself. */
export function notify(...content) {
  const message = el("p.message", {}, content);
  fill(box, message);
  setTimeout(() => message.remove(), SECONDS_SHOWN * 1000);
}

/** Show an error until it is dismissed. */
export function complain(error) {
  const dismiss = el("button.quiet", { click: clearMessages }, "Dismiss");
  fill(box, el(".message.error", { role: "alert" }, el("p", {}, error.message), dismiss));
}

export function clearMessages() {
  fill(box);
}

/** A message less its advice on flags, for which the app has menus. The first sentence always stays. */
export const plain = (message) =>
  message.split(/(?<=\.) (?=[A-Z])/).filter((sentence, at) => at === 0 || !/ --[a-z]| flags? /.test(sentence)).join(" ");
