// A document's unread pages, its account of characters, and its file.

import { button, h } from "../dom.js";
import { bytes, day, number, t } from "../language.js";
import { webLink } from "../parts/chunk.js";
import { account } from "../parts/account.js";
import { facts } from "../parts/controls.js";
import { stateBadges } from "../parts/documents.js";

/** `showPage` is false where the pages cannot be drawn. */
export function detailsPane(record, showPage) {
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
    record.account.read > 0 && card(t("account.title"), account(record.account)),
    card(t("documents.file"), file),
  ];
  return { element: h("div", { class: "pane details", tabindex: 0 }, cards) };
}
