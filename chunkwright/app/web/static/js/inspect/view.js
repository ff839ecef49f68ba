// Inspect: the list of documents, or one of them.

import { get } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { documentList } from "../parts/documents.js";
import { load } from "../parts/states.js";
import { inspector } from "./inspector.js";

export function inspectView(params, signal) {
  const id = params.get("doc");
  if (!id) {
    const list = h("div", { class: "card" }, documentList(params, signal));
    return h("div", { class: "view" }, h("h1", null, t("inspect.choose")), list);
  }
  let opened;
  const open = async (loading) => {
    const [record, chunks, pages] = await Promise.all(
      [[], ["chunks"], ["pages"]].map((part) => get(["documents", id, ...part], {}, loading)),
    );
    opened = inspector({ record, chunks, pages }, params, loading);
    return opened.content;
  };
  return load(h("div", { class: "inspect" }), signal, open, () => opened.start());
}
