// The server's one long job, followed in a bar under the header on every screen.

import { command, meter } from "./components.js";
import { el, fill, pause } from "./elements.js";
import { plain } from "./messages.js";
import { get, post } from "./requests.js";

const MILLISECONDS_A_POLL = 500;
const bar = document.getElementById("job");
const endings = new EventTarget();
let following = null;
let shown = { key: null };

export const isActive = (job) => job?.state === "running" || job?.state === "stopping";

/** Start a job by a route that returns one. Resolves when it ends, to whether it succeeded. */
export async function runJob(path, body) {
  const { id } = await post(path, body);
  let ended = await followJob();
  if (ended?.id !== id) ended = await followJob(); // An earlier job was being followed.
  return ended?.id === id && ended.state === "done";
}

/** Call `listener` with each job that ends, until the user leaves the screen. */
export function onJobEnd(listener, signal) {
  endings.addEventListener("end", (event) => listener(event.detail), { signal });
}

/** Show the job until it ends, and resolve to it; to null if there is none. */
export function followJob() {
  following ??= poll().finally(() => (following = null));
  return following;
}

async function poll() {
  let job = await get("job");
  const wasActive = isActive(job);
  for (; isActive(job); job = await get("job")) {
    show(job);
    await pause(MILLISECONDS_A_POLL);
  }
  show(job);
  if (wasActive && job) endings.dispatchEvent(new CustomEvent("end", { detail: job }));
  return job;
}

function show(job) {
  if (job?.quiet && job.state !== "failed") return; // What the last job had to say stays.
  bar.hidden = !job || (job.state === "done" && !job.warnings.length);
  if (bar.hidden) return;
  const key = `${job.id} ${job.state}`;
  if (key !== shown.key) draw(job, key);
  const { progress } = job;
  if (isActive(job)) fill(shown.progress, meter(progress?.done < progress?.total ? progress : null, job.title));
  const log = `${job.log}\n${job.output}`.trim() || "Nothing to say yet.";
  if (shown.log.textContent !== log) fill(shown.log, log);
}

function draw(job, key) {
  const hadFocus = bar.contains(document.activeElement);
  const stop = () => post("job/stop");
  const dismiss = () => post("job/dismiss").then(() => show(null));
  const [headline, label, click] = {
    running: [`${job.title}…`, "Stop", stop],
    stopping: ["Stopping, and keeping what has been done…", "Stop at once", stop],
    stopped: [`${job.title} was stopped. What was done is saved.`, "Dismiss", dismiss],
    failed: [`${job.title} did not finish.`, "Dismiss", dismiss],
    done: [`${job.title} is done, with a word of caution.`, "Dismiss", dismiss],
  }[job.state];
  const button = el("button", { click }, label);
  shown = { key, progress: el(".grows"), log: el("pre", { tabindex: 0, role: "region", "aria-label": "Log" }) };
  bar.dataset.state = job.state;
  fill(
    bar,
    el(".row", {}, el("b", { role: job.problem ? "alert" : "status" }, headline), shown.progress, button),
    (job.problem ? [job.problem] : job.state === "done" ? job.warnings.map(plain) : []).map((text) => el("p", {}, text)),
    el("details", {}, el("summary", {}, "Details"), el(".stack.tight", {}, shown.log, job.command && command(job.command))),
  );
  if (hadFocus) button.focus();
}
