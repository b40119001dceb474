// A panel's earlier results: the list to choose from, and the copies that the browser keeps.

import { ask } from "./connection.js";
import { recall, remember } from "./memory.js";
import { plotly } from "./plots.js";
import { button, make, ResultView } from "./result.js";
import { reveal } from "./viewport.js";

export class History {
  constructor(name, act) {
    Object.assign(this, { name, act, copying: Promise.resolve(), opening: 0 });
    this.list = make("select", { "aria-label": "Results of this visit", onchange: () => this.open() });
    this.other = make("select", { "aria-label": "Set beside an earlier result", onchange: () => this.compare() });
    this.title = make("input", { maxLength: 80, placeholder: "Name this result", "aria-label": "Name this result" });
    this.title.onchange = () => act("name", this.title.value, { id: this.title.of });
    this.warning = make("p", { className: "dp-help", hidden: true }, "Your browser has no room to keep a copy; download the JSON to be safe.");
    this.earlier = make("div", { className: "dp-result" });
    this.view = new ResultView(this.earlier, { plotly, reveal });
    const close = button("Close", () => ((this.other.value = ""), this.compare()));
    this.beside = make("div", { className: "dp-beside", hidden: true, role: "group", "aria-label": "The earlier result" }, close);
    this.row = make("div", { className: "dp-row" }, this.list, this.title, this.other);
    this.node = make("details", { className: "dp-history" }, make("summary", {}, "Your results"), this.row, this.warning);
  }

  async open() {
    this.opening++;
    await this.act("open", null, { id: this.list.value });
    this.opening--;
  }

  async compare() {
    const id = this.other.value;
    const doc = id && (await this.act("brief", null, { id }));
    if (id !== this.other.value) return;
    this.beside.hidden = !doc;
    if (!doc) return this.earlier.remove();
    this.beside.prepend(this.earlier);
    this.view.show(doc, {});
    reveal(this.beside);
  }

  // Returns whether the list has changed.
  show({ history, id, busy, example }) {
    const listed = JSON.stringify(history);
    const changed = listed !== (this.listed ?? listed) || (!this.listed && history.length > 1);
    const shown = history.find((entry) => entry.id === id);
    this.node.hidden = busy || !history.length || (history.length === 1 && example);
    if (listed !== this.listed || id !== this.title.of) {
      const options = (entries) => entries.toReversed().map((entry) => make("option", { value: entry.id }, entry.title));
      const prompt = (text) => make("option", { value: "" }, text);
      const compared = this.other.value;
      // Each key in a closed list is a choice, and the news of an earlier one must not undo a later one.
      const chosen = this.opening ? this.list.value : shown ? id : "";
      this.list.replaceChildren(...(shown ? [] : [prompt("Earlier results")]), ...options(history));
      this.other.replaceChildren(prompt("Set beside…"), ...options(history.filter((entry) => entry !== shown)));
      this.list.value = chosen;
      this.other.value = id === this.title.of && history.some((entry) => entry.id === compared) ? compared : "";
      if (compared) this.compare();
      Object.assign(this.title, { value: shown?.name ?? "", of: id, hidden: !shown });
      this.other.hidden = !shown || history.length < 2;
      this.listed = listed;
    }
    this.keep(structuredClone(history), shown?.id, busy);
    return changed;
  }

  keep(history, shown, running) {
    const { name } = this;
    const before = recall("panels", {})[name];
    const now = { ids: history.map((entry) => entry.id), shown: shown ?? (running ? before?.shown : null), running };
    if (JSON.stringify(now) !== JSON.stringify(before)) {
      for (const id of before?.ids ?? []) if (!now.ids.includes(id)) remember(`${name}.${id}`, null);
      remember("panels", { ...recall("panels", {}), [name]: now });
    }
    const isCopied = ({ id, revision }) => (id === "example" && !revision) || recall(`${name}.${id}`)?.revision === revision;
    this.node.dataset.copied = history.every(isCopied);
    this.copying = this.copying.then(async () => {
      for (const { id, revision } of history.filter((entry) => !isCopied(entry))) {
        const { copy } = await (await ask("act", { panel: name, action: "copy", id })).json();
        this.warning.hidden = remember(`${name}.${id}`, { revision, copy });
        this.node.open ||= !this.warning.hidden;
      }
      this.node.dataset.copied = JSON.parse(this.listed).every(isCopied);
    }).catch(console.warn);
  }
}
