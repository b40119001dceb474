// The Learn view is drawn like a result, but belongs to no visit.

import lesson from "./lesson.js";
import { plotly } from "./plots.js";
import { button, make, ResultView } from "./result.js";
import { reveal } from "./viewport.js";

const FIRST_STEPS = 400;

export function mount(element) {
  const ideas = make("div", { className: "dp-result dp-lesson" });
  // The server has escaped the plan's HTML.
  const plan = make("div", { className: "dp-result dp-plan", innerHTML: lesson.plan });
  const title = plan.querySelector("h3");
  const goToPlan = () => {
    title.focus({ preventScroll: true });
    reveal(plan, FIRST_STEPS);
  };
  // Inside a Space, the browser's own command would print the page round the frame.
  const tools = make("div", { className: "dp-row dp-tools" }, button("Go to the lesson for teachers", goToPlan), button("Print", () => print()));
  element.append(make("div", { className: "dp-result" }, tools), ideas, plan);
  new ResultView(ideas, { plotly, reveal }).show(lesson.doc, lesson.pictures);

  let closed = [];
  addEventListener("beforeprint", () => {
    closed = plan.querySelectorAll("details:not([open])");
    for (const answer of closed) answer.open = true;
  });
  addEventListener("afterprint", () => closed.forEach((answer) => (answer.open = false)));
}
