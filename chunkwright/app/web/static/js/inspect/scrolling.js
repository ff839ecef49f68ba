// Scrolling within a pane. `scrollIntoView` would move the whole window too.

const MARGIN = 24;

/** Centres the elements, or shows their beginning if they do not fit. Those in full view stay put. */
export function reveal(pane, elements) {
  const frame = pane.getBoundingClientRect();
  const boxes = elements.map((element) => element.getBoundingClientRect());
  const shift = (start, end, room) => {
    const [from, to] = [
      Math.min(...boxes.map((box) => box[start])),
      Math.max(...boxes.map((box) => box[end])),
    ];
    if (from >= frame[start] && to <= frame[end]) return 0;
    return from - frame[start] - Math.max(MARGIN, (room - (to - from)) / 2);
  };
  if (boxes.length) pane.scrollBy(shift("left", "right", frame.width), shift("top", "bottom", frame.height));
}

export function toTop(pane, element) {
  pane.scrollBy(0, element.getBoundingClientRect().top - pane.getBoundingClientRect().top - MARGIN / 2);
}

/** Resizes a pane's pages, and keeps in the middle the spot that was there. */
export function aboutCentre(pane, resize) {
  const frame = pane.getBoundingClientRect();
  const [x, y] = [frame.left + frame.width / 2, frame.top + frame.height / 2];
  const held = [...pane.children].findLast((child) => child.getBoundingClientRect().top <= y);
  const before = held.getBoundingClientRect();
  resize();
  const after = held.getBoundingClientRect();
  const scale = after.width / before.width;
  pane.scrollBy(after.left + (x - before.left) * scale - x, after.top + (y - before.top) * scale - y);
}

/** Makes `element` the pane's only current one. */
export function makeCurrent(pane, element) {
  pane.querySelector("[aria-current]")?.removeAttribute("aria-current");
  element?.setAttribute("aria-current", "true");
}
