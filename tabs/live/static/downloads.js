// The Download menu under a result: its files, and each of its figures.

import { button, make, onEscape } from "./result.js";
import { reveal } from "./viewport.js";

const FILES = {
  html: ["Report", "html"],
  memo: ["Memo (PDF)", "memo.pdf"],
  json: ["JSON", "json"],
  csv: ["CSV", "csv"],
  prompts: ["Prompts (CSV)", "prompts.csv"],
  "vocabulary.csv": ["Whole vocabulary (CSV)", "vocabulary.csv"],
  card: ["Model card", "card.md"],
  markdown: ["Markdown", "md"],
  latex: ["LaTeX", "tex"],
};

export class Downloads {
  // `fetchFile` gives a blob, and `attempt` reports a failure.
  constructor(fetchFile, attempt) {
    Object.assign(this, { fetchFile, attempt });
    const choice = (title, save) => button(title, () => (this.close(), save()), { "aria-label": `Download ${title}` });
    this.files = Object.fromEntries(Object.entries(FILES).map(([form, [title]]) => [form, choice(title, () => this.save(form))]));
    this.figure = make("select", { "aria-label": "Figure to download" });
    const forms = ["png", "svg", "pdf"].map((form) => choice(form.toUpperCase(), () => this.save(form, this.figure.value)));
    this.figures = make("div", { className: "dp-row" }, this.figure, ...forms);
    const choices = make("div", { className: "dp-choices" }, make("div", { className: "dp-row" }, ...Object.values(this.files)), this.figures);
    this.node = make("details", { className: "dp-menu" }, make("summary", { className: "dp-button" }, "Download"), choices);
    this.node.addEventListener("toggle", () => this.node.open && reveal(choices));
    onEscape(this.node, () => this.close());
    for (const type of ["click", "focusin"]) addEventListener(type, (event) => this.node.contains(event.target) || (this.node.open = false));
  }

  close() {
    this.node.open = false;
    this.node.firstChild.focus();
  }

  show(doc, files, name) {
    this.name = name;
    this.files.prompts.hidden = !doc.has_prompts;
    this.files["vocabulary.csv"].hidden = !files.length;
    this.figures.hidden = !doc.figures.length;
    const listed = JSON.stringify(doc.figures);
    if (listed !== this.listed) this.figure.replaceChildren(...doc.figures.map(([value, title]) => make("option", { value }, `Figure: ${title}`)));
    this.listed = listed;
  }

  save(form, figure) {
    return this.attempt(async () => {
      const href = URL.createObjectURL(await this.fetchFile(form, figure));
      make("a", { href, download: `${this.name}.${figure ? `${figure}.${form}` : FILES[form][1]}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    });
  }
}
