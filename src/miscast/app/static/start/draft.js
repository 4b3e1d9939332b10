// A study that is being described. It is kept for as long as this link works, so a closed tab loses nothing.

const KEY = "draft";
/** Enough of the link to tell one start of miscast from another, and too little to open it. */
const START = location.pathname.slice(0, 7);

export const labelsDraft = () => ({ files: [], random_labels: false, columns: {}, aliases: {} });

export function loadDraft() {
  const empty = { survey: null, levels: [], pattern: "", ask: null, judge: null, by: [], compare: [], references: [] };
  const kept = JSON.parse(localStorage.getItem(KEY));
  return { ...labelsDraft(), ...empty, place: {}, ...(kept?.start === START && kept.draft) };
}

export const saveDraft = (draft) => localStorage.setItem(KEY, JSON.stringify({ start: START, draft }));

/** Once a study of its name exists. Until then, a failed start can be mended and tried again. */
export function discardDraft(name) {
  if (loadDraft().place.name?.trim() === name) localStorage.removeItem(KEY);
}

/** What was said of columns may have been said of this file's, and would then be refused. */
export function removeFile(draft, file) {
  Object.assign(draft, { files: toggled(draft.files, file, false), columns: {}, aliases: {} });
}

/** A name as a factor or a question may be called. */
export function identifier(text) {
  const name = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "_").replace(/^_|_$/g, "");
  return /^\p{N}/u.test(name) ? `n_${name}` : name;
}

export function layoutOf({ pattern, levels }) {
  const parts = levels.map((name) => (name ? `{${name}}` : "*"));
  return pattern.trim() || (levels.some(Boolean) ? `${parts.join("/").replace(/(\/\*)+$/, "")}/*` : null);
}

/** What the server needs to read the label files. */
export function labelArguments({ files, random_labels, columns, aliases }) {
  const paths = (holds) => files.filter((file) => file.holds === holds).map((file) => file.path);
  const labels = paths("people");
  return { labels, model_labels: paths("model"), random_labels: random_labels && labels.length > 0, columns, aliases };
}

/** What it needs to read all of the files. */
export function fileArguments(draft) {
  const list = listOf(draft);
  const images = list ? { images: list.path } : { images: draft.survey?.path, layout: layoutOf(draft), judge: ["none"] };
  return { ...labelArguments(draft), ...images };
}

/** The file that lists edits or requests with their images, which then stands in for the folder. */
export const listOf = (draft) => draft.files.find((file) => file.holds === "list");

export const referenceWords = ({ references }) =>
  references.filter(({ level }) => level !== null).map(({ name, level }) => (level ? `${level}=${name}` : name));

export function auditArguments(draft) {
  const { ask, by, compare, judge } = draft;
  return { ...fileArguments(draft), ask: ask ?? [], by, compare, reference: referenceWords(draft), judge: judge ? [] : ["none"] };
}

/** `list` with `value` in it or not. */
export const toggled = (list, value, isIn) => [...list.filter((other) => other !== value), ...(isIn ? [value] : [])];
