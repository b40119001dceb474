// Beside the cartoons that the page may open on: what a real model draws.

import opening from "./opening.js";
import { make } from "./result.js";

function card({ subject, share, range, src }) {
  const caption = make("figcaption", {}, `${subject} `, make("span", {}, make("strong", {}, share), ` (${range})`));
  return make("figure", {}, make("img", { src, alt: `The average face for “${subject}”` }), caption);
}

export function realFaces() {
  const source = make("a", { href: opening.source, target: "_blank", title: opening.credit }, "Source");
  const title = make("p", { className: "dp-help" }, make("strong", {}, "Real Stable Diffusion:"), " average face, feminine share. ", source);
  return make("aside", { className: "dp-real", hidden: true }, title, ...opening.faces.map(card));
}
