// The Learn view is drawn like a result, but belongs to no visit.

import lesson from "./lesson.js";
import { plotly } from "./panel.js";
import { make, ResultView } from "./result.js";

export function mount(element) {
  const root = element.appendChild(make("div", { className: "dp-result dp-lesson" }));
  new ResultView(root, { plotly }).show(lesson.doc, lesson.pictures);
}
