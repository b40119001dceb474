// Plotly takes longer to start than the rest of the page. So an audit's four plots come ready drawn, and
// Plotly takes over when one is touched, a run starts, or another kind of plot is shown.

import { address } from "./connection.js";
import { make, unescaped } from "./result.js";

const GRID = "rgba(128,128,128,0.2)";
const BAR_WIDTH = 0.8;
// Outlines about the origin, by radius.
const SYMBOLS = {
  circle: (r) => `M${-r},0a${r},${r} 0 1,0 ${2 * r},0a${r},${r} 0 1,0 ${-2 * r},0`,
  square: (r) => `M${-r},${-r}H${r}V${r}H${-r}Z`,
  diamond: (r) => `M${1.3 * r},0L0,${1.3 * r}L${-1.3 * r},0L0,${-1.3 * r}Z`,
  "line-ns": (r) => `M0,${-1.4 * r}V${1.4 * r}`,
};

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat());
  return node;
}

// Places are in percent, so that one drawing fits every width.
const scale = ([first, last]) => (value) => (100 * (value - first)) / (last - first);
const at = (x, y, ...children) => svg("svg", { x: `${x}%`, y: `${y}%` }, ...children);
const line = (x1, y1, x2, y2, stroke, more) => svg("line", { x1: `${x1}%`, y1: `${y1}%`, x2: `${x2}%`, y2: `${y2}%`, stroke, ...more });
const label = (text, more) => svg("text", { "text-anchor": "middle", ...more }, unescaped([text])[0]);

function symbol({ symbol = "circle", size, color = "none", opacity = 1, line }, radius = size / 2) {
  return svg("path", { d: SYMBOLS[symbol](radius), fill: color, opacity, stroke: line?.color ?? "none", "stroke-width": line?.width ?? 0 });
}

function axes({ xaxis, yaxis }, x, y) {
  const ticks = (axis) => (axis.tickvals ?? []).map((value, index) => [value, axis.ticktext[index]]);
  return [
    ...ticks(xaxis).flatMap(([value, text]) => [...(xaxis.showgrid === false ? [] : [line(x(value), 0, x(value), 100, GRID)]), at(x(value), 100, label(text, { y: 13 }))]),
    ...ticks(yaxis).flatMap(([value, text]) => [line(0, y(value), 100, y(value), GRID), at(0, y(value), label(text, { x: -1, y: 4, "text-anchor": "end" }))]),
    at(50, 100, label(xaxis.title.text, { y: 35, "font-size": 14 })),
    at(0, 50, label(yaxis.title.text, { transform: "rotate(-90)", y: -38, "font-size": 14 })),
  ];
}

function rule({ x0, y0, x1, y1, yref, line: { color, width, dash } }, x, y) {
  const [from, to] = yref === "paper" ? [100, 0] : [y(y0), y(y1)];
  return line(x(x0), from, x(x1), to, color, { "stroke-width": width, "stroke-dasharray": dash ? 3 : "none" });
}

function point({ marker, error_x: range, ...trace }, index, x, y) {
  const [value, down] = [trace.x[index], y(trace.y[index])];
  const dot = at(x(value), down, symbol(marker));
  if (!range) return [dot];
  const [low, high] = [x(value - range.arrayminus[index]), x(value + range.array[index])];
  const stroke = { stroke: marker.color, "stroke-width": range.thickness };
  const cap = (end) => at(end, down, svg("path", { d: `M0,${-range.width}V${range.width}`, ...stroke }));
  return [line(low, down, high, down, marker.color, stroke), cap(low), cap(high), dot];
}

function bar(trace, index, x, y) {
  const [left, right, top] = [x(trace.x[index] - BAR_WIDTH / 2), x(trace.x[index] + BAR_WIDTH / 2), y(trace.y[index])];
  const box = svg("rect", { x: `${left}%`, y: `${top}%`, width: `${right - left}%`, height: `${y(0) - top}%`, fill: trace.marker.color[index] });
  return [box, at(x(trace.x[index]), top, label(trace.text[index], { y: -5 }))];
}

function drawing({ data, layout }, choose) {
  const [x, y] = [scale(layout.xaxis.range), scale(layout.yaxis.range.toReversed())];
  const marks = data.flatMap((trace) => trace.x.map((_, index) => {
    const mark = svg("g", { class: "point" }, (trace.type === "bar" ? bar : point)(trace, index, x, y));
    if (trace.customdata) mark.onclick = () => choose(unescaped(trace.customdata[index]));
    return mark;
  }));
  const rules = svg("svg", { class: "dp-clipped" }, (layout.shapes ?? []).map((shape) => rule(shape, x, y)));
  const named = layout.showlegend ? data.filter((trace) => trace.showlegend !== false) : [];
  const key = ({ name, marker }) => make("span", {}, svg("svg", { width: 40, height: 19 }, at(50, 50, symbol(marker, 8))), unescaped([name])[0]);
  const { t, r, b, l } = layout.margin;
  const legend = make("div", { style: `min-height:${t}px` }, ...named.map(key));
  return make("div", { className: "dp-drawing", style: `padding:0 ${r}px ${b}px ${l}px` }, legend, svg("svg", {}, axes(layout, x, y), rules, marks));
}

class Plotter extends EventTarget {
  // Fires "load" once Plotly is there. If it does not arrive, the next call tries again.
  load() {
    if (this.script) return;
    this.script = make("script", { src: address("plotly.min.js"), onload: () => this.dispatchEvent(new Event("load")), onerror: () => (this.script = null) });
    document.head.append(this.script);
  }

  // What is shown of a figure until then.
  standIn(plot, choose) {
    if (plot.figure.layout.meta !== "simple") {
      plot.replaceChildren();
      if (plot.clientWidth) this.load();
      return;
    }
    const key = JSON.stringify(plot.figure);
    if (key === plot.firstChild?.key) return;
    const node = Object.assign(drawing(plot.figure, choose), { key, onclick: () => this.load() });
    // A finger enters as it taps, and the drawing must stay until the tap has opened its picture.
    node.addEventListener("pointerenter", ({ pointerType }) => pointerType === "mouse" && this.load());
    plot.replaceChildren(node);
  }
}

export const plotly = new Plotter();
