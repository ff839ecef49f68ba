// What is drawn on and above a page: the boxes of chunks and of text set aside, and how the page was read.

import { h } from "../dom.js";
import { t } from "../language.js";
import { ocrBadge, placeholders } from "../parts/chunk.js";
import { badge } from "../parts/controls.js";
import { placed } from "../parts/sheet.js";
import { asideText } from "./aside.js";
import { turnedBox } from "./turning.js";

export function overlay(record, chunks, sizes, choose) {
  const onPage = Map.groupBy(spots([...record.set_aside, ...chunks]), ({ box }) => box.page);
  const images = Map.groupBy(
    chunks.flatMap((chunk) => chunk.images),
    (name) => Number.parseInt(name.slice(1), 10),
  );
  const unread = new Map(record.unread.map(({ page, cause }) => [page, cause]));
  const recognised = new Map(
    record.page_decisions.filter((each) => each.recognised).map((each) => [each.page, each]),
  );
  const itemsOf = new WeakMap();
  let lit = null;
  let pointed = []; // the boxes of a quote's lines, or of a heading

  const styleOf = ({ page, bbox }, turn) => placed(turnedBox(bbox, sizes[page - 1], turn), [0, 0, 1, 1]);
  const boxElement = ({ box, items, isLabelled }, turn) => {
    const [first] = items;
    const attributes = {
      class: `box ${first.kind ?? "aside"}`,
      style: styleOf(box, turn),
      title: first.reason && `${t(`aside.${first.reason}`)}: ${asideText(first).slice(0, 200)}`,
      onclick: () => choose(items.includes(lit) ? lit : first),
    };
    const element = h("div", attributes, isLabelled && labels(items));
    element.classList.toggle("lit", items.includes(lit));
    itemsOf.set(element, items);
    return element;
  };

  return {
    /** Hidden from screen readers, since the lists beside the pages say the same. */
    boxes(page, turn) {
      // Small boxes lie on top, where they can be clicked.
      const stacked = (onPage.get(page) ?? []).toSorted((a, b) => area(b.box) - area(a.box));
      const lines = pointed.filter((box) => box.page === page);
      const drawn = sizes[page - 1] && [
        stacked.map((spot) => boxElement(spot, turn)),
        lines.map((box) => h("div", { class: "pointed", style: styleOf(box, turn) })),
      ];
      return h("div", { class: "boxes", "aria-hidden": true }, drawn);
    },
    caption(page) {
      return h(
        "figcaption",
        null,
        t("page.number", { page: `${page}` }),
        recognised.has(page) && badge(t("page.recognised"), "ocr", recognised.get(page).reason),
        placeholders(images.get(page) ?? []),
        unread.has(page) && badge(`${t("page.unread")}: ${unread.get(page)}`, "bad unread"),
      );
    },
    point(boxes) {
      pointed = boxes;
    },
    light(item) {
      [lit, pointed] = [item, []];
      for (const line of document.querySelectorAll(".pointed")) line.remove();
      for (const box of document.querySelectorAll(".box"))
        box.classList.toggle("lit", itemsOf.get(box).includes(item));
    },
  };
}

/** Each box once, with all that cite it: the parts of a split table or paragraph can share one. */
function spots(items) {
  const found = new Map();
  for (const item of items) {
    const boxes = (item.boxes ?? [item.box]).filter(Boolean);
    boxes.forEach((box, place) => {
      const key = [item.kind ?? item.reason, box.page, box.bbox].join();
      if (!found.has(key))
        found.set(key, { box, items: [], isLabelled: box.page !== boxes[place - 1]?.page });
      found.get(key).items.push(item);
    });
  }
  return [...found.values()];
}

function labels(items) {
  const [first, last] = [items[0], items.at(-1)];
  if (first.reason) return h("span", { class: "reason" }, t(`aside.${first.reason}`));
  const order = first === last ? first.ordinal + 1 : `${first.ordinal + 1}–${last.ordinal + 1}`;
  return [h("span", { class: "order" }, order), ocrBadge(first)];
}

function area({ bbox: [x0, top, x1, bottom] }) {
  return (x1 - x0) * (bottom - top);
}
