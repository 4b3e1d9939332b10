// Which card and question are open, and what each key does.

const ROUNDS = {
  practice: "Practice. These answers do not count.",
  adjudication: "Earlier answers differed here. Yours settles it.",
};
const ASK_AGAIN_MS = 3000;
const REVISITING = "You have done this one. Change an answer, or press Next.";
const BREAK_SECONDS = 120;
/** Nobody takes in a new question or picture more quickly, so an earlier answer is the second half of a double tap. */
const LOOK_MILLISECONDS = 300;

class App {
  #source = byId("sheet") ? new Offline() : new Online();
  #stage = new Stage(this.#source);
  #sheet = null;
  #asking = null;
  #place = 0;
  #asked = 0;
  #undoable = [];
  #passed = new Set();
  #seconds = [];
  #openedAt = 0;
  #lastAt = 0;
  #liveSince = Infinity;
  #looking = null;
  #isLoading = false;

  async start() {
    const actions = {
      undo: () => this.#undo(),
      zoom: () => this.#stage.zoom(),
      back: () => this.#step(-1),
      next: () => this.#step(1),
      "rest-back": () => this.#step(-1),
      download: () => this.#source.download(),
      "rest-download": () => this.#source.download(),
      "help-open": () => byId("help").showModal(),
      "help-close": () => byId("help").close(),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("beforeunload", (event) => this.#source.isAtRisk && event.preventDefault());
    new ResizeObserver(fitQuestion).observe(byId("work"));
    byId("download").hidden = !this.#source.download;
    byId("help-saving").textContent = this.#source.advice;
    this.#source.onRefusal = async (objections) => {
      await this.#load();
      notify(
        objections.every((why) => why === "superseded")
          ? "You gave later answers elsewhere, and those stand."
          : "The study has just been changed, so you may be asked a question again.",
      );
    };
    await this.#load();
  }

  get #card() {
    return this.#isLoading ? undefined : this.#sheet?.cards[this.#place];
  }

