// A result on the page, with its progress, its Stop button and the ways to share it.

import { address, ask, wake, watch } from "./connection.js";
import "./dropdowns.js";
import { History } from "./history.js";
import { Asker, Sampler } from "./judging.js";
import { button, make, ResultView } from "./result.js";

const ENDINGS = { markdown: "md", latex: "tex", prompts: "prompts.csv" };

export const plotly = new Promise((onload) => document.head.append(make("script", { src: address("plotly.min.js"), onload })));

export function mount(element, name, trigger) {
  const progress = make("progress", { "aria-label": "Progress" });
  const status = make("span");
  const running = make("div", { className: "dp-row dp-running", hidden: true }, button("Stop", stop), progress, status);
  const problem = make("p", { className: "dp-problem", role: "alert", hidden: true });
  const offer = button("", () => trigger("apply"), { hidden: true, className: "dp-offer" });
  const example = make("p", { className: "dp-help", hidden: true }, "A saved example");
  const announcer = make("p", { className: "dp-unseen", role: "status" });
  const root = make("div", { className: "dp-result" });
  const [asker, sampler] = [new Asker(send), new Sampler(send)];
  const offers = make("span", { className: "dp-row" });
  const drawMore = button("Draw more", () => trigger("expand"), { hidden: true });
  const eachPerson = button("Read each person", () => trigger("retry"), { hidden: true });
  const next = make("div", { className: "dp-row dp-next" }, offers, drawMore, eachPerson);
  const correct = (index, attribute, label, person) => act("correct", { attribute, label, person }, { index });
  const view = new ResultView(root, { plotly, correct, extras: { who: asker.node } });
  view.warnings.after(next);
  const message = make("p", { className: "dp-help", role: "status" });
  const link = make("input", { readOnly: true, hidden: true, className: "dp-link", "aria-label": "Link to this result", onfocus: () => link.select() });
  const keep = make("input", { type: "checkbox", onchange: () => act("keep", keep.checked) });
  const job = make("select", { onchange: () => act("occupation", job.value) }, make("option", { value: "" }, "no occupation"));
  const keepLabel = make("label", {}, keep, " Keep unclear pictures");
  const jobLabel = make("label", {}, "Compare with ", job);
  const again = button("Run it again", () => trigger("submit"));
  const extra = button("Whole vocabulary (CSV)", () => download("vocabulary.csv"));
  const prompts = button("Prompts (CSV)", () => download("prompts"), { "aria-label": "Download a row a prompt" });
  const saves = Object.entries({ html: "Report", json: "JSON", csv: "CSV", markdown: "Markdown", latex: "LaTeX" }).map(([form, title]) => button(title, () => download(form), { "aria-label": `Download ${title}` }));
  view.tools.append(sampler.buttons, make("div", { className: "dp-row" }, button("Copy link", copyLink), again, ...saves, prompts, extra, jobLabel, keepLabel), link, message);
  const earlier = new History(name, act, plotly);
  const notice = make("p", { className: "dp-notice", hidden: true });
  const panel = make("div", { className: "dp-panel" }, running, problem, offer, announcer, earlier.node, notice, example, root, sampler.dialog);
  // What the server last said, what is wrong with the line to it, and which result was last drawn.
  let said = null;
  let trouble = "";
  let drawn = {};
  element.append(panel);
  const jobs = import("./occupations.js").then((found) => job.append(...found.default.map((value) => make("option", { value }, value))));

  async function attempt(work) {
    message.textContent = "";
    try {
      return await work();
    } catch (error) {
      message.textContent = error.message;
    }
  }

  async function send(action, value, more) {
    const answer = await (await ask("act", { panel: name, id: said.id, action, value, ...more })).json();
    wake();
    return answer;
  }

  function act(action, value, more) {
    return attempt(() => send(action, value, more));
  }

  function complain(text) {
    trouble = text;
    const shown = trouble || (said?.problem ?? "");
    if (shown !== problem.textContent) Object.assign(problem, { textContent: shown, hidden: !shown });
  }

  async function stop() {
    try {
      await ask("act", { panel: name, action: "stop" }, AbortSignal.timeout(8000));
      wake();
    } catch (error) {
      complain(`The run was not stopped. ${error.message}`);
    }
  }

  async function copyLink() {
    const asked = drawn.version;
    const answer = await act("link", location.origin + location.pathname);
    if (asked !== drawn.version) return;
    if (!answer) return message.textContent && message.append(" ", button("Download JSON", () => download("json")));
    Object.assign(link, { value: answer.link, hidden: false });
    try {
      await navigator.clipboard.writeText(answer.link);
      message.textContent = "Copied. The link holds the scores, labels and what you typed. It holds no uploaded picture, sentence or file name.";
    } catch {
      // An embedding page may forbid the clipboard.
      link.focus();
      message.textContent = "Copy the link above.";
    }
  }

  function download(form) {
    return attempt(async () => {
      const href = URL.createObjectURL(await (await ask("download", { panel: name, id: said.id, form })).blob());
      make("a", { href, download: form.includes(".") ? form : `depicted-${name}.${ENDINGS[form] ?? form}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60000);
    });
  }

  watch(name, (state, pictures, asked) => {
    const { doc, tools } = state;
    panel.dataset.state = state.busy ? "busy" : "idle";
    running.hidden = !state.busy;
    status.textContent = state.status;
    if (state.progress === null) progress.removeAttribute("value");
    else progress.value = state.progress;
    said = state;
    complain(trouble);
    Object.assign(notice, { textContent: state.notice, hidden: !state.notice });
    Object.assign(offer, { textContent: state.offer ?? "", hidden: !state.offer });
    example.hidden = !state.example;
    root.hidden = !doc;
    root.classList.toggle("dp-stale", state.stale);
    view.tools.hidden = !tools;
    const controls = tools?.controls ?? {};
    view.correctable = controls.attributes;
    asker.show(state.id, controls.questions);
    sampler.show(state.id, controls.attributes, controls.disputed, pictures);
    offers.replaceChildren(...(controls.offers ?? []).map((job) => button(`Compare with “${job}”`, () => act("occupation", job))));
    drawMore.hidden = !controls.more || name !== "audit";
    eachPerson.hidden = !controls.each_person || !["audit", "spectrum"].includes(name);
    const version = `${state.id} ${state.history.find((entry) => entry.id === state.id)?.revision}`;
    if (state.id !== drawn.id) view.chosen = null;
    if (version !== drawn.version) {
      link.hidden = true;
      message.textContent = "";
    }
    if (doc) view.show(doc, pictures);
    if (tools) {
      again.hidden = !tools.again;
      prompts.hidden = !doc.has_prompts;
      extra.hidden = !tools.files.length;
      keepLabel.hidden = !("keep" in tools.controls);
      keep.checked = tools.controls.keep;
      jobLabel.hidden = !("occupation" in tools.controls);
      jobs.then(() => (job.value = tools.controls.occupation ?? ""));
      announcer.textContent = state.example ? "" : root.querySelector(".dp-verdict").textContent;
    }
    if (earlier.show(state)) trigger("input");
    // After a reload the form is empty. A run that ends leaves it alone, since the visitor may have typed on.
    if (drawn.version ? state.opened && state.opened !== drawn.opened : state.busy || state.opened || (state.id && !state.example)) trigger("select");
    drawn = { id: state.id, version, opened: state.opened };
    // Once a new run starts, a reload should find it and not the link that was opened before.
    if (state.busy && location.hash) history.replaceState(null, "", location.pathname + location.search);
    if (asked && panel.getBoundingClientRect().top > innerHeight - 160) panel.scrollIntoView({ behavior: "smooth" });
  }, (error) => complain(error ? trouble || error.message : ""));
}
