// Gradio's dropdown answers a key a moment late, by opening. After Tab it has lost focus by then, and stays open.

addEventListener("keydown", (event) => {
  if (event.key !== "Tab" || !event.target.matches?.("input[role=combobox]")) return;
  event.stopPropagation();
  // A list that scrolls would be the next stop, as it fades.
  for (const list of document.querySelectorAll(".options, .option-list")) list.tabIndex = -1;
}, true);
