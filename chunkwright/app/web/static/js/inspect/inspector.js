// One document: its pages or its outline on one side, and its chunks on the other, linked both ways.

import { h, shortcuts } from "../dom.js";
import { number, t } from "../language.js";
import { dotted, switcher } from "../parts/controls.js";
import { stateBadges } from "../parts/documents.js";
import { whyNoPages } from "../parts/sheet.js";
import { notice } from "../parts/states.js";
import { link, remember, wholeNumber } from "../route.js";
import { asidePane } from "./aside.js";
import { chunkPane } from "./chunks.js";
import { detailsPane } from "./details.js";
import { outlinePane } from "./outline.js";
import { pagePane } from "./pages.js";

export function inspector({ record, chunks, pages }, params, signal) {
  const asides = record.set_aside;
  let chosen = null; // a chunk, or a piece of text that was set aside
  let scrolledTo = null; // the page, if the user has moved on since choosing

  const choose = (item, from) => {
    [chosen, scrolledTo] = [item, null];
    const isChunk = !item.reason;
    openTab(isChunk ? "chunks" : "aside");
    for (const pane of [left, panes.chunks, panes.aside]) pane.light(item, pane !== from);
    remember({ chunk: item.id, aside: !isChunk && asides.indexOf(item) + 1, page: null });
  };
  const follow = (page) => {
    panes.chunks.showPage(page);
    scrolledTo = page;
    remember({ page });
  };
  const showPage = (page) => {
    left.showPage(page);
    follow(page);
  };
  const left = pages.sizes.length
    ? pagePane({ record, chunks, sizes: pages.sizes }, { choose, follow, showPage }, params, signal)
    : outlinePane(chunks, choose);
  const panes = {
    chunks: chunkPane(chunks, choose, signal),
    aside: asidePane(asides, choose),
    details: detailsPane(record, pages.sizes.length > 0 && showPage),
  };

  const counts = { chunks: chunks.length, aside: asides.length };
  const label = (name) => [t(`tab.${name}`), name in counts && h("small", null, number(counts[name]))];
  const firstTab = Object.keys(panes).find((name) => name === params.get("tab"));
  const choices = Object.keys(panes).map((name) => [name, label(name)]);
  const tabs = switcher("tab", t("tab.label"), choices, null, (tab) => {
    for (const [name, pane] of Object.entries(panes)) pane.element.hidden = name !== tab;
    remember({ tab: tab !== "chunks" && tab });
  });
  const openTab = (name) => tabs.querySelector(`#tab-${name}`).click();

  const step = (by) => {
    const next = scrolledTo
      ? chunks.find((chunk) => chunk.pages.at(-1) >= scrolledTo)
      : chunks[chunks.indexOf(chosen) + by];
    if (next) choose(next);
  };
  shortcuts({ j: () => step(1), k: () => step(-1) }, signal);

  const wanted = chunks.find(({ id }) => id === params.get("chunk")) ?? asides[params.get("aside") - 1];
  const warnings = [
    chunks.length > 0 && whyNoPages(pages),
    record.stale && t("status.stale.why"),
    record.cause,
    params.has("chunk") && !wanted && t("inspect.chunk_gone"),
  ];
  const keys = h("span", { class: "keys" }, h("kbd", null, "J"), h("kbd", null, "K"), t("inspect.keys"));
  const right = [
    h("div", { class: "toolbar" }, tabs, keys),
    Object.values(panes).map((pane) => pane.element),
  ];
  return {
    content: [
      heading(record),
      warnings.filter(Boolean).map((warning) => notice(warning)),
      h("div", { class: "sides" }, left.element, h("section", { class: "side" }, right)),
    ],
    /** Scrolling needs the panes to be laid out. */
    start() {
      document.title = `${record.file} · Chunkwright`;
      openTab(chunks.length ? "chunks" : "details");
      if (wanted) choose(wanted);
      if (params.has("page")) showPage(wholeNumber(params, "page"));
      if (firstTab) openTab(firstTab);
    },
  };
}

function heading(record) {
  const about = dotted(record.title, record.page_count > 0 && t("count.pages", { n: record.page_count }));
  return h(
    "header",
    null,
    h("a", { href: link("inspect") }, t("documents.title")),
    h("span", { class: "muted", "aria-hidden": true }, "/"),
    h("h1", { title: record.file }, record.file),
    (record.status !== "ok" || record.stale) && stateBadges(record),
    h("span", { class: "muted about" }, about),
  );
}