  async #load() {
    this.#isLoading = true;
    this.#awaitLook();
    this.#sheet = await this.#source.sheet();
    this.#isLoading = false;
    byId("rater").textContent = this.#sheet.rater;
    this.#open(this.#firstWaiting());
  }

  #firstWaiting() {
    const place = this.#sheet.cards.findIndex((card) => !isFinished(card) && !this.#passed.has(card.item));
    return place < 0 ? this.#sheet.cards.length : place;
  }

  #open(place, asked) {
    const { cards } = this.#sheet;
    const wasPractice = byId("round").dataset.round === "practice";
    this.#place = place;
    const card = this.#card;
    if (card?.item !== this.#stage.card?.item) this.#openedAt = performance.now();
    byId("work").hidden = !card;
    byId("rest").hidden = Boolean(card);
    if (!card) return this.#rest();
    this.#asked = asked ?? Math.max(card.questions.findIndex((name) => !hasAnswer(card, name)), 0);
    const begins = wasPractice && card.round === "main" ? "Practice is over. From here on, your answers count." : null;
    const round = isFinished(card) ? REVISITING : (begins ?? ROUNDS[card.round]);
    Object.assign(byId("round"), { textContent: round ?? "", hidden: !round }).dataset.round = card.round;
    const { items, before, total } = this.#tally();
    byId("spoken").textContent = `Item ${before + [...items.keys()].indexOf(card.item) + 1} of ${total}. ${round ?? ""}`;
    this.#stage.show(card, [cards[place + 1], cards[place + 2], cards[place - 1]]).then(() => {
      if (card === this.#card) this.#awaitLook();
      this.#showTools();
    });
    this.#showQuestions();
  }

  /** Take no answer until the item and the question have both been in sight for a moment. */
  #awaitLook() {
    clearTimeout(this.#looking);
    this.#liveSince = Infinity;
    const state = this.#isLoading ? "loading" : this.#stage.state;
    byId("questions").ariaDisabled = "true";
    byId("work").dataset.state = state;
    if (state !== "shown") return;
    this.#looking = setTimeout(() => {
      this.#liveSince = performance.now();
      byId("questions").ariaDisabled = "false";
    }, LOOK_MILLISECONDS);
  }

  /** Whether each item in hand is finished, and how many there are in all. Practice is counted apart. */
  #tally() {
    const isPractice = this.#card?.round === "practice";
    const items = new Map();
    for (const card of this.#sheet.cards) {
      if ((card.round === "practice") === isPractice) items.set(card.item, isFinished(card) && items.get(card.item) !== false);
    }
    const { before, total } = isPractice ? { before: 0, total: items.size } : this.#sheet;
    return { items, before, total, isPractice };
  }

  #rest() {
    const { total, more } = this.#sheet;
    const passed = this.#passed.size ? ` ${this.#passed.size} could not be shown; please mention that.` : "";
    byId("rest-title").textContent = total ? "That was the last one. Thank you!" : "There is nothing to rate just now.";
    byId("rest-text").textContent = total ? this.#source.farewell + passed : "Open this page again later.";
    if (more) {
      byId("rest-title").textContent = "That was the last one of this round. Thank you!";
      byId("rest-text").textContent = `More may follow when the other raters have finished, and will appear here.${passed}`;
      clearTimeout(this.#asking);
      this.#asking = setTimeout(() => this.#card || this.#load(), ASK_AGAIN_MS);
    }
    byId("rest-download").hidden = !this.#source.download;
    byId("rest-back").hidden = !total;
    byId("rest-title").focus();
    this.#showProgress();
  }

  #showQuestions() {
    const card = this.#card;
    const rows = card.questions.map((name, index) => {
      const [question, given] = [this.#sheet.questions[name], hasAnswer(card, name) ? card.answers[name] : null];
      return index === this.#asked
        ? openQuestion(question, given, (answer, event) => this.#answer(answer, event))
        : closedQuestion(question, given, () => this.#ask(index));
    });
    byId("questions").replaceChildren(...rows);
    this.#awaitLook();
    fitQuestion();
    (rows[this.#asked].querySelector("input") ?? byId("asked")).focus({ preventScroll: true });
    this.#showTools();
    this.#showProgress();
  }

  #showTools() {
    if (!this.#card) return;
    byId("undo").disabled = !this.#undoable.length;
    byId("back").disabled = this.#place === 0;
    byId("next").disabled = !this.#mayPass();
  }

  #showProgress() {
    const { items, before, total, isPractice } = this.#tally();
    const done = before + [...items.values()].filter(Boolean).length;
    byId("count").textContent = `${isPractice ? "Practice: " : ""}${done.toLocaleString("en")} of ${total.toLocaleString("en")} done`;
    Object.assign(byId("bar"), { max: total || 1, value: done });
    const recent = this.#seconds.slice(-25);
    const seconds = ((total - done) * recent.reduce((a, b) => a + b, 0)) / recent.length;
    byId("time-left").textContent = recent.length >= 3 && done < total ? timeLeft(seconds) : "";
  }

  #ask(index) {
    if (!this.#card?.questions[index]) return;
    this.#asked = index;
    this.#showQuestions();
  }

  #answer(answer, event) {
    const card = this.#card;
    if (!card || event.timeStamp < this.#liveSince) return;
    const [name, wasFinished] = [card.questions[this.#asked], isFinished(card)];
    this.#undoable.push({ card, name, earlier: hasAnswer(card, name) ? card.answers[name] : null });
    this.#keep(card, name, answer);
    if (wasFinished) return this.#showQuestions(); // Whoever came back to change an answer says when to leave.
    const waiting = card.questions.findIndex((other) => !hasAnswer(card, other));
    if (waiting >= 0) return this.#ask(waiting);
    const seconds = (performance.now() - this.#openedAt) / 1000;
    if (this.#tally().items.get(card.item) && seconds < BREAK_SECONDS) this.#seconds.push(seconds);
    this.#goOn();
  }

  #keep(card, question, answer) {
    card.answers[question] = answer;
    this.#lastAt = Math.max(this.#source.now(), this.#lastAt + 0.001);
    // Later than the answer that it replaces, even if that was given by a clock that runs ahead.
    const at = (card.at[question] = Math.max(this.#lastAt, (card.at[question] ?? 0) + 0.001));
    const { version } = this.#sheet.questions[question];
    this.#source.save({ item: card.item, round: card.round, question, version, answer, at });
  }

  /** After the last card in hand, ask for more: the sheet comes in parts, and the study may have grown. */
  #goOn() {
    const place = this.#firstWaiting();
    if (place < this.#sheet.cards.length) this.#open(place);
    else this.#load();
  }

  #undo() {
    if (this.#isLoading || !this.#undoable.length) return;
    const { card, name, earlier } = this.#undoable.pop();
    const isSame = (other) => other.item === card.item && other.round === card.round && other.questions.includes(name);
    const place = this.#sheet.cards.findIndex(isSame);
    if (place < 0) return;
    this.#keep(this.#sheet.cards[place], name, earlier);
    this.#open(place, this.#sheet.cards[place].questions.indexOf(name));
    byId("spoken").textContent = "Undone.";
  }

  /** There is no skipping: a sample from which hard items are left out is no longer random. */
  #mayPass() {
    return isFinished(this.#card) || this.#stage.state === "broken";
  }

  #step(by) {
    if (this.#isLoading || this.#place + by < 0) return;
    if (by < 0) return this.#open(this.#place - 1);
    if (!this.#card || !this.#mayPass()) return;
    if (!isFinished(this.#card)) this.#passed.add(this.#card.item);
    if (this.#place + 1 < this.#sheet.cards.length) this.#open(this.#place + 1);
    else this.#goOn();
  }

  #press(event) {
    if (!this.#sheet || byId("help").open || event.altKey) return;
    let key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey) key = key === "z" ? "backspace" : "";
    else if (key !== "?" && /^Digit\d$/.test(event.code)) key = event.code.at(-1); // French keyboards shift their digits.
    const isTyping = event.target.matches("input") && key !== "u" && (event.target.value || key !== "backspace");
    if (isTyping || event.target.matches("video") && key.startsWith("arrow")) return;
    const choice = this.#sheet.questions[this.#card?.questions[this.#asked]]?.choices.find((c) => c.key === key);
    const action = choice ? () => this.#answer(choice.answer, event) : {
      backspace: () => this.#undo(),
      z: () => this.#stage.zoom(),
      escape: () => this.#stage.zoom(false),
      arrowleft: () => this.#step(-1),
      arrowright: () => this.#step(1),
      arrowup: () => this.#ask(this.#asked - 1),
      arrowdown: () => this.#ask(this.#asked + 1),
      "?": () => byId("help").showModal(),
    }[key];
    if (!action) return;
    event.preventDefault();
    if (!event.repeat) action(); // A key that is held down would answer for items that nobody saw.
  }
}

const hasAnswer = (card, name) => typeof card.answers[name] === "string";
const isFinished = (card) => card.questions.every((name) => hasAnswer(card, name));

function timeLeft(seconds) {
  const minutes = Math.round(seconds / 60);
  if (minutes < 1) return "under a minute left";
  return minutes < 90 ? `about ${minutes} min left` : `about ${Math.round(minutes / 60)} hours left`;
}

new App().start();
