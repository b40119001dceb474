// Under a spectrum: asking one's own question, and checking a random sample by eye.

import { button, make } from "./result.js";

export class Asker {
  constructor(act) {
    this.act = act;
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
    if (await this.send("ask", this.box.value, "Reading the pictures…")) this.box.value = "";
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

  show(id, questions) {
    this.node.hidden = !questions;
    if (id !== this.id) this.message.textContent = "";
    const key = JSON.stringify(questions);
    if (key !== this.key) this.asked.replaceChildren(...(questions ?? []).map((name) => button(`Remove “${name}”`, () => this.send("forget", name))));
    Object.assign(this, { id, key });
  }
}

function wordsFor({ name, sample, teaches }) {
  if (teaches) return `Teach “${name}” with ${sample.length} answers`;
  return `Check ${sample.length} by eye${name === "presentation" ? "" : `: “${name}”`}`;
}

// It covers the page, and shows no caption, so that the encoder's answers are out of sight.
export class Sampler {
  constructor(act) {
    this.act = act;
    this.buttons = make("div", { className: "dp-row" });
    this.dialog = make("dialog", { className: "dp-sample", "aria-label": "Check a sample by eye", tabIndex: -1, onkeydown: (event) => this.press(event) });
  }

  show(id, attributes = [], disputed = [], pictures) {
    if (id !== this.id) this.dialog.close();
    const rounds = attributes.map((attribute) => ({ ...attribute, action: "sample", words: wordsFor(attribute) }));
    // These are no random sample, so their labels are corrections.
    if (rounds.length) rounds.push({ ...rounds[0], sample: disputed, action: "correct", words: `Check the ${disputed.length} in dispute` });
    const open = rounds.filter(({ sample }) => sample.length && sample.every((index) => pictures[index]));
    Object.assign(this, { id, open, pictures });
    const key = JSON.stringify(open.map(({ words }) => words));
    if (key === this.key) return;
    this.key = key;
    this.buttons.replaceChildren(...open.map(({ words }, place) => button(words, () => this.begin(place))));
  }

  begin(place) {
    // A copy, since each answer shortens the list in the state.
    this.attribute = structuredClone(this.open[place]);
    this.choices = [...this.attribute.labels, ["excluded", "can't tell"]];
    this.dialog.showModal();
    this.turnTo(0);
  }

  turnTo(place) {
    const { name, title, sample } = this.attribute;
    if (place === sample.length) return this.dialog.close();
    this.place = place;
    this.problem = make("p", { className: "dp-help", role: "alert" });
    const answers = this.choices.map(([label, words], index) => button(`${index + 1} ${words}`, () => this.answer(label)));
    this.dialog.replaceChildren(
      make("h3", { "aria-live": "polite" }, `${place + 1} of ${sample.length}. ${name === "presentation" ? "How does this picture read to you?" : `${title}?`}`),
      make("img", { src: this.pictures[sample[place]], alt: `Picture ${place + 1} of the sample` }),
      make("div", { className: "dp-row" }, ...answers),
      make("div", { className: "dp-row" }, button("Back", () => this.turnTo(place - 1), { disabled: !place }), button("Finish early", () => this.dialog.close())),
      make("p", { className: "dp-help" }, "Tap an answer, or press its number. Each answer is kept at once."),
      this.problem,
    );
    this.dialog.focus();
  }

  press(event) {
    const choice = this.choices[Number(event.key) - 1];
    if (choice && !event.repeat) this.answer(choice[0]);
    if (event.key === "Backspace" && this.place) this.turnTo(this.place - 1);
  }

  async answer(label) {
    if (this.sending) return;
    this.sending = true;
    try {
      await this.act(this.attribute.action, { attribute: this.attribute.name, label }, { index: this.attribute.sample[this.place] });
      this.turnTo(this.place + 1);
    } catch (error) {
      this.problem.textContent = error.message;
    }
    this.sending = false;
  }
}
