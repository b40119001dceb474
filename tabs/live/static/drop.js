// A drop zone. Drops add up, and folders keep their names.

import { address, ask, checks, events, send, uploads } from "./connection.js";
import { recall, remember } from "./memory.js";
import { button, make } from "./result.js";

async function walk(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, fail) => entry.file(done, fail))]];
  const reader = entry.createReader();
  const found = [];
  // A folder is read in batches, until one is empty.
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    for (const child of batch) found.push(...(await walk(child)));
  }
  return found;
}

export function mount(element, zone, title, single, trigger) {
  const picker = (more) => make("input", { type: "file", hidden: true, multiple: !single, onchange: picked, ...more });
  const [files, folder] = [picker(), !single && picker({ webkitdirectory: true })];
  const count = make("span", { className: "dp-count", role: "status" });
  const clear = button(single ? "Remove" : "Remove all", () => refresh({ remove: null }), { hidden: true });
  const forget = button("Go on without it", () => refresh({ remove: null }), { hidden: true });
  const [thumbs, broken] = [make("div", { className: "dp-gallery" }), make("div", { className: "dp-help dp-broken" })];
  const problem = make("p", { className: "dp-problem", role: "alert", hidden: true });
  const choose = button(single ? "Choose a file" : "Choose files or a ZIP", () => files.click());
  const row = make("div", { className: "dp-row" }, choose, folder && button("Choose a folder", () => folder.click()), clear, forget, count);
  const box = make("div", { className: "dp-drop", role: "group", "aria-label": title }, make("p", {}, make("strong", {}, title), ": drop here. ", !single && make("span", { className: "dp-help" }, "Uploads are deleted when you leave.")), row, thumbs, broken, problem, files, folder);
  element.append(box);
  let held = [];
  let most;
  let listed = "";
  // One file that the server has lost. Until the visitor has chosen, no run goes on without it.
  let lost = false;
  let queue = refresh().then(() => single && held.length && trigger("select"));
  events.addEventListener("rejoined", () => {
    const check = (queue = queue.then(() => (uploads.size ? null : refresh())));
    checks.add(check);
    check.finally(() => checks.delete(check));
  });
  // The server has moved uploads between zones, so one that is now empty has lost nothing.
  events.addEventListener("exchanged", ({ detail }) => detail.includes(zone) && (queue = queue.then(() => refresh({}))));

  box.ondragover = (event) => event.preventDefault();
  box.ondrop = (event) => {
    event.preventDefault();
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    add(Promise.all(items.map(([entry, file]) => (entry ? walk(entry) : [[file.name, file]]))).then((lists) => lists.flat()));
  };

  function picked({ target }) {
    add([...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  }

  function complain(error) {
    Object.assign(problem, { textContent: error?.message ?? "", hidden: !error });
  }

  function add(coming) {
    const failures = [];
    const work = (queue = queue.then(async () => {
      if (!(await refresh())) return;
      complain();
      const before = held.length;
      const list = (await coming).sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true })).slice(0, single ? 1 : undefined);
      for (const [index, [name, file]] of list.entries()) {
        count.textContent = `Adding ${index + 1} of ${list.length}…`;
        try {
          const added = await upload(name, file);
          held = single ? added : held.concat(added);
        } catch (error) {
          failures.push(`${name} was not added. ${error instanceof DOMException ? "It could not be read from your disk." : error.message}`);
          // With no server, or at a limit, the rest would fail alike.
          if (failures.length === 3) break;
        }
      }
      if (failures.length) throw new Error(failures.length === 3 ? `${failures[0]} Adding stopped after three failures.` : failures.join(" "));
      if (!list.length || (!single && held.length === before)) throw new Error(single ? "That was not a file; drop one file." : "There was no picture in that; add image files, a folder or a ZIP of them.");
    }).catch(complain).finally(() => {
      uploads.delete(work);
      draw();
      if (single && problem.hidden) trigger("submit");
    }));
    uploads.add(work);
  }

  async function upload(name, file) {
    const zip = (await file.slice(0, 2).text()) === "PK";
    const fits = file.size <= most[single ? "file" : zip ? "zip" : "image"];
    return (await send(address("upload", { zone, name, zip, size: file.size }), fits ? file : "")).json();
  }

  async function refresh(change) {
    try {
      const had = Boolean(recall(`zone.${zone}`));
      ({ files: held, most } = await (await ask("zone", { zone, had_file: single && had, ...change })).json());
      lost = single && had && !change && !held.length;
      if (change) complain();
      else if (had && !held.length) complain(new Error("What you added here is no longer on the server; add it again."));
      draw();
      return true;
    } catch (error) {
      complain(error);
      return false;
    }
  }

  // Only its header is checked when a file comes in, so a cut-off picture shows itself here.
  async function markIfBroken(file, src) {
    if ((await fetch(src).catch(() => null))?.status !== 422) return;
    held = held.map((other) => (other.id === file.id ? { ...other, problem: "it is damaged" } : other));
    draw();
  }

  function draw() {
    const usable = held.filter((file) => !file.problem && !file.beside);
    const beside = held.filter((file) => file.beside && !file.problem);
    const remove = (file, child, more) => button(child, () => refresh({ remove: file.id }), { "aria-label": `Remove ${file.name}`, title: `Remove ${file.name}`, ...more });
    lost &&= !held.length;
    remember(`zone.${zone}`, held.length || Number(lost));
    forget.hidden = !lost;
    clear.hidden = !held.length;
    count.textContent = single ? (held[0]?.name ?? "") : held.length ? `${usable.length} image${usable.length === 1 ? "" : "s"}` : "";
    if (single) return;
    const before = new Map([...thumbs.children].map((thumb) => [thumb.fileId, thumb]));
    const thumb = (file) => remove(file, make("img", { loading: "lazy", alt: "", src: address("thumbnail", { zone, id: file.id }), onerror: ({ target }) => markIfBroken(file, target.src) }), { className: "dp-thumb", fileId: file.id });
    thumbs.replaceChildren(...usable.map((file) => before.get(file.id) ?? thumb(file)));
    broken.replaceChildren(...held.filter((file) => file.problem).map((file) => make("p", {}, `${file.name} cannot be used: ${file.problem}. `, remove(file, "×"))));
    broken.append(...beside.slice(0, 5).map((file) => make("p", {}, `With ${file.name} `, remove(file, "×"))), beside.length > 5 ? `and ${beside.length - 5} more text files.` : "");
    const tables = beside.map((file) => file.id).join();
    if (tables !== listed) trigger("input");
    listed = tables;
  }
}
