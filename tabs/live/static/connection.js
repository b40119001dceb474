// The page's line to its visit on the server. One loop asks for news of every panel.

function visitKey() {
  const fresh = [...crypto.getRandomValues(new Uint8Array(16))].map((n) => n.toString(16).padStart(2, "0")).join("");
  try {
    // Kept for the life of the tab, so that a reload finds its run again.
    return (sessionStorage.depictedVisit ??= fresh);
  } catch {
    return fresh;
  }
}

export const visit = visitKey();
export const address = (name, query) => new URL(query ? `${name}?${new URLSearchParams({ visit, ...query })}` : name, import.meta.url);
export const uploads = new Set();
const panels = new Map();
let nudge = () => {};
let nudged = false;

export async function send(url, body) {
  const response = await fetch(url, { method: "POST", body }).catch(() => {
    throw new Error("The server cannot be reached; check your connection and try again.");
  });
  if (response.ok) return response;
  const { problem } = await response.json().catch(() => ({}));
  throw new Error(problem ?? "The server did not answer; try again in a moment.");
}

export const ask = (name, body) => send(address(name), JSON.stringify({ visit, ...body }));

// A run must not start on half of a drop.
export async function ready() {
  await Promise.all(uploads);
  return visit;
}

export function watch(name, onNews) {
  panels.set(name, { version: 0, epoch: -1, pictures: {}, state: null, onNews });
  wake();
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

async function loop() {
  for (;;) {
    const held = [...panels];
    const wait = !nudged && held.some(([, panel]) => panel.state?.busy);
    const asked = held.filter(([, panel]) => panel.asked).map(([name, panel]) => ((panel.asked = false), name));
    const have = Object.fromEntries(held.map(([name, { version, epoch, pictures }]) => [name, { version, epoch, pictures: Object.keys(pictures).length }]));
    let pause = 20000;
    nudged = false;
    try {
      const news = await (await ask("sync", { have, wait })).json();
      for (const [name, panel] of held) {
        const found = news[name];
        if (!found) continue;
        if (found.state) panel.state = found.state;
        else found.edits.forEach((edit) => apply(panel.state, edit));
        panel.pictures = { ...(found.epoch === panel.epoch ? panel.pictures : {}), ...found.pictures };
        Object.assign(panel, { version: found.version, epoch: found.epoch });
        panel.onNews(panel.state, panel.pictures, asked.includes(name));
      }
      if (held.some(([, panel]) => panel.state?.busy)) pause = 0;
    } catch (error) {
      console.warn(error);
      pause = 2000;
    }
    if (pause && !nudged) await new Promise((resolve) => setTimeout((nudge = resolve), pause));
  }
}

loop();
addEventListener("pagehide", (event) => event.persisted || navigator.sendBeacon(address("goodbye"), JSON.stringify({ visit })));
addEventListener("hashchange", () => location.hash.startsWith("#r") && location.reload());
addEventListener("online", () => wake());
document.addEventListener("visibilitychange", () => document.hidden || wake());
