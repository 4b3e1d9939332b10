// Finish: the report, and the files for a paper. Both are made afresh, so neither is ever out of date.

import { busy, card, command, heading, tick } from "../shell/components.js";
import { el, fill, redraw, styles } from "../shell/elements.js";
import { followJob, isActive, runJob } from "../shell/jobs.js";
import { address, get } from "../shell/requests.js";
import { discoveryCard } from "./discoveries.js";

await styles(import.meta.resolve("./finish.css"));

export async function show(main, params, signal) {
  main.classList.add("stack", "loose", "finish");
  const first = await get("finish");
  const { has_results: hasResults, can_discover: canDiscover, commands } = first;
  const title = heading("Read it, and take it with you");
  if (!hasResults) return fill(main, title, el("p.notice.plain", {}, "There is nothing to report yet. Run the study under Start."));

  const report = el(".report");
  const freshness = el("p.muted.grows", { role: "status" });
  const discoveries = discoveryCard(commands.discover, () => showLatest());
  let shown = null;

  /** The page is loaded again only if it differs, so a reader keeps their place. */
  function showReport({ report_digest: digest, discoveries: found }) {
    if (digest !== shown) fill(report, el("iframe", { src: address("finish/report"), title: "The report", sandbox: "" }));
    shown = digest;
    discoveries.list(found);
  }
  const showLatest = async () => showReport(await get("finish", {}, signal));

  async function update() {
    fill(freshness, "Bringing it up to date, so its figures may yet change…");
    // Whatever the user starts meanwhile goes first.
    while (!signal.aborted) {
      if (isActive(await get("job"))) await followJob();
      else if (await runJob("finish/report")) return showLatest().then(() => fill(freshness, "Up to date."));
      else if ((await get("job"))?.state === "failed") return fill(freshness, "It could not be brought up to date.");
    }
  }

  const ownTab = el("a.button", { href: address("finish/report"), target: "_blank", rel: "noreferrer" }, "Open in its own tab");
  fill(
    main,
    title,
    exportCard(commands.export),
    el("section.stack", {}, el(".row", {}, el("h2", {}, "The report"), freshness, ownTab), report, command(commands.report)),
    canDiscover && discoveries.node,
  );
  showReport(first);
  update();
}

function exportCard(line) {
  let images = false;
  const shown = el("div", {}, command(line));
  function include(is) {
    images = is;
    redraw(shown, command(is ? `${line} --images` : line));
  }
  const download = (route) =>
    busy(async () => (await runJob("finish/export", { images })) && el("a", { href: address(route), download: "" }).click());
  return card(
    "For your paper",
    el("p.muted", {}, "The Word file has the methods, tables and figures. The full export adds the data, an R script and a bundle for reviewers."),
    el(
      ".row",
      {},
      el("button.primary", { click: download("finish/word") }, "Download the Word file"),
      el("button", { click: download("finish/archive") }, "Download the full export"),
      tick("With the images", images, include),
    ),
    shown,
  );
}
