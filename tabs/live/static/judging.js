// Under a spectrum: asking one's own question, and checking a random sample by eye.

import { recall, remember } from "./memory.js";
import { button, make } from "./result.js";
import { followScreen } from "./viewport.js";

export class Asker {
  constructor(act) {
    this.act = act;
    this.isWaiting = false;
    this.box = make("input", { type: "text", maxLength: 1000, placeholder: "a hat, or place=a ward,a street", "aria-label": "Your own question" });
    this.submit = make("button", { className: "dp-button" }, "Ask");
    this.asked = make("span", { className: "dp-row" });
    this.message = make("p", { className: "dp-help", role: "status" });
    const form = make("form", { className: "dp-row dp-asker", onsubmit: (event) => this.ask(event) }, make("label", {}, "Look for ", this.box), this.submit, this.asked);
    this.node = make("div", { hidden: true }, form, this.message);
  }

  async ask(event) {
    event.preventDefault();
    this.submit.disabled = true;
    this.isWaiting = true;
    if (await this.send("ask", this.box.value, "Reading the pictures…")) this.box.value = "";
    else this.isWaiting = false;
    this.submit.disabled = false;
  }

  async send(action, value, meanwhile = "") {
    this.message.textContent = meanwhile;
    try {
      await this.act(action, value);
      this.message.textContent = "";
      return true;
    } catch (error) {
      this.message.textContent = error.message;
    }
  }

  // Says whether the question that was just asked has come in.
  show(id, questions) {
    this.node.hidden = !questions;
    if (id !== this.id) this.message.textContent = "";
    const key = JSON.stringify(questions);
    const hasCome = this.isWaiting && key !== this.key;
    if (hasCome) this.isWaiting = false;
    if (key !== this.key) this.asked.replaceChildren(...(questions ?? []).map((name) => button(`Remove “${name}”`, () => this.send("forget", name))));
    Object.assign(this, { id, key });
    return hasCome;
  }
}

// Only a question of the user's own has a block.
function wordsFor({ name, title, sample, teaches, block }) {
  if (teaches) return `Teach “${name}” with ${sample.length} answers`;
  return block ? `Check ${sample.length} by eye: “${name}”` : title;
}

function questionOf({ name, title, block }) {
  if (block) return `${title}?`;
  return name === "presentation" ? "How does this picture read to you?" : `What ${title.toLowerCase()} do you see?`;
}

// A second tap comes within this many milliseconds, before the picture can have been seen.
const GLANCE = 400;

// It covers the page, and shows no caption, so that the encoder's answers are out of sight.
// A round's answers wait in the browser until the last, so that half a round changes nothing.
export class Sampler {
  constructor(act, panel) {
    Object.assign(this, { act, panel });
    this.button = button("Check by eye", () => this.begin(this.first, this.button));
    this.lessons = make("div", { className: "dp-row" });
    this.steps = new Map();
    this.dialog = make("dialog", { className: "dp-sample", "aria-label": "Check a sample by eye", tabIndex: -1, onkeydown: (event) => this.press(event) });
    this.dialog.addEventListener("click", (event) => this.isTooSoon() && event.stopPropagation(), true);
    this.dialog.onclose = () => {
      this.offer();
      (this.opener?.checkVisibility() ? this.opener : this.button.parentNode.querySelector("button:not([hidden])")).focus();
    };
  }

  memoOf({ name, action }) {
    return `answers.${this.panel}.${this.id}.${name}.${action}`;
  }

  // What its button adds for a round that was left midway.
  progress(round) {
    const answers = recall(this.memoOf(round), {});
    const given = round.sample.filter((index) => index in answers).length;
    return given ? ` (${given} of ${round.sample.length} done)` : "";
  }

  show(id, attributes = [], disputed = [], pictures) {
    if (id !== this.id) this.dialog.close();
    const rounds = attributes.map((attribute) => ({ ...attribute, action: "sample", words: wordsFor(attribute) }));
    // These are no random sample, so their labels are corrections.
    if (rounds.length) rounds.splice(1, 0, { ...rounds[0], sample: disputed, action: "correct", words: `The ${disputed.length} in dispute` });
    const open = rounds.filter(({ sample }) => sample.length && sample.every((index) => pictures[index]));
    Object.assign(this, { id, open, pictures });
    this.offer();
  }

