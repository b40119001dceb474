// A result on the page, with its progress, its Stop button and the ways to share it.

import { ask, wake, watch } from "./connection.js";
import { InOrder } from "./dropdowns.js";
import { Downloads } from "./downloads.js";
import { History } from "./history.js";
import { Asker, Sampler } from "./judging.js";
import { recall, remember } from "./memory.js";
import opening from "./opening.js";
import { plotly } from "./plots.js";
import { realFaces } from "./real_faces.js";
import { button, make, ResultView } from "./result.js";
import { followScreen, growth, isOnScreen, reveal } from "./viewport.js";

const ASK_MORE = "Ask more";
// Room for a verdict and a row of pictures.
const FIRST_GLANCE = 330;
// These are asked for far below the verdict, which is then brought back into view.
const CHANGE_THE_VERDICT = ["keep", "occupation", "sample"];

// Gradio's events carry nothing of ours, so their scripts read here which button it was.
export const pressed = { offer: "", drawer: "" };
const rests = new Map();

// What comes after a panel's row of tools. The Audit tab has its drawers in between.
export function restOf(name) {
  if (!rests.has(name)) rests.set(name, make("div", { className: "dp-panel dp-rest" }));
  return rests.get(name);
}

export function mount(element, name, trigger, drawers) {
  const progress = make("progress", { "aria-label": "Progress" });
  const status = make("span");
  const running = make("div", { className: "dp-row dp-running", hidden: true }, button("Stop", stop), progress, status);
  const problem = make("p", { className: "dp-problem", role: "alert", hidden: true });
  const offer = button("", () => trigger("apply"), { hidden: true, className: "dp-offer" });
  const announcer = make("p", { className: "dp-unseen", role: "status" });
  const root = make("div", { className: "dp-result" });
  const lower = make("div", { className: "dp-result" });
  const [asker, sampler] = [new Asker(send), new Sampler(send, name)];
  const askMore = make("div", { className: "dp-wide dp-fields" });
  const correct = (index, attribute, label, person) => act("correct", { attribute, label, person }, { index });
  const aside = name === "audit" ? realFaces() : null;
  const view = new ResultView(root, { plotly, reveal, correct, aside, rest: lower, extras: { [ASK_MORE]: askMore }, stepFor: (block) => sampler.stepFor(block) });
  const message = make("p", { className: "dp-help", role: "status" });
  const link = make("input", { readOnly: true, hidden: true, className: "dp-link", "aria-label": "Link to this result", onfocus: () => link.select() });
  const keep = make("input", { type: "checkbox", onchange: () => act("keep", keep.checked) });
  const job = make("select", { onchange: () => act("occupation", job.value) }, make("option", { value: "" }, "no occupation"));
  const keepLabel = make("label", {}, keep, " Keep unclear pictures");
  const jobLabel = make("label", {}, "Compare with ", job);
  const again = button("Run it again", () => trigger("submit"));
  const fetchFile = async (form, figure) => (await ask("download", { panel: name, id: said.id, form, figure })).blob();
  const downloads = new Downloads(fetchFile, attempt);
  const openers = Object.entries(drawers).map(([key, title]) => button(title, () => toggle(key), { key, "aria-expanded": false, className: "dp-button dp-opener" }));
  const offers = make("div", { className: "dp-row" });
  askMore.append(asker.node, sampler.lessons, make("div", { className: "dp-row" }, jobLabel, keepLabel));
  view.tools.append(make("div", { className: "dp-row" }, ...openers, sampler.button, button("Copy link", copyLink), downloads.node, again, offers), link, message);
  view.tools.hidden = true;
  const earlier = new History(name, act);
  const notice = make("p", { className: "dp-notice", hidden: true });
  const panel = make("div", { className: "dp-panel" }, running, problem, offer, announcer, earlier.beside, notice, root, sampler.dialog);
  restOf(name).replaceChildren(lower, make("div", { className: "dp-result" }, earlier.node));
  // What the server last said, what is wrong with the line to it, and which result was last drawn.
  let said = null;
  let trouble = "";
  let drawn = {};
  element.append(panel, ...(openers.length ? [] : [restOf(name)]));
  growth.observe(element.closest("main"));
  const choices = new InOrder();
  let jobs;

  async function showOccupation(value) {
    await (jobs ??= import("./occupations.js").then((found) => job.append(...found.default.map((value) => make("option", { value }, value)))));
    if (!choices.waiting || document.activeElement !== job) job.value = value;
  }

  function toggle(key) {
    pressed.drawer = pressed.drawer === key ? "" : key;
    for (const opener of openers) opener.setAttribute("aria-expanded", opener.key === pressed.drawer);
    trigger("collapse");
    if (pressed.drawer) reveal(view.tools, FIRST_GLANCE);
  }

  async function attempt(work) {
    message.textContent = "";
    try {
      return await work();
    } catch (error) {
      say(error.message);
    }
  }

  function say(text) {
    message.textContent = text;
    reveal(message);
  }

  async function send(action, value, more) {
    const body = { panel: name, id: said.id, action, value, ...more };
    // A question waits for the models, and must hold up nothing else.
    const answer = await (await (action === "ask" ? ask("act", body) : choices.send(() => ask("act", body)))).json();
    wake(CHANGE_THE_VERDICT.includes(action) ? name : null);
    return answer;
  }

  function act(action, value, more) {
    return attempt(() => send(action, value, more));
  }

  function complain(text) {
    trouble = text;
    const shown = trouble || (said?.problem ?? "");
    // A lost connection must not pull the visitor away from what they are reading.
    problem.classList.toggle("dp-unasked", Boolean(trouble));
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
    if (!answer) return message.textContent && message.append(" ", button("Download JSON", () => downloads.save("json")));
    Object.assign(link, { value: answer.link, hidden: false });
    try {
      await navigator.clipboard.writeText(answer.link);
      say("Copied. The link holds the scores, labels and what you typed. It holds no uploaded picture, sentence or file name.");
    } catch {
      // An embedding page may forbid the clipboard.
      link.focus();
      say("Copy the link above.");
    }
  }

  async function bringIntoView(state, before, asked) {
    const isAnother = before.version && state.id !== before.id;
    // A reload finds the last one that was opened, and stays where it is.
    const wasOpened = state.id !== before.id && state.opened && state.opened !== recall(`opened.${name}`);
    remember(`opened.${name}`, state.opened);
    // A drawer's result changes with the one above it, which is the one to show.
    const wasChosen = isAnother && !before.busy && !element.closest(".dp-drawer");
    // A run's first pictures make room to scroll to, but a visitor who has looked away is left in peace.
    if (asked || wasOpened || wasChosen || (isAnother && before.busy && (await isOnScreen(panel)))) reveal(panel, FIRST_GLANCE);
  }

  watch(name, (state, pictures, asked) => {
    const { doc, tools } = state;
    panel.dataset.state = state.busy ? "busy" : "idle";
    if (state.busy && running.hidden) followScreen(running);
    if (state.busy) plotly.load();
    running.hidden = !state.busy;
    status.textContent = state.status;
    if (state.progress === null) progress.removeAttribute("value");
    else progress.value = state.progress;
    said = state;
    complain(trouble);
    Object.assign(notice, { textContent: state.notice, hidden: !state.notice });
    Object.assign(offer, { textContent: state.offer ?? "", hidden: !state.offer });
    panel.classList.toggle("dp-example", state.example);
    const opensOnCartoons = Boolean(aside && state.example && doc.caveat);
    if (aside) aside.hidden = !opensOnCartoons;
    for (const part of [root, lower]) {
      part.hidden = !doc;
      part.classList.toggle("dp-stale", state.stale);
    }
    view.tools.hidden = !tools;
    const controls = tools?.controls ?? {};
    view.correctable = controls.attributes;
    const hasNewQuestion = asker.show(state.id, controls.questions);
    sampler.show(state.id, controls.attributes, controls.disputed, pictures);
    askMore.hidden = !controls.questions && !("keep" in controls) && !("occupation" in controls);
    const steps = [
      ...state.offers.map((label) => button(label, () => ((pressed.offer = label), trigger("expand")))),
      ...(controls.offers ?? []).map((job) => button(`Compare with “${job}”`, () => act("occupation", job))),
    ];
    if (steps.map((step) => step.textContent).join("") !== offers.textContent) offers.replaceChildren(...steps);
    const entry = state.history.find(({ id }) => id === state.id);
    const version = `${state.id} ${entry?.revision}`;
    if (state.id !== drawn.id) view.chosen = null;
    if (version !== drawn.version) {
      link.hidden = true;
      message.textContent = "";
    }
    if (doc) view.show(opensOnCartoons ? { ...doc, caveat: opening.caveat } : doc, pictures);
    if (hasNewQuestion) [...lower.querySelectorAll(".dp-step")].at(-1)?.focus();
    if (tools) {
      again.hidden = !tools.again;
      downloads.show(doc, tools.files, entry.file);
      keepLabel.hidden = !("keep" in tools.controls);
      keep.checked = tools.controls.keep;
      jobLabel.hidden = !("occupation" in tools.controls);
      if (!jobLabel.hidden) showOccupation(tools.controls.occupation ?? "");
      announcer.textContent = state.example ? "" : root.querySelector(".dp-verdict").textContent;
    }
    if (earlier.show(state)) trigger("input");
    bringIntoView(state, drawn, asked);
    // After a reload the form is empty. A run that ends leaves it alone, since the visitor may have typed on.
    if (!drawn.version || (state.opened && state.opened !== drawn.opened)) trigger("select");
    drawn = { id: state.id, version, opened: state.opened, busy: state.busy };
    // Once a new run starts, a reload should find it and not the link that was opened before.
    if (state.busy && location.hash) history.replaceState(null, "", location.pathname + location.search);
  }, (error) => complain(error ? trouble || error.message : ""));
}
