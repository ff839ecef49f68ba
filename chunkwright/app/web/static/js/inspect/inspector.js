// One document: its outline, its pages and its chunks side by side, each linked to the others.

import { h, shortcuts } from "../dom.js";
import { number, t } from "../language.js";
import { dotted, switcher } from "../parts/controls.js";
import { stateBadges } from "../parts/documents.js";
import { whyNoPages } from "../parts/sheet.js";
import { notice } from "../parts/states.js";
import { link, remember, wholeNumber } from "../route.js";
import { asidePane } from "./aside.js";
import { chunkPane } from "./chunks.js";
import { counterpart, cuttingPane } from "./cutting.js";
import { detailsPane, nameWithin } from "./details.js";
import { outlinePane } from "./outline.js";
import { pagePane } from "./pages.js";
import { quotePane } from "./quote.js";
import { tableOpeners } from "./table.js";

export function inspector({ record, outer, chunks: stored, pages, outline, chunking }, params, signal) {
  const asides = record.set_aside;
  let chunks = []; // the stored ones, or a preview
  let list = null; // their pane
  let chosen = null; // a chunk, or a piece of text that was set aside
  let scrolledTo = null; // the page, if the user has moved on since choosing

  const choose = (item, from) => {
    [chosen, scrolledTo] = [item, null];
    const isChunk = !item.reason;
    openTab(isChunk ? "chunks" : "aside");
    for (const pane of [tree, sheets, list, panes.aside]) pane?.light(item, pane !== from);
    remember({ chunk: item.id, aside: !isChunk && asides.indexOf(item) + 1, page: null });
  };
  const follow = (page) => {
    list.showPage(page);
    tree.showPage(page);
    scrolledTo = page;
    remember({ page });
  };
  const showPage = (page) => {
    sheets?.showPage(page);
    follow(page);
  };
  const showHeading = ({ box }, chunk) => {
    if (chunk) choose(chunk, sheets);
    if (box) sheets?.point([box]);
  };
  const showQuote = (place) => {
    sheets?.light({}, false);
    sheets?.point(place?.boxes ?? []);
    if (!place) return;
    scrolledTo = place.pages[0];
    tree.light(chunks.find(({ id }) => id === place.chunks[0].id) ?? place.chunks[0], true);
  };
  const useChunks = (given, loading) => {
    chunks = given;
    list = chunkPane(chunks, choose, tableOpeners(record, chunks), loading);
    for (const pane of [tree, sheets]) pane?.setChunks(chunks);
    tabs.querySelector("#tab-chunks small").textContent = number(chunks.length);
    return list.element;
  };
  const keepPlace = () => {
    const next = !scrolledTo && chosen?.id && counterpart(chosen, chunks);
    remember({ chunk: null });
    if (next) choose(next, sheets);
    else if (scrolledTo) list.showPage(scrolledTo);
  };

  const sheets = pages.sizes.length
    ? pagePane(record, pages.sizes, { choose, follow, showPage }, params, signal)
    : null;
  const tree = outlinePane(outline, showHeading, Boolean(sheets));
  const panes = {
    chunks: cuttingPane({ record, stored, chunking }, { useChunks, keepPlace }, params, signal),
    aside: asidePane(asides, choose),
    quote: quotePane(record, showQuote, params, signal),
    details: detailsPane(record, sheets && showPage, signal),
  };

  const counts = { chunks: stored.length, aside: asides.length };
  const label = (name) => [t(`tab.${name}`), name in counts && h("small", null, number(counts[name]))];
  const firstTab = Object.keys(panes).find((name) => name === params.get("tab"));
  const choices = Object.keys(panes).map((name) => [name, label(name)]);
  const tabs = switcher("tab", t("tab.label"), choices, null, (tab) => {
    for (const [name, pane] of Object.entries(panes)) pane.element.hidden = name !== tab;
    remember({ tab: tab !== "chunks" && tab });
    if (tab === "quote") panes.quote.opened();
    if (tab === "chunks" && scrolledTo) list.showPage(scrolledTo); // it could not follow while hidden
  });
  const openTab = (name) => tabs.querySelector(`#tab-${name}`).click();

  const step = (by) => {
    const next = scrolledTo
      ? chunks.find((chunk) => chunk.pages.at(-1) >= scrolledTo)
      : chunks[chunks.indexOf(chosen) + by];
    if (next) choose(next);
  };
  shortcuts({ j: () => step(1), k: () => step(-1) }, signal);

  const warnings = [
    stored.length > 0 && whyNoPages(pages),
    record.stale && t("status.stale.why"),
    record.cause,
  ].filter(Boolean);
  const keys = h("span", { class: "keys" }, h("kbd", null, "J"), h("kbd", null, "K"), t("inspect.keys"));
  const right = h(
    "section",
    { class: "side" },
    h("div", { class: "toolbar" }, tabs, keys),
    Object.values(panes).map((pane) => pane.element),
  );
  const sides = h("div", { class: "sides" }, tree.element, sheets?.element, right);
  const restore = () => {
    const wanted = chunks.find(({ id }) => id === params.get("chunk")) ?? asides[params.get("aside") - 1];
    if (wanted) choose(wanted);
    else if (params.has("chunk")) sides.before(notice(t("inspect.chunk_gone")));
    if (params.has("page")) showPage(wholeNumber(params, "page"));
    if (firstTab) openTab(firstTab);
  };
  return {
    content: [heading(record, outer, tree.toggle), warnings.map((warning) => notice(warning)), sides],
    /** Scrolling needs the panes to be laid out. */
    start() {
      document.title = `${record.file} · Chunkwright`;
      openTab(stored.length ? "chunks" : "details");
      panes.chunks.start(restore);
    },
  };
}

function heading(record, outer, toggle) {
  const about = dotted(record.title, record.page_count > 0 && t("count.pages", { n: record.page_count }));
  const slash = () => h("span", { class: "muted", "aria-hidden": true }, "/");
  return h(
    "header",
    null,
    toggle,
    h("a", { href: link("inspect") }, t("documents.title")),
    slash(),
    outer && [h("a", { class: "outer", href: link("inspect", { doc: outer.doc_id }) }, outer.file), slash()],
    h("h1", { title: record.file }, nameWithin(outer, record)),
    (record.status !== "ok" || record.stale) && stateBadges(record),
    h("span", { class: "muted about" }, about),
  );
}
