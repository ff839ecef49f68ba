// The chunks in reading order. Each is an empty card until it comes near the view, as there may be thousands.

import { button, fill, h } from "../dom.js";
import { t } from "../language.js";
import { chunkBadges, chunkBody, placeholders, placeOf, sectionOf } from "../parts/chunk.js";
import { dotted } from "../parts/controls.js";
import { empty } from "../parts/states.js";
import { makeCurrent, reveal, toTop } from "./scrolling.js";

// Filled before a jump, so that the card jumped to is not pushed away by its neighbours.
const NEIGHBOURS = 16;

export function chunkPane(chunks, choose, tableOpener, signal) {
  const cards = chunks.map((chunk) => {
    const onclick = () => getSelection().isCollapsed && choose(chunk, pane);
    return h("li", { class: "card chunk", onclick });
  });
  const places = new Map(cards.map((card, place) => [card, place]));
  const list = chunks.length
    ? h("ol", { "aria-label": t("tab.chunks") }, cards)
    : empty(t("inspect.no_chunks"));
  const element = h("div", { class: "pane chunks" }, list);

  const complete = (card) => {
    if (card.hasChildNodes()) return;
    const chunk = chunks[places.get(card)];
    fill(
      card,
      content(chunk, () => choose(chunk, pane), tableOpener(chunk)),
    );
    watcher.unobserve(card);
  };
  const watcher = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && complete(entry.target)),
    { root: element, rootMargin: "100% 0px" },
  );
  cards.forEach((card) => watcher.observe(card));
  signal.addEventListener("abort", () => watcher.disconnect());
  const prepared = (place) => {
    cards.slice(Math.max(0, place - NEIGHBOURS), place + NEIGHBOURS).forEach(complete);
    return cards[place];
  };

  const pane = {
    element,
    light(item, scroll) {
      const card = prepared(chunks.indexOf(item));
      makeCurrent(element, card);
      if (card && scroll) reveal(element, [card]);
    },
    showPage(page) {
      const card = prepared(chunks.findIndex((chunk) => chunk.pages.at(-1) >= page));
      if (card) toTop(element, card);
    },
  };
  return pane;
}

function content(chunk, choose, action) {
  const order = chunk.ordinal + 1;
  const about = dotted(
    placeOf(chunk),
    chunk.layout !== "single-column" && t(`layout.${chunk.layout}`),
    t("count.tokens", { n: chunk.tokens }),
  );
  const press = (event) => {
    event.stopPropagation();
    choose();
  };
  return [
    h(
      "header",
      null,
      button(order, press, { class: `number ${chunk.kind}`, "aria-label": t("chunk.show", { order }) }),
      h("span", { class: "section" }, sectionOf(chunk)),
      chunkBadges(chunk),
    ),
    chunkBody(chunk),
    h("footer", null, h("span", null, about), placeholders(chunk.images), action),
  ];
}
