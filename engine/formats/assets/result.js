// Draws a result's document, on the page and in the offline report alike.
// Only HTML that the server has escaped goes to innerHTML; all else is set as text.

// Within the margins of both A4 and Letter.
const PRINTED_WIDTH = 660;
const DARK_INK = "#1f2328";
const NOT_STORED = "The pictures are not stored with this result, only their scores.";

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

// An `onkeydown` that returns false cancels its key, which would trap Tab. A listener cannot do that by accident.
export function onEscape(node, close) {
  node.addEventListener("keydown", ({ key }) => key === "Escape" && close());
}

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

const hasPictures = (block) => block.pictures.length > 0 || block.faces.length > 0;

// A point leads to a picture's id, to one tag, or to a list of tags that were escaped.
export const unescaped = (key) => (Array.isArray(key) ? key.map((tag) => tag.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&")) : key);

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
  // `stepFor` gives the page's own button for a block, if it has one. `aside` stands beside the first pictures.
  // `plotly` stands in for Plotly until that has loaded. A report has it from the start.
  constructor(root, { correct = null, extras = {}, stepFor = () => null, plotly = null, reveal = (node) => node.scrollIntoView({ block: "nearest" }), rest = null, aside = null, saves = false } = {}) {
    Object.assign(this, { root, correct, extras, stepFor, plotly, reveal, aside, saves, blocks: new Map(), sections: new Map(), chosen: null });
    this.head = make("div", { className: "dp-head" });
    this.caveat = make("p", { className: "dp-caveat" });
    this.warnings = make("div", { className: "dp-warnings dp-wide" });
    this.notes = make("div", { className: "dp-notes dp-wide" });
    this.tools = make("div", { className: "dp-tools" });
    this.answer = make("div", { className: "dp-grid" });
    this.rest = rest ?? make("div");
    this.viewer = make("div", { className: "dp-viewer dp-wide", tabIndex: -1, role: "group", "aria-label": "Chosen pictures" });
    onEscape(this.viewer, () => this.close());
    root.replaceChildren(this.head, this.caveat, this.answer, this.tools, ...(rest ? [] : [this.rest]));
    // A plot in a hidden tab or a closed section has no width, so each is drawn when it gets one.
    this.sizes = new ResizeObserver((changes) => changes.forEach((change) => this.draw(change.target)));
    const redraw = () => this.blocks.forEach((block) => this.draw(block.plot));
    plotly?.addEventListener("load", redraw);
    new MutationObserver(redraw).observe(document.body, { attributeFilter: ["class"] });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
    addEventListener("beforeprint", () => this.readyToPrint());
    addEventListener("afterprint", () => ((this.isPrinting = false), redraw()));
  }

  show(doc, pictures) {
    Object.assign(this, { doc, pictures });
    for (const part of ["head", "warnings", "notes"]) setHtml(this[part], doc[part] ?? "");
    this.caveat.textContent = doc.caveat ?? "";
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
    const afterPictures = answer.findIndex((node) => node !== this.viewer && !hasPictures(doc.blocks[node.dataset.block]));
    answer.splice(afterPictures < 0 ? answer.length : afterPictures, 0, this.warnings);
    if (this.aside) answer.splice(1, 0, this.aside);
    arrange(this.answer, answer);
    const last = [...(doc.notes ? [this.notes] : []), ...(groups.get(doc.notes_section) ?? [])];
    if (groups.delete(doc.notes_section) || doc.notes) groups.set(doc.notes_section, last);
    for (const [title, nodes] of groups) arrange(this.section(title).lastElementChild, nodes);
    arrange(this.rest, [...groups.keys()].map((title) => this.section(title)));
    if (this.chosen) this.fillViewer();
  }

  // A browser prints as soon as this returns, so the plots are drawn at once, at the width of the paper.
  readyToPrint() {
    if (!this.doc || !this.root.checkVisibility() || !window.Plotly) return;
    this.isPrinting = true;
    for (const section of this.sections.values()) section.open = true;
    for (const notes of this.warnings.querySelectorAll("details")) notes.open = true;
    this.show(this.doc, this.pictures);
    for (const { plot } of this.blocks.values()) if (plot.figure) this.drawAt(plot, PRINTED_WIDTH, DARK_INK);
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
      const parts = { heading: make("div"), step: make("div"), faces: make("div", { className: "dp-faces" }), panels: make("div"), plot, saves: make("div", { className: "dp-saves" }, save("svg"), save("png")), gallery: make("div"), key: make("p", { className: "dp-help dp-marks" }), table: make("div") };
      const node = make("div", {}, ...Object.values(parts));
      node.onclick = node.onkeydown = (event) => this.followShare(id, event);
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
    this.offerShares(block);
    this.faces(block.faces, data.faces, id);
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
    block.key.replaceChildren(`${data.before_key} `, ...data.key.map(([mark, words]) => make("span", { className: `dp-${mark}` }, words)));
    const bare = data.pictures.length && !block.gallery.children.length && !data.heading.includes("dp-help");
    block.node.hidden = Boolean(bare);
    return block.node;
  }

  // A share is a button only where there are pictures for it to lead to.
  offerShares({ table, node }) {
    const areKept = Object.keys(this.doc.captions).some((id) => this.pictures[id]);
    node.classList.toggle("dp-leads", areKept);
    if (!areKept) return;
    for (const share of table.querySelectorAll("[data-tags]:not([role])")) Object.assign(share, { role: "button", tabIndex: 0, title: "Show these pictures" });
  }

  followShare(block, event) {
    const share = event.target.closest(".dp-leads [data-tags]");
    if (!share || (event.type === "keydown" && !["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    this.choose(block, JSON.parse(share.dataset.tags));
  }

  faces(node, faces, block) {
    const state = JSON.stringify(faces.map((face) => [face, this.doc.averages[face.id], face.typical.map((id) => Boolean(this.pictures[id]))]));
    if (state === node.state) return;
    node.state = state;
    node.replaceChildren(...faces.map(({ id, title, text, typical }) => {
      const caption = make("figcaption", {}, make("strong", {}, title), make("span", { className: "dp-help" }, text));
      const card = make("figure", {}, caption, make("img", { src: this.doc.averages[id], alt: `${text}: ${title}` }));
      if (typical.some((id) => this.pictures[id])) this.gallery(card.appendChild(make("div")), typical, block);
      return card;
    }));
  }

  // Pictures of one mark stand together, so that their share can be seen.
  byMark({ pictures, key }) {
    const place = (id) => key.findIndex(([mark]) => mark === this.doc.captions[id]?.mark);
    return [...pictures].sort((one, other) => place(one) - place(other));
  }

  async draw(plot) {
    if (!window.Plotly) return plot.figure && this.plotly.standIn(plot, (key) => this.choose(plot.dataset.plot, key));
    // Each plot is a task of its own, so that the page answers between them.
    await new Promise((resolve) => setTimeout(resolve));
    if (plot.figure && plot.clientWidth && !this.isPrinting) this.drawAt(plot, plot.clientWidth, getComputedStyle(this.root).color);
  }

  async drawAt(plot, width, ink) {
    const key = JSON.stringify([plot.figure, width, ink]);
    if (key === plot.drawn) return;
    if (!plot.drawn) plot.replaceChildren();
    plot.drawn = key;
    const { data, layout } = themed(plot.figure, ink);
    await Plotly.react(plot, data, { ...layout, width }, { displayModeBar: false });
    plot.removeAllListeners?.("plotly_click");
    plot.on?.("plotly_click", ({ points }) => points[0].customdata && this.choose(plot.dataset.plot, unescaped(points[0].customdata)));
  }

  save(id, format) {
    const figure = themed(this.doc.blocks[id].figure, DARK_INK);
    figure.layout.paper_bgcolor = "#fff";
    const size = { width: 720, height: Math.max(400, figure.layout.height), scale: format === "png" ? 3 : 1 };
    Plotly.downloadImage(figure, { format, filename: `depicted-${id}`, ...size });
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
      const next = { ArrowRight: event.target.nextElementSibling, ArrowLeft: event.target.previousElementSibling, Home: node.firstChild, End: node.lastChild }[event.key];
      if (!next) return;
      event.preventDefault();
      next.focus();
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
    // Its height is known once its picture is.
    Promise.allSettled([...this.viewer.querySelectorAll("figure > img")].map((picture) => picture.decode())).then(() => this.reveal(this.viewer));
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

  // The pictures of the people who have all these tags, each over its caption.
  contactSheet(tags, tagged, block) {
    const kept = tagged.filter((id) => this.pictures[id]);
    const sheet = make("div");
    this.gallery(sheet, kept, block);
    sheet.classList.add("dp-sheet");
    for (const thumb of sheet.children) thumb.append(make("span", { "aria-hidden": true }, thumb.title));
    const isWhole = this.doc.keeps_all && kept.length === tagged.length;
    const title = make("p", {}, make("strong", {}, `${kept.length} ${kept.length === 1 ? "picture" : "pictures"}`), ` ${tags.join(", ")}`);
    const partial = make("p", { className: "dp-help" }, "A large run keeps only some of its pictures, so the share is of more than these.");
    return tagged.length && !kept.length ? [make("p", {}, NOT_STORED)] : [title, !isWhole && partial, sheet];
  }

  fillViewer() {
    const { block, key } = this.chosen;
    const caption = typeof key === "string" && this.doc.captions[key];
    const tags = [key].flat();
    const hasThem = (id) => this.doc.captions[id].tags?.some((person) => tags.every((tag) => person.includes(tag)));
    const tagged = caption ? [] : Object.keys(this.doc.captions).filter(hasThem);
    const state = JSON.stringify([key, caption, tagged, Boolean(this.pictures[key]), this.correctable?.map(({ name }) => name)]);
    if (state === this.viewer.state) return;
    this.viewer.state = state;
    const hadFocus = this.viewer.contains(document.activeElement);
    const side = make("div", {}, ...(caption ? [make("p", {}, caption.text)] : this.contactSheet(tags, tagged, block)));
    if (caption && !this.pictures[key]) side.append(make("p", { className: "dp-help" }, NOT_STORED));
    else if (caption?.review && this.correctable) side.append(...this.corrections(Number(key), caption));
    side.append(button("Close", () => this.close()));
    const picture = caption && this.pictures[key] && this.enlarged(key, caption);
    this.viewer.replaceChildren(...[picture, side].filter(Boolean));
    if (hadFocus) this.viewer.focus({ preventScroll: true });
  }
}
