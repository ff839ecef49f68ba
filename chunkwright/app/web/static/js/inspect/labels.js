// Keeps the labels on a page apart. Narrow boxes side by side, as on a sideways page, would pile them up.

const GAP = 1; // pixels
const OVERHANG = 9; // by which a label may stick out of a narrow margin, as sheet.css allows

/** A label slides down its box to the first free place, or is left out. Chunks' numbers choose first. */
export function spreadLabels(boxes) {
  const sheet = boxes.getBoundingClientRect();
  // All are measured before any is moved, so that the page is laid out once.
  const labels = [".order", ".badge", ".reason"]
    .flatMap((selector) => [...boxes.querySelectorAll(selector)])
    .map((label) => [label, label.getBoundingClientRect(), label.parentNode.getBoundingClientRect()]);
  const inked = [...boxes.querySelectorAll(".box")].map((box) => box.getBoundingClientRect());
  const isClear = (spot) => !inked.some((box) => overlap(box, spot));
  const taken = [];
  for (const [label, usual, box] of labels) {
    const { width, height } = usual;
    // On a neighbour's box, it would seem to be that one's.
    const above = new DOMRect(box.left, box.top - height - 2 * GAP, width, height);
    const { x, y } = !isClear(usual) && isClear(above) ? above : usual;
    const left = Math.max(sheet.left - OVERHANG, Math.min(x, sheet.right - width));
    const column = taken.filter((other) => other.left < left + width && left < other.right);
    let top = Math.max(sheet.top, y);
    for (const other of column.sort((a, b) => a.top - b.top)) {
      if (other.top < top + height && top < other.bottom) top = other.bottom + GAP;
    }
    if (top > Math.max(y, box.bottom)) {
      label.classList.add("crowded");
    } else {
      label.style.translate = `${left - usual.x}px ${top - usual.y}px`;
      taken.push(new DOMRect(left, top, width, height));
    }
  }
}

function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
