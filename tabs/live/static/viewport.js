// Bringing things before the visitor's eyes.
// A Space's frame is as tall as its content, and it is the outer page that scrolls. So `innerHeight`, `vh`
// and fixed positions all describe the whole page there, and say nothing of what is on the screen.

const MARGIN = 8;
const FOLLOW_EVERY = 150;
// As much as Gradio leaves, so that the two of us ask for the same height.
const BELOW_FOOTER = 16;

// The height that a Space's frame needs, if it is too short for the page. Gradio's API panel covers the page, and sizes the frame itself.
function neededHeight() {
  const bottom = document.querySelector("footer")?.getBoundingClientRect().bottom;
  const isCutOff = window.parentIFrame && bottom > innerHeight && !("gradioCover" in document.documentElement.dataset);
  return isCutOff ? bottom + BELOW_FOOTER : null;
}

// Gradio takes five growths in a row for an endless loop, and then stops asking for a taller frame.
// The rest of the page could never be scrolled to, so we ask too.
export const growth = new ResizeObserver(() => {
  const height = neededHeight();
  if (height) parentIFrame.size(height);
});

function scrollOuterPage(top) {
  const scroll = () => parentIFrame.scrollToOffset(0, Math.round(top));
  scroll();
  // The outer page may not reach that far until the frame has grown.
  if (neededHeight()) addEventListener("resize", scroll, { once: true });
}

// The top and bottom of what is on the screen, in the terms of getBoundingClientRect.
// An observer's first report gives them, also across origins.
function onScreen() {
  const probe = document.body.appendChild(Object.assign(document.createElement("div"), { style: "position:fixed;inset:0;visibility:hidden" }));
  return new Promise((resolve) => {
    const observer = new IntersectionObserver(([{ intersectionRect }]) => {
      observer.disconnect();
      probe.remove();
      resolve(intersectionRect);
    });
    observer.observe(probe);
  });
}

export async function isOnScreen(node) {
  const screen = await onScreen();
  const { top, bottom } = node.getBoundingClientRect();
  return top < screen.bottom && bottom > screen.top;
}

// Scrolls no further than it takes to show the node, or this many pixels from its top on.
export async function reveal(node, height) {
  const screen = await onScreen();
  if (!node.checkVisibility()) return;
  const box = node.getBoundingClientRect();
  const bottom = box.top + (height ?? box.height);
  if (box.top >= screen.top - 1 && bottom <= screen.bottom) return;
  const isFromBelow = !height && box.top > screen.top;
  const top = Math.min(box.top - MARGIN, isFromBelow ? bottom + MARGIN - screen.height : Infinity);
  if (window.parentIFrame) scrollOuterPage(top);
  else if (window === parent) scrollBy({ top, behavior: "smooth" });
  else node.scrollIntoView({ block: isFromBelow ? "nearest" : "start" });
}

// Tells the node's styles where the screen is: once before this returns, and then for as long as the node is shown.
export async function followScreen(node) {
  clearTimeout(node.following);
  const { top, height } = await onScreen();
  node.style.setProperty("--dp-screen-top", `${top}px`);
  node.style.setProperty("--dp-screen-height", `${height}px`);
  node.following = setTimeout(() => (node.open ?? !node.hidden) && followScreen(node), FOLLOW_EVERY);
}

// Whichever part of the page complains, its message comes into view.
const complaints = new WeakMap();
new MutationObserver(() => {
  for (const node of document.querySelectorAll(".dp-problem")) {
    const text = node.hidden ? "" : node.textContent;
    if (text && text !== complaints.get(node) && !node.classList.contains("dp-unasked")) reveal(node);
    complaints.set(node, text);
  }
}).observe(document.body, { childList: true, subtree: true });
