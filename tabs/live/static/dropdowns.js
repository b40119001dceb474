// Tab would land on the open list of a Gradio dropdown, since it scrolls, and the list would stay open.

addEventListener("keydown", (event) => {
  if (event.key !== "Tab" || !event.target.matches?.("input[role=combobox], input[role=listbox]")) return;
  for (const list of document.querySelectorAll("ul[role=listbox]")) list.tabIndex = -1;
}, true);
