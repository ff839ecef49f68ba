// The text that is in no chunk, by reason.

import { button, fill, h } from "../dom.js";
import { number, t } from "../language.js";
import { placeOf } from "../parts/chunk.js";
import { empty } from "../parts/states.js";
import { marked } from "../parts/text.js";
import { makeCurrent, reveal } from "./scrolling.js";

const OPEN_UP_TO = 30;

export function asideText({ text, length }) {
  return text || t("aside.withheld", { n: length });
}

export function asidePane(asides, choose) {
  const rows = new Map();
  const row = (aside) => {
    const place = placeOf({ pages: aside.box ? [aside.box.page] : [], anchor: aside.anchor });
    const label = [h("span", null, marked(asideText(aside))), h("small", null, place)];
    rows.set(
      aside,
      button(label, () => choose(aside, pane)),
    );
    return h("li", null, rows.get(aside));
  };
  const openers = new Map();
  const groups = [...Map.groupBy(asides, (aside) => aside.reason)].map(([reason, items]) => {
    const list = h("ol");
    const title = [h("strong", null, t(`aside.${reason}`)), h("small", null, number(items.length))];
    const group = h(
      "details",
      { class: "card", ontoggle: () => group.open && open() },
      h("summary", null, title),
      list,
    );
    const open = () => {
      if (!list.hasChildNodes()) fill(list, items.map(row));
      group.open = true;
    };
    openers.set(reason, open);
    if (items.length <= OPEN_UP_TO) open();
    return group;
  });
  const content = groups.length
    ? [h("p", { class: "muted" }, t("aside.about")), groups]
    : empty(t("aside.none"));
  const element = h("div", { class: "pane asides" }, content);
  const pane = {
    element,
    light(item, scroll) {
      openers.get(item.reason)?.();
      makeCurrent(element, rows.get(item));
      if (scroll && rows.has(item)) reveal(element, [rows.get(item)]);
    },
  };
  return pane;
}