  // The button that stands with an untaught question's pictures.
  stepFor(block) {
    const place = () => this.open.findIndex((round) => round.teaches && round.block === block);
    if (place() < 0) return null;
    if (!this.steps.has(block)) this.steps.set(block, button("", ({ target }) => this.begin(place(), target), { className: "dp-button dp-step" }));
    const round = this.open[place()];
    return Object.assign(this.steps.get(block), { textContent: `Answer for ${round.sample.length} pictures to get a share${this.progress(round)}` });
  }

  offer() {
    const { open } = this;
    for (const block of this.steps.keys()) this.stepFor(block);
    // A question of the user's own has its own button.
    const checks = open.filter((round) => !round.block);
    const first = checks.find((round) => this.progress(round)) ?? checks[0];
    this.first = open.indexOf(first);
    this.button.hidden = !first;
    if (first) this.button.textContent = `Check by eye${first.name === "presentation" ? "" : `: ${first.title.toLowerCase()}`}${this.progress(first)}`;
    const key = JSON.stringify(open.map(({ words }) => words));
    if (key !== this.key) {
      this.key = key;
      this.lessons.replaceChildren(...open.flatMap(({ words, block }, place) => (block ? button(words, ({ target }) => this.begin(place, target)) : [])));
    }
    open.filter(({ block }) => block).forEach((round, at) => (this.lessons.children[at].textContent = round.words + this.progress(round)));
  }

  async begin(place, opener = this.opener) {
    this.round = this.open[place];
    this.others = this.open.filter((round, at) => at !== place && !round.block && !this.round.block);
    this.opener = opener;
    this.choices = [...this.round.labels, ["excluded", "can't tell"]];
    this.memo = this.memoOf(this.round);
    this.answers = recall(this.memo, {});
    this.begunAt = Math.max(0, this.round.sample.findIndex((index) => !(index in this.answers)));
    await followScreen(this.dialog);
    this.dialog.showModal();
    this.turnTo(this.begunAt);
  }

  turnTo(place) {
    const { sample } = this.round;
    this.place = place;
    this.dialog.ariaDisabled = true;
    clearTimeout(this.glance);
    this.glance = setTimeout(() => (this.dialog.ariaDisabled = null), GLANCE);
    this.problem = make("p", { className: "dp-help", role: "alert" });
    const answers = this.choices.map(([label, words], index) => button(`${index + 1} ${words}`, () => this.answer(label)));
    const others = this.others.map((other) => button(`${other.words} instead${this.progress(other)}`, () => this.begin(this.open.findIndex((round) => round.words === other.words))));
    this.dialog.replaceChildren(
      make("h3", { "aria-live": "polite" }, `${place + 1} of ${sample.length}. ${questionOf(this.round)}`),
      make("img", { src: this.pictures[sample[place]], alt: `Picture ${place + 1} of the sample` }),
      make("div", { className: "dp-row" }, ...answers),
      make("div", { className: "dp-row" }, button("Back", () => this.turnTo(place - 1), { disabled: !place }), button("Finish later", () => this.dialog.close())),
      make("div", { className: "dp-row" }, ...(place === this.begunAt ? others : [])),
      make("p", { className: "dp-help" }, "Tap an answer, or press its number. Your answers are kept in this tab, and the result changes after the last one."),
      this.problem,
    );
    this.dialog.focus();
  }

  isTooSoon() {
    return Boolean(this.dialog.ariaDisabled);
  }

  press(event) {
    const choice = this.choices[Number(event.key) - 1];
    if (choice && !event.repeat && !this.isTooSoon()) this.answer(choice[0]);
    if (event.key === "Backspace" && this.place) this.turnTo(this.place - 1);
  }

  async attempt(work) {
    if (this.sending) return;
    this.sending = true;
    await work().catch((error) => (this.problem.textContent = error.message));
    this.sending = false;
  }

  answer(label) {
    const { sample } = this.round;
    this.attempt(async () => {
      remember(this.memo, Object.assign(this.answers, { [sample[this.place]]: label }));
      if (this.place + 1 < sample.length) this.turnTo(this.place + 1);
      else await this.finish();
    });
  }

  async finish() {
    const { action, name, sample } = this.round;
    const several = sample.map((index) => ({ index, value: { attribute: name, label: this.answers[index] } }));
    await this.act(action, null, { several });
    remember(this.memo, null);
    this.dialog.close();
  }
}
