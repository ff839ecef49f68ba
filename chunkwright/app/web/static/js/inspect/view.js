// Inspect: the list of documents, or one of them.

import { get } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { documentList } from "../parts/documents.js";
import { empty, load } from "../parts/states.js";
import { link } from "../route.js";
import { inspector } from "./inspector.js";
import { quoteFinder } from "./quote.js";

export function inspectView(params, signal) {
  const id = params.get("doc");
  if (!id) {
    const list = h("div", { class: "card" }, documentList(params, signal));
    return h("div", { class: "view" }, h("h1", null, t("inspect.choose")), quoteFinder(params, signal), list);
  }
  let opened;
  const open = async (loading) => {
    try {
      const read = (...path) => get(["documents", ...path], {}, loading);
      const [record, chunks, pages, outline, chunking] = await Promise.all([
        read(id),
        ...["chunks", "pages", "outline"].map((part) => read(id, part)),
        get("chunking", {}, loading),
      ]);
      const outer = record.outer_id && (await read(record.outer_id).catch(() => null));
      opened = inspector({ record, outer, chunks, pages, outline, chunking }, params, loading);
      return opened.content;
    } catch (error) {
      if (error.status !== 404) throw error;
      return gone();
    }
  };
  return load(h("div", { class: "inspect" }), signal, open, () => opened?.start());
}

function gone() {
  const ways = [
    h("a", { href: link("inspect") }, t("inspect.choose")),
    h("a", { href: link("search") }, t("inspect.gone.search")),
  ];
  return empty(t("inspect.gone"), t("inspect.gone.why"), h("span", { class: "row ways" }, ways));
}
