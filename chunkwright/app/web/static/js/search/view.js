// Search: the form, and one column of hits or three.

import { storeStatus } from "../api.js";
import { h, shortcuts } from "../dom.js";
import { t } from "../language.js";
import { emptyStore } from "../parts/documents.js";
import { queryReport } from "../parts/queries.js";
import { empty, load } from "../parts/states.js";
import { searchForm } from "./form.js";
import { results } from "./results.js";

export function searchView(params, signal) {
  const form = searchForm(params, signal);
  shortcuts({ "/": () => form.elements.q.select() }, signal);
  return h(
    "div",
    { class: params.get("mode") === "compare" ? "view search compare" : "view search" },
    h("h1", { class: "unseen" }, t("view.search")),
    form,
    params.get("q")?.trim()
      ? results(params, signal)
      : [queryReport("popular", params.get("audience"), signal), load(h("div"), signal, welcome)],
  );
}

async function welcome() {
  const { totals } = await storeStatus();
  if (!totals.chunks) return emptyStore();
  const documents = t("count.documents", { n: totals.documents });
  const chunks = t("count.chunks", { n: totals.chunks });
  return empty(t("search.welcome", { documents, chunks }), t("search.welcome.advice"));
}
