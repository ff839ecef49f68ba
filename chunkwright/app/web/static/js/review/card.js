// A chunk under review, beside the part of the page that it came from.

import { get } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { chunkBadges, chunkBody, citation, placeholders } from "../parts/chunk.js";
import { badge, dotted } from "../parts/controls.js";
import { originOf } from "../parts/documents.js";
import { picture, placed, whyNoPages } from "../parts/sheet.js";
import { load, notice } from "../parts/states.js";

const CONTEXT = 0.05; // of the page's height, above and below, which shows whether the chunk was cut well
const SHOWN_WIDTH = 900;

/** Returns the card at a place in the sample. The next is made too, so that its pictures are ready. */
export function reviewCards(items, signal) {
  const cards = [];
  const made = (place) => (cards[place] ??= card(items[place], place + 1, items.length, signal));
  return (place) => {
    const wanted = made(place);
    if (place + 1 < items.length) made(place + 1);
    return wanted;
  };
}

function card({ chunk, reasons }, place, total, signal) {
  const reason = (name) => h("li", null, badge(t(`suspect.${name}`), "warn"), t(`suspect.${name}.why`));
  const about = dotted(t("review.place", { place, total }), t("count.tokens", { n: chunk.tokens }));
  return h(
    "article",
    { class: "card specimen" },
    h(
      "div",
      { class: "reading" },
      h("header", null, citation(chunk), chunkBadges(chunk)),
      reasons.length > 0 && h("ul", { class: "reasons" }, reasons.map(reason)),
      chunkBody(chunk),
      h("p", { class: "origin" }, originOf(chunk)),
      h("footer", null, h("span", null, about), placeholders(chunk.images)),
    ),
    chunk.boxes.length > 0 && load(h("div", { class: "crops" }), signal, (loading) => crops(chunk, loading)),
  );
}

async function crops(chunk, signal) {
  const pages = await get(["documents", chunk.doc_id, "pages"], {}, signal);
  const drawn = [...Map.groupBy(chunk.boxes, (box) => box.page)].filter(([page]) => pages.sizes[page - 1]);
  if (!drawn.length) return notice(whyNoPages(pages) ?? t("page.undrawn"));
  return drawn.map(([page, boxes]) =>
    crop(
      chunk.doc_id,
      page,
      boxes.map((box) => box.bbox),
      pages.sizes[page - 1],
    ),
  );
}

function crop(docId, page, boxes, [width, height]) {
  const whole = [0, 0, width, height];
  const edge = (side, pick) => pick(...boxes.map((bbox) => bbox[side]));
  const margin = Math.max(CONTEXT * width, (0.6 * width - edge(2, Math.max) + edge(0, Math.min)) / 2);
  const frame = [
    Math.max(0, edge(0, Math.min) - margin),
    Math.max(0, edge(1, Math.min) - CONTEXT * height),
    Math.min(width, edge(2, Math.max) + margin),
    Math.min(height, edge(3, Math.max) + CONTEXT * height),
  ];
  const image = picture(docId, page, SHOWN_WIDTH);
  Object.assign(image.style, placed(whole, frame));
  const lit = boxes.map((bbox) => h("div", { class: "box lit", style: placed(bbox, frame) }));
  const style = { aspectRatio: `${frame[2] - frame[0]} / ${frame[3] - frame[1]}` };
  const caption = h("figcaption", null, t("page.number", { page: `${page}` }));
  return h("figure", null, caption, h("div", { class: "sheet", style }, image, lit));
}
