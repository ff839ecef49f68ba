// The panel of filters.

import { get } from "../api.js";
import { h, select } from "../dom.js";
import { t } from "../language.js";
import { field } from "../parts/controls.js";
import { afterTyping } from "../parts/documents.js";
import { fieldRows, storeChoices } from "../parts/fields.js";
import { load } from "../parts/states.js";
import { link } from "../route.js";
import { conditionsOf, conditionValues, filterCount, FILTERS, TESTS } from "./asking.js";

const KINDS = ["text", "table", "image", "comment"];
const KEPT = ["q", "mode", "audience"]; // when the filters are cleared
const FILES_OFFERED = 20;

/** Its named controls belong to the form around it. `conditions` gives the rest of the address. */
export function filterPanel(params, onchange, signal) {
  const named = (name) => ({ id: `filter-${name}`, name });
  const input = (name, attributes) => h("input", { ...named(name), value: params.get(name), ...attributes });
  const menu = (name, choices = params.getAll(name).map((value) => [value, value])) =>
    select({ ...named(name), onchange }, [["", t("filter.any")], ...choices], params.get(name));
  const kinds = KINDS.map((kind) => [kind, t(`kind.${kind}`)]);
  const controls = {
    file: input("file", { placeholder: t("filter.file.hint"), list: "files" }),
    source: menu("source"),
    type: menu("type"),
    kind: menu("kind", kinds),
    since: input("since", { type: "date" }),
    until: input("until", { type: "date" }),
    site: input("site", { placeholder: "example.edu" }),
    author: input("author"),
  };
  const own = fieldRows(t("fields.add"), conditionsOf(params), Object.keys(TESTS));
  const offer = async () => {
    const { sources, types } = await storeChoices();
    addChoices(controls.source, sources);
    addChoices(controls.type, types);
  };
  const count = filterCount(params);
  const cleared = link("search", Object.fromEntries([...params].filter(([name]) => KEPT.includes(name))));
  const element = h(
    "details",
    { class: "filters", open: count > 0, ontoggle: offer },
    h("summary", null, t("filter.label"), count > 0 && ` (${count})`),
    h(
      "div",
      { class: "fields" },
      FILTERS.map((name) => field(t(`filter.${name}`), controls[name])),
    ),
    fileList(controls.file, controls.source, signal),
    h("fieldset", null, h("legend", null, t("filter.meta")), own.element),
    h(
      "div",
      { class: "row actions" },
      count > 0 && h("a", { href: cleared }, t("filter.clear")),
      h("button", { id: "apply" }, t("filter.apply")),
    ),
  );
  return { element, conditions: () => conditionValues(own.read()) };
}

function addChoices(menu, counts) {
  const present = new Set([...menu.options].map((option) => option.value));
  const names = Object.keys(counts).filter((name) => !present.has(name));
  menu.append(...names.sort().map((name) => new Option(name, name)));
}

function fileList(input, source, signal) {
  const list = h("datalist", { id: "files" });
  const options = async (loading) => {
    const query = { q: input.value.trim(), source: source.value, limit: FILES_OFFERED };
    const { documents } = await get("documents", query, loading);
    return [...new Set(documents.map((record) => record.file))].map((value) => h("option", { value }));
  };
  const offer = () => load(list, signal, options);
  input.addEventListener("focus", offer);
  afterTyping(input, offer);
  return list;
}
