// Checking a quote: where the source has it, or how it differs from the nearest passage.

import { send } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { chunkBody, placeOf, sectionOf } from "../parts/chunk.js";
import { badge } from "../parts/controls.js";
import { staleBadge } from "../parts/documents.js";
import { load } from "../parts/states.js";
import { marked } from "../parts/text.js";
import { go, link, remember } from "../route.js";
import { markAcross } from "./marking.js";

/** In all documents. It leads to the one that has the quote, or the nearest passage. */
export function quoteFinder(params, signal) {
  const region = h("div");
  const form = quoteForm(params, (quote) =>
    load(fill(region), signal, async (loading) => {
      const check = await locate(quote);
      const place = check.place ?? check.nearest;
      if (!place) return verdict(check, quote);
      return loading.aborted || go(quoteLink(place, quote));
    }),
  );
  const summary = h("summary", null, t("quote.anywhere"));
  return h("details", { class: "card quote", open: params.has("quote") }, summary, form, region);
}

/** In one document. `show` is given the place to light, or null. */
export function quotePane(record, show, params, signal) {
  const region = h("div");
  let place = null;
  const check = (quote) => {
    place = null;
    show(null);
    const work = async (loading) => {
      const here = await locate(quote, { where: JSON.stringify({ $doc_id: record.doc_id }) });
      const elsewhere = !here.found && (await locate(quote)).place;
      loading.throwIfAborted();
      place = here.place ?? here.nearest;
      const lead = elsewhere && h("a", { href: quoteLink(elsewhere, quote) }, elsewhere.citation);
      return [
        verdict(here, quote),
        lead && h("p", null, t("quote.elsewhere"), lead),
        place && passages(place),
      ];
    };
    load(fill(region), signal, work, () => element.hidden || show(place));
  };
  const form = quoteForm(params, check);
  const element = h("div", { class: "pane quote" }, form, region);
  return {
    element,
    opened() {
      if (place) show(place);
      else if (!region.hasChildNodes() && form.checkValidity()) form.requestSubmit();
    },
  };
}

function locate(quote, filters) {
  return send("POST", "locate", { quote }, filters);
}

function quoteLink(place, quote) {
  return link("inspect", { doc: place.chunks[0].doc_id, tab: "quote", quote });
}

function quoteForm(params, check) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const labelled = { placeholder: t("quote.paste"), "aria-label": t("quote.paste") };
  const text = h("textarea", { ...labelled, required: true, rows: 2, onkeydown }, params.get("quote"));
  const onsubmit = (event) => {
    event.preventDefault();
    remember({ quote: text.value });
    check(text.value);
  };
  const form = h("form", { onsubmit }, text, h("button", { class: "primary" }, t("quote.check")));
  return form;
}

function verdict({ found, place, difference }, quote) {
  const said = (...content) => h("p", { class: "verdict", role: "status" }, content);
  if (found) {
    const where = placeOf({ pages: place.pages, anchor: place.chunks[0].anchor });
    return said(badge(t("quote.found"), "good"), " ", where, " ", place.stale && staleBadge());
  }
  const missing = badge(t("quote.not_found"), "bad");
  if (!difference) return said(missing, " ", t("quote.nothing_like"));
  const { quoted, stored, start } = difference;
  const at = [...quote].slice(0, start).join("").length; // the server counts code points
  const yours = [quote.slice(0, at), h("mark", null, quoted), quote.slice(at + quoted.length)];
  return [
    said(missing, " ", marked(t(stored ? "quote.differs" : "quote.lacks", { quoted, stored }))),
    h("blockquote", null, yours),
    h("h2", null, t("quote.nearest")),
  ];
}

function passages({ chunks, text }) {
  const section = (chunk) => h("header", null, h("span", { class: "section" }, sectionOf(chunk)));
  const cards = chunks.map((chunk) => h("article", { class: "card" }, section(chunk), chunkBody(chunk)));
  markAcross(cards, marked(text).textContent);
  cards.forEach((card, place) => card.append(h("footer", null, placeOf(chunks[place]))));
  return cards;
}
