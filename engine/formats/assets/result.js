// Draws a result's document, on the page and in the offline report alike.
// Only HTML that the server has escaped goes to innerHTML; all else is set as text.

export function make(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("aria-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.filter(Boolean));
  return node;
}

export const button = (text, onclick, more = {}) =>
  make("button", { type: "button", className: "dp-button", onclick, ...more }, text);

function setHtml(node, html) {
  if (node.shown !== html) node.innerHTML = node.shown = html;
}

// Puts exactly these children in this order, without moving those that are in place: a move drops focus.
function arrange(parent, nodes) {
  const wanted = new Set(nodes);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  nodes.forEach((node, index) => {
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
}

function themed(figure, ink) {
  const copy = structuredClone(figure);
  const clear = "rgba(0,0,0,0)";
  Object.assign(copy.layout, { paper_bgcolor: clear, plot_bgcolor: clear, dragmode: false });
  copy.layout.font = { color: ink, family: "system-ui, sans-serif", size: 12 };
  for (const name of ["xaxis", "yaxis"]) copy.layout[name].gridcolor = "rgba(128,128,128,0.2)";
  return copy;
}

export class ResultView {
  // `rest` takes what comes after the row of tools. `extras` are the page's own closed sections, by title.
  // `stepFor` gives the page's own button for a block, if it has one.
  constructor(root, { correct = null, extras = {}, stepFor = () => null, plotly = Promise.resolve(), rest = null, saves = false } = {}) {
    Object.assign(this, { root, correct, extras, stepFor, plotly, saves, blocks: new Map(), sections: new Map(), chosen: null });
    this.head = make("div", { className: "dp-head" });
    this.warnings = make("div", { className: "dp-warnings dp-wide" });
    this.notes = make("div", { className: "dp-notes dp-wide" });
    this.tools = make("div", { className: "dp-tools" });
    this.answer = make("div", { className: "dp-grid" });
    this.rest = rest ?? make("div");
    this.viewer = make("div", { className: "dp-viewer dp-wide", tabIndex: -1, role: "group", "aria-label": "Chosen pictures" });
    this.viewer.onkeydown = (event) => event.key === "Escape" && this.close();
    root.replaceChildren(this.head, this.answer, this.tools, ...(rest ? [] : [this.rest]));
    // A plot in a hidden tab or a closed section has no width, so each is drawn when it gets one.
    this.sizes = new ResizeObserver((changes) => changes.forEach((change) => this.draw(change.target)));
    const redraw = () => this.blocks.forEach((block) => this.draw(block.plot));
    new MutationObserver(redraw).observe(document.body, { attributeFilter: ["class"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
    addEventListener("beforeprint", () => this.openAll());
  }

  show(doc, pictures) {
    Object.assign(this, { doc, pictures });
    for (const part of ["head", "warnings", "notes"]) setHtml(this[part], doc[part] ?? "");
    for (const [id, block] of this.blocks) {
      if (doc.blocks[id]) continue;
      this.sizes.unobserve(block.plot);
      window.Plotly?.purge(block.plot);
      this.blocks.delete(id);
    }
    const answer = [];
    const extras = Object.entries(this.extras).filter(([, node]) => !node.hidden);
    const groups = new Map([["", []], ...extras.map(([title, node]) => [title, [node]])]);
    for (const id of doc.order) {
      const { section } = doc.blocks[id];
      if (!groups.has(section)) groups.set(section, []);
      // What is in a closed section is built when that is opened.
      if (section && !this.section(section).open) continue;
      const nodes = !section && doc.answer.includes(id) ? answer : groups.get(section);
      nodes.push(this.block(id, doc.blocks[id]));
      if (this.chosen?.block === id) nodes.push(this.viewer);
    }
    // The pictures come straight under the headline, and the warnings under them.
    const afterPictures = answer.findIndex((node) => node !== this.viewer && !doc.blocks[node.dataset.block].pictures.length);
    answer.splice(afterPictures < 0 ? answer.length : afterPictures, 0, this.warnings);
    arrange(this.answer, answer);
    const last = [...(doc.notes ? [this.notes] : []), ...(groups.get(doc.notes_section) ?? [])];
    if (groups.delete(doc.notes_section) || doc.notes) groups.set(doc.notes_section, last);
    for (const [title, nodes] of groups) arrange(this.section(title).lastElementChild, nodes);
    arrange(this.rest, [...groups.keys()].map((title) => this.section(title)));
    if (this.chosen) this.fillViewer();
  }

  openAll() {
    for (const section of this.sections.values()) section.open = true;
    if (this.doc) this.show(this.doc, this.pictures);
  }

  section(title) {
    if (!this.sections.has(title)) {
      const grid = make("div", { className: "dp-grid" });
      const summary = make("summary", {}, title);
      this.sections.set(title, title ? make("details", { ontoggle: () => this.show(this.doc, this.pictures) }, summary, grid) : make("div", {}, grid));
    }
    return this.sections.get(title);
  }

  block(id, data) {
    if (!this.blocks.has(id)) {
      const plot = make("div", { className: "dp-plot", role: "img" });
      const save = (format) => button(format.toUpperCase(), () => this.save(id, format), { "aria-label": `Save the ${id} figure as ${format.toUpperCase()}` });
      const parts = { heading: make("div"), step: make("div"), panels: make("div"), plot, saves: make("div", { className: "dp-saves" }, save("svg"), save("png")), gallery: make("div"), key: make("p", { className: "dp-help dp-marks" }), table: make("div") };
      const node = make("div", {}, ...Object.values(parts));
      node.dataset.block = plot.dataset.plot = id;
      this.blocks.set(id, { node, ...parts });
      this.sizes.observe(plot);
    }
    const block = this.blocks.get(id);
    block.node.className = data.wide ? "dp-block dp-wide" : "dp-block";
    setHtml(block.heading, data.heading);
    arrange(block.step, [this.stepFor(id)].filter(Boolean));
    setHtml(block.table, data.table);
    setHtml(block.panels, data.panels);
    block.plot.hidden = !data.figure;
    block.saves.hidden = !data.figure || !this.saves;
    block.plot.figure = data.figure;
    block.plot.setAttribute("aria-label", data.alt);
    if (data.figure) block.plot.style.height = `${data.figure.layout.height}px`;
    this.draw(block.plot);
    if (data.slider) this.slider(block.gallery, data.pictures);
    else if (data.in_pairs) this.pairs(block.gallery, data.pictures, id);
    else this.gallery(block.gallery, this.byMark(data), id);
    block.gallery.classList.toggle("dp-whole", data.key.length > 0);
    block.gallery.classList.toggle("dp-many", data.pictures.length > 100);
    block.key.hidden = !data.key.length;
    block.key.replaceChildren(...data.key.map(([mark, words]) => make("span", { className: `dp-${mark}` }, words)));
    const bare = data.pictures.length && !block.gallery.children.length && !data.heading.includes("dp-help");
    block.node.hidden = Boolean(bare);
    return block.node;
  }

  // Pictures of one mark stand together, so that their share can be seen.
  byMark({ pictures, key }) {
    const place = (id) => key.findIndex(([mark]) => mark === this.doc.captions[id]?.mark);
    return [...pictures].sort((one, other) => place(one) - place(other));
  }

  async draw(plot) {
    await this.plotly;
    // Each plot is a task of its own, so that the page answers between them.
    await new Promise((resolve) => setTimeout(resolve));
    if (!plot.figure || !plot.clientWidth) return;
    const ink = getComputedStyle(this.root).color;
    const key = JSON.stringify([plot.figure, plot.clientWidth, ink]);
    if (key === plot.drawn) return;
    plot.drawn = key;
    const { data, layout } = themed(plot.figure, ink);
    await Plotly.react(plot, data, { ...layout, width: plot.clientWidth }, { displayModeBar: false });
    plot.removeAllListeners?.("plotly_click");
    plot.on?.("plotly_click", ({ points }) => points[0].customdata && this.choose(plot.dataset.plot, points[0].customdata));
  }

  async save(id, format, filename = `depicted-${id}`) {
    await this.plotly;
    const figure = themed(this.doc.blocks[id].figure, "#1f2328");
    figure.layout.paper_bgcolor = "#fff";
    const size = { width: 720, height: Math.max(400, figure.layout.height), scale: format === "png" ? 3 : 1 };
    Plotly.downloadImage(figure, { format, filename, ...size });
  }

  // One tab stop a gallery, with the arrow keys inside it.
  gallery(node, ids, block) {
    node.className = "dp-gallery";
    node.made ??= new Map();
    const thumbs = ids.filter((id) => this.pictures[id]).map((id, index) => {
      const { text = "", badge, mark } = this.doc.captions[id] ?? {};
      if (!node.made.has(id)) node.made.set(id, button(make("img"), () => this.choose(block, id), { className: "dp-thumb" }));
      const thumb = node.made.get(id);
      if (thumb.firstChild.source !== this.pictures[id]) thumb.firstChild.src = thumb.firstChild.source = this.pictures[id];
      thumb.firstChild.alt = thumb.title = text;
      thumb.className = mark ? `dp-thumb dp-${mark}` : "dp-thumb";
      thumb.dataset.badge = badge ?? "";
      thumb.tabIndex = index ? -1 : 0;
      return thumb;
    });
    node.onkeydown = (event) => {
      const next = { ArrowRight: "nextElementSibling", ArrowLeft: "previousElementSibling" }[event.key];
      if (next) event.target[next]?.focus();
    };
    arrange(node, thumbs);
  }

  pairs(node, ids, block) {
    node.className = "dp-pairs";
    while (node.children.length > ids.length / 2) node.lastChild.remove();
    for (let at = 0; at < ids.length; at += 2) {
      this.gallery(node.children[at / 2] ?? node.appendChild(make("div")), ids.slice(at, at + 2), block);
    }
  }

  slider(node, ids) {
    if (!node.range) {
      node.className = "dp-slider";
      node.range = make("input", { type: "range", min: 0, max: 6, value: 3, "aria-label": "From feminine to masculine" });
      node.append(make("img"), node.range, make("p", { "aria-live": "polite" }));
    }
    node.range.oninput = () => {
      const id = ids[Math.min(node.range.value, ids.length - 1)];
      const text = this.doc.captions[id]?.text ?? "";
      Object.assign(node.firstChild, { hidden: !this.pictures[id], src: this.pictures[id] ?? "data:,", alt: text });
      node.lastChild.textContent = text;
    };
    node.range.oninput();
  }

  choose(block, key) {
    this.opener = document.activeElement;
    this.chosen = { block, key };
    this.show(this.doc, this.pictures);
    this.viewer.focus({ preventScroll: true });
    this.viewer.scrollIntoView({ block: "nearest" });
  }

  close() {
    this.chosen = null;
    this.viewer.remove();
    this.opener?.focus();
  }

  // The first attribute gets buttons, and the others a list each.
  choices(index, { name, title, labels }, place, person) {
    const choices = [...labels, ["excluded", place ? "can't tell" : "exclude it"], [null, "undo"]];
    const correct = (label) => this.correct(index, name, label, person);
    if (!place) return make("div", { className: "dp-row" }, ...choices.map(([label, words]) => button(words, () => correct(label))));
    const list = make("select", { "aria-label": `Correct: ${title}`, onchange: () => correct(choices[list.selectedIndex - 1][0]) });
    list.append(make("option", { disabled: true, selected: true }, `${title}…`), ...choices.map(([, words]) => make("option", {}, words)));
    return list;
  }

  corrections(index, { persons = [], is_scene }) {
    const whole = is_scene ? [{ ...this.correctable[0], labels: [] }] : this.correctable;
    const ofPersons = this.correctable.filter((attribute) => attribute.of_persons);
    const each = persons.map(({ text }, person) =>
      make("div", { role: "group", "aria-label": `Person ${person + 1}` }, make("p", {}, `Person ${person + 1}: ${text}`), ...ofPersons.map((attribute, place) => this.choices(index, attribute, place, person))));
    const title = make("p", { className: "dp-help" }, persons.length ? "The whole picture:" : "Correct it by eye:");
    return [...each, title, ...whole.map((attribute, place) => this.choices(index, attribute, place))];
  }

  // The picture, with a number over each of its people.
  enlarged(key, { text = "", persons = [] } = {}) {
    const numbers = persons.map(({ at }, person) => at && make("span", { style: `left:${at[0]}%;top:${at[1]}%` }, String(person + 1)));
    return make("figure", {}, make("img", { src: this.pictures[key], alt: text }), ...numbers);
  }

  fillViewer() {
    const { block, key } = this.chosen;
    const caption = this.doc.captions[key];
    const tagged = Object.keys(this.doc.captions).filter((id) => this.doc.captions[id].tags?.includes(key));
    const state = JSON.stringify([key, caption, tagged, Boolean(this.pictures[key]), this.correctable?.map(({ name }) => name)]);
    if (state === this.viewer.state) return;
    this.viewer.state = state;
    const hadFocus = this.viewer.contains(document.activeElement);
    const side = make("div", {}, make("p", {}, caption?.text ?? `Pictures in ${key}: ${tagged.length}`));
    const missing = "The pictures are not stored with this result, only their scores.";
    if (!caption) {
      this.gallery(side.appendChild(make("div")), tagged, block);
      if (tagged.length && !this.pictures[tagged[0]]) side.append(make("p", { className: "dp-help" }, missing));
    } else if (!this.pictures[key]) {
      side.append(make("p", { className: "dp-help" }, missing));
    } else if (this.correctable && caption.review) {
      side.append(...this.corrections(Number(key), caption));
    }
    side.append(button("Close", () => this.close()));
    const picture = this.pictures[key] && this.enlarged(key, caption);
    this.viewer.replaceChildren(...[picture, side].filter(Boolean));
    if (hadFocus) this.viewer.focus({ preventScroll: true });
  }
}
