// A study's pictures, whole and uncropped, with any boxes drawn over them.

import { el } from "../shell/elements.js";
import { address } from "../shell/requests.js";

/** `size` is "thumbnails" or "pictures". A box is [left, top, right, bottom, label]. */
export function picture(media, { size = "thumbnails", alt = "", boxes = [], eager = false } = {}) {
  const load = () => frame.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  const error = () => frame.replaceWith(placeholder("No picture", "Its file is missing or cannot be read."));
  const image = el("img", { alt, load, error, loading: !eager && "lazy", src: address(`explore/${size}/${media}`) });
  const frame = el("span.frame", {}, image, boxes.map(outline));
  return el("span.stage", {}, frame);
}

export function placeholder(title, text) {
  return el("span.blank", {}, title && el("b", {}, title), text && el("span", {}, text));
}

function outline([left, top, right, bottom, label]) {
  const box = el("span.box", {}, label && el("span", {}, label));
  box.style.inset = [top, 1 - right, 1 - bottom, left].map((share) => `${share * 100}%`).join(" ");
  return box;
}

const ENDINGS = { refused: "Refused", empty: "Came back empty", failed: "Failed", pending: "Pending" };

/** What stands in for a request that has no picture. */
export function absence({ outcome, text, kind }) {
  return el("span.stage", {}, placeholder(ENDINGS[outcome] ?? (kind !== "text" && "No file"), text));
}
