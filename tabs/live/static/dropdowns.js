// Faults of lists: one of the browser's own, and two of Gradio's dropdown.

// A closed list reports a choice at each key, so "manager" passes through "management consultant".
// Sent side by side, those could reach the server in any order.
export class InOrder {
  waiting = 0;
  last = Promise.resolve();

  send(request) {
    this.waiting++;
    const answer = this.last.then(request).finally(() => this.waiting--);
    this.last = answer.catch(() => {});
    return answer;
  }
}

// Gradio's answers a key a moment late, by opening. After Tab it has lost focus by then, and stays open.

addEventListener("keydown", (event) => {
  if (event.key !== "Tab" || !event.target.matches?.("input[role=combobox]")) return;
  event.stopPropagation();
  // A list that scrolls would be the next stop, as it fades.
  for (const list of document.querySelectorAll(".options, .option-list")) list.tabIndex = -1;
}, true);

// On Enter it takes the first choice that holds what was typed, so that "manager" becomes "IT manager".
let usedArrows = false;
addEventListener("keydown", (event) => {
  const box = event.target;
  if (!box.matches?.("input[role=combobox]")) return;
  const wasChosen = usedArrows;
  usedArrows = event.key.startsWith("Arrow");
  if (event.key !== "Enter" || wasChosen || !box.value.trim()) return;
  const isTyped = (option) => option.ariaLabel?.toLowerCase() === box.value.trim().toLowerCase();
  const exact = [...box.closest(".block").querySelectorAll("[role=option]")].find(isTyped);
  if (!exact && !box.closest(".dp-free-text")) return;
  event.stopPropagation();
  event.preventDefault();
  if (exact) exact.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
  else box.blur();
}, true);
