// What is drawn on and above a page: the boxes of chunks and of text set aside, and how the page was read.

import { h } from "../dom.js";
import { t } from "../language.js";
import { ocrBadge, placeholders } from "../parts/chunk.js";
import { badge } from "../parts/controls.js";
import { placed } from "../parts/sheet.js";

export function overlay(record, chunks, sizes, choose) {
  const boxesOf = (item) => (item.boxes ?? [item.box]).filter(Boolean);
  const all = [...record.set_aside, ...chunks].flatMap((item) => boxesOf(item).map((box) => ({ item, box })));
  const onPage = Map.groupBy(all, ({ box }) => box.page);
  const images = Map.groupBy(
    chunks.flatMap((chunk) => chunk.images),
    (name) => Number.parseInt(name.slice(1), 10),
  );
  const unread = new Map(record.unread.map(({ page, cause }) => [page, cause]));
  const recognised = new Map(
    record.page_decisions.filter((each) => each.recognised).map((each) => [each.page, each]),
  );
  const itemOf = new WeakMap();
  let lit = null;

  const boxElement = ({ item, box }, isFirst) => {
    const attributes = {
      class: `box ${item.kind ?? "aside"}`,
      style: placed(box.bbox, [0, 0, ...sizes[box.page - 1]]),
      title: item.reason && `${t(`aside.${item.reason}`)}: ${item.text.slice(0, 200)}`,
      onclick: () => choose(item),
    };
    const element = h("div", attributes, isFirst && labels(item));
    element.classList.toggle("lit", item === lit);
    itemOf.set(element, item);
    return element;
  };

  return {
    /** Hidden from screen readers, since the lists beside the pages say the same. */
    boxes(page) {
      const here = (sizes[page - 1] && onPage.get(page)) || [];
      const drawn = here.map((each, place) => ({ each, isFirst: each.item !== here[place - 1]?.item }));
      // Small boxes lie on top, where they can be clicked.
      drawn.sort((a, b) => area(b.each.box) - area(a.each.box));
      const elements = drawn.map(({ each, isFirst }) => boxElement(each, isFirst));
      return h("div", { class: "boxes", "aria-hidden": true }, elements);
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
    light(item) {
      lit = item;
      for (const box of document.querySelectorAll(".box"))
        box.classList.toggle("lit", itemOf.get(box) === item);
    },
  };
}

function labels(item) {
  if (item.reason) return h("span", { class: "reason" }, t(`aside.${item.reason}`));
  return [h("span", { class: "order" }, item.ordinal + 1), ocrBadge(item)];
}

function area({ bbox: [x0, top, x1, bottom] }) {
  return (x1 - x0) * (bottom - top);
}
