// A document's unread pages, the files inside it, its account of characters, and its file.

import { get } from "../api.js";
import { button, h } from "../dom.js";
import { bytes, day, number, t } from "../language.js";
import { webLink } from "../parts/chunk.js";
import { account } from "../parts/account.js";
import { facts } from "../parts/controls.js";
import { stateBadges } from "../parts/documents.js";
import { load } from "../parts/states.js";
import { link } from "../route.js";

const INNER_LISTED = 50;

/** `showPage` is null where the pages cannot be drawn. */
export function detailsPane(record, showPage, signal) {
  const card = (title, content) => h("section", { class: "card" }, h("h2", null, title), content);
  const unread = record.unread.map(({ page, cause }) => {
    if (!page) return [t("page.unread"), cause]; // a sheet or a slide, which the cause names
    const label = t("page.number", { page: `${page}` });
    return [showPage ? button(label, () => showPage(page)) : label, cause];
  });
  const file = facts([
    [t("documents.state"), stateBadges(record)],
    [t("details.title"), record.title],
    [t("details.source"), record.source],
    [t("details.path"), webLink(record.path, record.path) || record.path],
    [t("filter.type"), record.file_type],
    [t("documents.size"), record.file_size && bytes(record.file_size)],
    [t("documents.modified"), day(record.modified)],
    [t("total.vectors"), `${number(record.vector_count)} / ${number(record.chunk_count)}`],
    ...Object.entries(record.meta).map(([name, value]) => [h("code", null, name), `${value}`]),
  ]);
  const cards = [
    unread.length > 0 && card(t("details.unread"), facts(unread)),
    record.inner_count > 0 && card(t("details.inner", { n: record.inner_count }), innerFiles(record, signal)),
    record.account.read > 0 && card(t("account.title"), account(record.account)),
    card(t("documents.file"), file),
  ];
  return { element: h("div", { class: "pane details", tabindex: 0 }, cards) };
}

function innerFiles(outer, signal) {
  const item = (record) =>
    h(
      "li",
      null,
      h("a", { href: link("inspect", { doc: record.doc_id }) }, nameWithin(outer, record)),
      record.chunk_count > 0 && h("small", null, t("count.chunks", { n: record.chunk_count })),
      record.status !== "ok" && stateBadges(record),
      record.cause && h("small", { class: "cause", title: record.cause }, record.cause),
    );
  return load(h("div"), signal, async (loading) => {
    const query = { inside: outer.doc_id, limit: INNER_LISTED };
    const { total, documents } = await get("documents", query, loading);
    const all = { href: link("inspect", { name: `${outer.file}/` }) };
    return [
      h("ul", { class: "inner" }, documents.map(item)),
      total > documents.length && h("a", all, t("overview.all_problems", { n: total })),
    ];
  });
}

export function nameWithin(outer, { file }) {
  return outer && file.startsWith(`${outer.file}/`) ? file.slice(outer.file.length + 1) : file;
}
