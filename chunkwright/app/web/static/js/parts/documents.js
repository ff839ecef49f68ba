// The store's documents, filtered and paged.

import { get } from "../api.js";
import { h, select } from "../dom.js";
import { bytes, day, number, t } from "../language.js";
import { link, remember, wholeNumber } from "../route.js";
import { badge, dotted, pager } from "./controls.js";
import { fieldsLine } from "./fields.js";
import { empty, load } from "./states.js";

const PER_PAGE = 20;
const TYPING_PAUSE = 200;
const STATES = ["ok", "partial", "failed", "problem", "pending"];
const TONES = { ok: "good", partial: "warn", failed: "bad" };

export function stateBadges(record) {
  return [badge(t(`status.${record.status}`), TONES[record.status]), record.stale && staleBadge()];
}

export function staleBadge() {
  return badge(t("status.stale"), "warn", t("status.stale.why"));
}

export function documentLink(record) {
  return h("a", { href: link("inspect", { doc: record.doc_id }) }, record.file);
}

/** `action` makes a control for a document's row. */
export function documentList(params, signal, action) {
  const region = h("div");
  const label = t("documents.filter");
  const name = h("input", {
    type: "search",
    value: params.get("name"),
    placeholder: label,
    "aria-label": label,
  });
  const choices = [["", t("documents.any")], ...STATES.map((each) => [each, t(`status.${each}`)])];
  const state = select({ "aria-label": t("documents.state") }, choices, params.get("state"));

  const show = (page) => {
    const query = { q: name.value, status: state.value, offset: (page - 1) * PER_PAGE, limit: PER_PAGE };
    load(region, signal, async (loading) => {
      const { total, documents } = await get("documents", query, loading);
      if (!documents.length && page > 1) return turnTo(Math.max(1, Math.ceil(total / PER_PAGE)));
      if (!total) return query.q || query.status ? empty(t("documents.none")) : emptyStore();
      const last = query.offset + documents.length;
      const range = t("documents.range", { first: query.offset + 1, last, total });
      return [table(documents, action), pager(page, last < total, turnTo, range)];
    });
  };
  const turnTo = (page) => {
    if (signal.aborted) return;
    remember({ name: name.value, state: state.value, page: page > 1 && page });
    show(page);
  };

  afterTyping(name, () => turnTo(1));
  state.addEventListener("change", () => turnTo(1));
  show(wholeNumber(params, "page"));
  return h("div", { class: "documents" }, h("div", { class: "row" }, name, state), region);
}

/** Calls `action` at each pause, but not while an input method is composing. */
export function afterTyping(input, action) {
  let timer;
  const typed = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(action, TYPING_PAUSE);
  };
  input.addEventListener("input", typed);
  input.addEventListener("compositionend", typed);
}

/** What tells a document, or its chunk, from another of the same name. */
export function originOf({ source, meta = {} }) {
  return dotted(source, fieldsLine(meta));
}

export function emptyStore() {
  return empty(t("store.empty"), t("store.empty.advice"));
}

function table(documents, action) {
  const heading = (key, look) => h("th", { class: look, scope: "col" }, t(`documents.${key}`));
  const head = [
    heading("file"),
    heading("state"),
    heading("pages", "figure wide"),
    heading("chunks", "figure"),
    heading("size", "figure wide"),
    heading("modified", "figure wide"),
    action && h("td"),
  ];
  const rows = documents.map((record) => {
    const about = [h("small", null, record.title), h("span", { class: "origin" }, originOf(record))];
    return h(
      "tr",
      null,
      h("td", { class: "name" }, documentLink(record), about),
      h("td", null, stateBadges(record)),
      h("td", { class: "figure wide" }, record.page_count ? number(record.page_count) : "–"),
      h("td", { class: "figure" }, number(record.chunk_count)),
      h("td", { class: "figure wide" }, record.file_size ? bytes(record.file_size) : "–"),
      h("td", { class: "figure wide" }, day(record.modified)),
      action && h("td", { class: "figure" }, action(record)),
    );
  });
  return h("table", null, h("thead", null, h("tr", null, head)), h("tbody", null, rows));
}
