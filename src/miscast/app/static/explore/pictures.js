// A study's pictures, whole and uncropped, with any boxes drawn over them.

import { el } from "../shell/elements.js";
import { address } from "../shell/requests.js";

// Thumbnails load a few at a time, and only near the screen. A browser's own lazy loading reaches several screens
// ahead and takes every connection, so that the next filter would wait for pictures that nobody sees.
const AT_ONCE = 4;
const [near, loading, sources] = [new Set(), new Set(), new WeakMap()];
const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) near[isIntersecting ? "add" : "delete"](target);
    loadNext();
  },
  { rootMargin: "25%" },
);

function loadNext(ended) {
  loading.delete(ended);
  for (const image of near) {
    if (loading.size >= AT_ONCE) return;
    near.delete(image);
    watcher.unobserve(image);
    if (image.isConnected) loading.add(Object.assign(image, { src: sources.get(image) }));
  }
}

export const isLoading = () => loading.size > 0;

/** `size` is "thumbnails" or "pictures". A box is [left, top, right, bottom, label]. */
export function picture(media, { size = "thumbnails", alt = "", boxes = [], eager = false } = {}) {
  const load = () => frame.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  const error = () => frame.replaceWith(placeholder("No picture", "Its file is missing or cannot be read."));
  const src = address(`explore/${size}/${media}`);
  const image = el("img", { alt, load, error, src: eager && src });
  if (!eager) {
    sources.set(image, src);
    for (const event of ["load", "error"]) image.addEventListener(event, () => loadNext(image));
    watcher.observe(image);
  }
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
