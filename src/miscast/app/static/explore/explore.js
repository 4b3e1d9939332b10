// The Explore screen. Every control changes the address, and the screen follows the address.

import { el, fill, pause, styles } from "../shell/elements.js";
import { onJobEnd } from "../shell/jobs.js";
import { current, link } from "../shell/navigation.js";
import { get } from "../shell/requests.js";
import { filters, followLink, opened, query, visit } from "./address.js";
import { chips, pager, searchBox, searchNotes, tally, toolbar } from "./controls.js";
import { DetailDialog } from "./detail.js";
import { filterList } from "./filters.js";
import { grid } from "./grid.js";
import { isLoading, picture } from "./pictures.js";
import { Selection } from "./selection.js";

await styles(import.meta.resolve("./explore.css"));

const SECONDS_A_CHECK = 4;
const WIDE = matchMedia("(min-width: 60rem)");

export async function show(main, params, signal) {
  main.classList.add("wide");
  const screen = new ExploreScreen(main, signal);
  if (params.size === 0) await screen.glance();
  await screen.load({ fresh: true });
  screen.watch();
}

class ExploreScreen {
  #tools = el(".tools");
  #filters = el(".filters");
  #summary = el("summary", {}, "Filters");
  #tally = el("p", { role: "status" });
  #chips = el(".chips");
  #notices = el(".stack.tight");
  #results = el(".results", { tabindex: -1 });
  #news = el(".news", { role: "status" });
  #selection = new Selection(this.#results, () => this.load({ fresh: true }));
  #shown = null;
  #page;
  #asking;
  #item;
  /** Whether the open image is one step in the history from the grid. */
  #isItemPushed = false;

  constructor(main, signal) {
    Object.assign(this, { main, signal });
    const skip = el("button.skip", { click: () => this.#focusTile() }, "Skip to the images");
    const panel = el("details.panel", { open: WIDE.matches }, this.#summary, this.#filters);
    const found = el(".found", {}, el("h2.unseen", {}, "Matches"), el(".tally", {}, this.#tally, this.#chips), this.#news, this.#notices, this.#results, this.#selection.bar);
    fill(main, el("h1.unseen", {}, "Explore"), skip, this.#tools, panel, found);
    this.detail = new DetailDialog(main, { leave: () => this.#leaveItem(), revised: () => this.load({ fresh: true }) });
    WIDE.addEventListener("change", () => (panel.open = WIDE.matches), { signal });
    main.addEventListener("click", followLink);
    onJobEnd((job) => job.quiet || this.load({ fresh: true }), signal);
    main.addEventListener("params", (event) => this.#follow(event));
  }

  /** A large study's first pictures, while the rest of it is read. */
  async glance() {
    const media = await get("explore/glance", {}, this.signal);
    fill(this.#results, el("ul.thumbs", {}, media.map((name) => el("li", {}, el(".views", {}, picture(name))))));
    fill(this.#tally, media.length > 0 && "Reading the study…");
    // Reading it keeps the server busy, so the pictures in view go first.
    for (let waits = 0; media.length > 0 && waits < 20 && (waits < 2 || isLoading()); waits++) await pause(100);
  }

  async load({ fresh = false } = {}) {
    this.#asking?.abort();
    const signal = AbortSignal.any([this.signal, (this.#asking = new AbortController()).signal]);
    const asked = query();
    const slow = setTimeout(() => this.#sayWhySlow(asked, fresh), 600);
    this.#results.ariaBusy = "true";
    try {
      this.#page = await get("explore/page", new URLSearchParams([...asked, ["_fresh", fresh]]), signal);
      this.#draw(this.#page, asked);
    } catch (error) {
      if (!signal.aborted) this.#fail(error);
      return;
    } finally {
      clearTimeout(slow);
      if (!signal.aborted) this.#results.ariaBusy = null;
    }
    await this.#showItem();
  }

  /** Offer to show the study anew whenever a run, a rater or another tab has changed it. */
  async watch() {
    while (!this.signal.aborted) {
      await pause(SECONDS_A_CHECK * 1000);
      if (document.hidden || this.#results.ariaBusy || this.#news.hasChildNodes()) continue;
      this.#announce(await get("explore/outdated", {}, this.signal).catch(() => false));
    }
  }

  #follow(event) {
    event.preventDefault();
    if (String(query()) !== this.#shown) return this.load();
    this.#isItemPushed ||= !this.#item;
    this.#showItem();
  }

  #draw(page, asked) {
    const { view } = page;
    const before = new URLSearchParams(this.#shown ?? asked);
    const [hadFocus, focused] = [this.main.contains(document.activeElement), document.activeElement.dataset.focus];
    if (matched(before) !== matched(asked)) this.#selection.clear();
    if (String(before) !== String(asked)) {
      this.#isItemPushed = false;
      if (this.#tally.getBoundingClientRect().top < 0) this.#tools.scrollIntoView();
    }
    this.#shown = String(asked);
    fill(this.#tools, toolbar(page));
    fill(this.#summary, filters().length ? `Filters (${filters().length})` : "Filters");
    fill(this.#filters, searchBox("text", "Name or prompt contains"), filterList(view.facets));
    fill(this.#tally, tally(view));
    fill(this.#chips, chips(view));
    fill(this.#notices, searchNotes(page), view.note && el("p.aside", {}, view.note));
    const nothing = view.total ? "Nothing matches." : "This study has no images yet.";
    const tiles = view.matching ? grid(view, page.is_revisable && this.#selection.pick) : el("p.nothing", {}, nothing);
    fill(this.#results, tiles, pager(view));
    this.#selection.show(page);
    this.#announce(page.is_outdated);
    if (hadFocus && !this.main.contains(document.activeElement)) (this.#withFocusKey(focused) ?? this.#results).focus({ preventScroll: true });
  }

  #fail(error) {
    this.#shown = null;
    this.detail.show(null);
    for (const part of [this.#tally, this.#chips, this.#notices]) fill(part);
    const ways = [query().size > 0 && el("a", { href: link("explore") }, "Clear the filters"), el("a", { href: link("revise") }, "See the revisions")];
    fill(this.#results, el(".stack", {}, el("p.notice.error", { role: "alert" }, error.message), el(".row", {}, ways)));
  }

  #sayWhySlow(asked, fresh) {
    const search = "Searching… The first search loads a model, and downloads it if this machine lacks it.";
    fill(this.#tally, asked.get("search") ? search : fresh ? "Reading the study…" : "Working…");
  }

  #announce(isOutdated) {
    const refresh = el("button", { click: () => this.load({ fresh: true }) }, "Refresh");
    fill(this.#news, isOutdated && el(".notice.plain.row.apart", {}, "The study has changed since this was shown.", refresh));
  }

  async #showItem() {
    const last = this.#item;
    await this.detail.show((this.#item = current().params.get("item")), this.#page);
    if (last && !this.#item) (this.#withFocusKey(last) ?? this.#results).focus();
  }

  #leaveItem() {
    if (this.#isItemPushed) history.back();
    else visit(opened(""), { replace: true });
  }

  #focusTile() {
    (this.#results.querySelector(".thumb a[tabindex='0']") ?? this.#results).focus();
  }

  #withFocusKey(key) {
    return key && this.main.querySelector(`[data-focus="${CSS.escape(key)}"]`) || null;
  }
}

/** The parameters that decide which images match, so that nothing stays selected out of reach. */
function matched(params) {
  return String([...params].filter(([key]) => !["page", "group", "across", "show"].includes(key)));
}
