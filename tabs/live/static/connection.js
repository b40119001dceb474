// The page's line to its visit on the server. One loop asks for news of every panel.

import { recall, remember } from "./memory.js";

function visitKey() {
  // A duplicated tab inherits the key while its owner still uses it. It takes its own, and a copy of the history.
  if (!recall("visit") || (recall("inUse") && !document.wasDiscarded)) {
    remember("visit", [...crypto.getRandomValues(new Uint8Array(16))].map((n) => n.toString(16).padStart(2, "0")).join(""));
    remember("panels", Object.fromEntries(Object.entries(recall("panels", {})).map(([name, panel]) => [name, { ...panel, running: false }])));
  }
  remember("inUse", true);
  return recall("visit");
}

export const visit = visitKey();
export const address = (name, query) => new URL(query ? `${name}?${new URLSearchParams({ visit, ...query })}` : name, import.meta.url);
export const uploads = new Set();
// Drop zones that are finding out what a restarted server still has.
export const checks = new Set();
// Fires "rejoined" once the server has been given back a visit that it had forgotten.
export const events = new EventTarget();
const panels = new Map();
let nudge = () => {};
let nudged = false;
let joining = null;

export async function send(url, body, signal) {
  const response = await fetch(url, { method: "POST", body, signal }).catch(() => {
    throw new Error("The server cannot be reached; check your connection and try again.");
  });
  if (response.ok) return response;
  const { problem } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(problem ?? "The server did not answer; try again in a moment."), { status: response.status });
}

const post = (name, body, signal) => send(address(name), JSON.stringify({ visit, known: recall("known"), ...body }), signal);

async function rejoin() {
  const { known } = await (await post("join")).json();
  if (known === recall("known")) return;
  for (const [panel, { ids, shown, running }] of Object.entries(recall("panels", {}))) {
    const copies = ids.map((id) => recall(`${panel}.${id}`)?.copy).filter(Boolean);
    // A copy that the server cannot take must not keep the visitor from the page.
    if (copies.length || running) await post("restore", { panel, copies, shown, running }).catch((error) => (error.status === 400 ? null : Promise.reject(error)));
  }
  remember("known", known);
  events.dispatchEvent(new Event("rejoined"));
}

const join = () => (joining ??= rejoin().finally(() => (joining = null)));

export async function ask(name, body, signal) {
  // A new visit has nothing to be restored, so its first request need not wait.
  if (!recall("known")) join().catch(console.warn);
  try {
    return await post(name, body, signal);
  } catch (error) {
    if (error.status !== 409) throw error;
    await join();
    return post(name, body, signal);
  }
}

// A run must not start on half of a drop, nor on a visit that has yet to be restored.
export async function ready() {
  await Promise.all(uploads);
  await join().catch(() => wake());
  await Promise.all(checks);
  return visit;
}

// A reload finds the visit as it was left, and does not open its link again.
// A frame is not told that its outer page was reloaded, so there the same link twice is taken for that.
export function linkToOpen() {
  const mayBeReload = window !== parent || performance.getEntriesByType("navigation")[0]?.type === "reload";
  const isReload = mayBeReload && recall("link") === location.hash;
  remember("link", location.hash);
  return isReload ? "" : location.hash;
}

// The first panel is watched before it is on the page, so that its result has come by then.
export function watch(name, onNews = () => {}, onTrouble = () => {}) {
  if (!panels.has(name)) panels.set(name, { version: 0, epoch: -1, pictures: {}, state: null });
  const panel = Object.assign(panels.get(name), { onNews, onTrouble });
  if (panel.state) onNews(panel.state, panel.pictures, false);
  else wake();
}

export function wake(name) {
  if (panels.has(name)) panels.get(name).asked = true;
  nudged = true;
  nudge();
}

function apply(state, [action, path, value]) {
  const parent = path.slice(0, -1).reduce((node, key) => node[key], state);
  const key = path.at(-1);
  if (action === "delete") delete parent[key];
  else parent[key] = action === "append" ? parent[key].concat(value) : value;
}

const isMoving = ({ state }) => state?.busy || state?.unsettled;

async function loop() {
  await new Promise((resolve) => (nudge = resolve));
  for (;;) {
    const held = [...panels];
    const wait = !nudged && held.some(([, panel]) => isMoving(panel));
    const asked = held.filter(([, panel]) => panel.asked).map(([name, panel]) => ((panel.asked = false), name));
    const have = Object.fromEntries(held.map(([name, { version, epoch, pictures }]) => [name, { version, epoch, pictures: Object.keys(pictures).length }]));
    let pause = 20000;
    nudged = false;
    try {
      const news = await (await ask("sync", { have, wait })).json();
      for (const [name, panel] of held) {
        const found = news[name];
        panel.onTrouble(null);
        // The same mistake made twice is no news, but must be shown again.
        if (!found && panel.state && asked.includes(name)) panel.onNews(panel.state, panel.pictures, true);
        if (!found) continue;
        if (found.state) panel.state = found.state;
        else found.edits.forEach((edit) => apply(panel.state, edit));
        panel.pictures = { ...(found.epoch === panel.epoch ? panel.pictures : {}), ...found.pictures };
        Object.assign(panel, { version: found.version, epoch: found.epoch });
        panel.onNews(panel.state, panel.pictures, asked.includes(name));
      }
      if (held.some(([, panel]) => isMoving(panel))) pause = 0;
    } catch (error) {
      console.warn(error);
      for (const [, panel] of held) panel.onTrouble(error);
      pause = 2000;
    }
    if (pause && !nudged) await new Promise((resolve) => setTimeout((nudge = resolve), pause));
  }
}

loop();
addEventListener("pagehide", (event) => {
  remember("inUse", false);
  if (!event.persisted) navigator.sendBeacon(address("goodbye"), JSON.stringify({ visit }));
});
addEventListener("pageshow", () => remember("inUse", true));
addEventListener("hashchange", () => {
  remember("link", null);
  if (location.hash.startsWith("#r")) location.reload();
});
addEventListener("online", () => wake());
document.addEventListener("visibilitychange", () => document.hidden || wake());
