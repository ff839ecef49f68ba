// The box, the mode and the filters. Each named control becomes a value in the address.

import { storeStatus } from "../api.js";
import { h, select } from "../dom.js";
import { t } from "../language.js";
import { field, switcher } from "../parts/controls.js";
import { offered } from "../parts/queries.js";
import { go, link } from "../route.js";

const MODES = ["hybrid", "keyword", "vector", "compare"];
const KINDS = ["text", "table", "image", "comment"];
const FILTERS = ["file", "type", "kind", "since", "until", "site", "author", "meta"];
const KEPT = ["q", "mode", "audience"]; // when the filters are cleared

/** What the address asks of /api/search, but for the mode and the page. */
export function asked(params) {
  const values = Object.fromEntries(["q", "audience", ...FILTERS].map((name) => [name, params.get(name)]));
  return { ...values, meta: values.meta?.split(/[;；]/).map((pair) => pair.trim()) };
}

export function modeOf(params) {
  return MODES.find((mode) => mode === params.get("mode")) ?? MODES[0];
}

export function isFiltered(params) {
  return FILTERS.some((name) => params.get(name));
}

export function searchForm(params) {
  const submit = (changes) => go(link("search", { ...Object.fromEntries(new FormData(form)), ...changes }));
  const onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  const box = h("input", {
    id: "query",
    name: "q",
    type: "search",
    value: params.get("q"),
    maxlength: 2000,
    placeholder: t("search.placeholder"),
    "aria-label": t("view.search"),
    "data-start": !params.size,
  });
  const modes = MODES.map((mode) => [mode, t(`mode.${mode}`)]);
  const form = h(
    "form",
    { role: "search", autocomplete: "off", onsubmit },
    h(
      "div",
      { class: "row query" },
      box,
      audienceMenu(params.get("audience"), () => submit()),
      h("button", { id: "find", class: "primary" }, t("view.search")),
    ),
    h("input", { type: "hidden", name: "mode", value: params.get("mode") }),
    h(
      "div",
      { class: "options" },
      switcher("mode", t("mode.label"), modes, modeOf(params), (mode) => submit({ mode })),
      filters(params, () => submit()),
    ),
  );
  box.selectionStart = box.value.length;
  return form;
}

function audienceMenu(chosen, onchange) {
  const attributes = { id: "audience", name: "audience", "aria-label": t("audience.label"), hidden: !chosen };
  const choices = [["", t("audience.anyone")], ...(chosen ? [[chosen, chosen]] : [])];
  const menu = select({ ...attributes, title: t("audience.how"), onchange }, choices, chosen);
  offered().then(({ audiences }) => {
    menu.append(...audiences.filter((name) => name !== chosen).map((name) => new Option(name, name)));
    menu.hidden = menu.length < 2;
  });
  return menu;
}

function filters(params, onchange) {
  const named = (name) => ({ id: `filter-${name}`, name });
  const input = (name, attributes) => h("input", { ...named(name), value: params.get(name), ...attributes });
  const menu = (name, choices) =>
    select({ ...named(name), onchange }, [["", t("filter.any")], ...choices], params.get(name));
  const type = params.get("type");
  const controls = {
    file: input("file", { placeholder: "report.pdf" }),
    type: menu("type", type ? [[type, type]] : []),
    kind: menu(
      "kind",
      KINDS.map((kind) => [kind, t(`kind.${kind}`)]),
    ),
    since: input("since", { type: "date" }),
    until: input("until", { type: "date" }),
    site: input("site", { placeholder: "example.edu" }),
    author: input("author"),
    meta: input("meta", { placeholder: "team=legal; year:=2024" }),
  };
  const offer = ({ types }) =>
    Object.keys(types)
      .filter((each) => each !== type)
      .sort();
  storeStatus().then(
    (status) => controls.type.append(...offer(status).map((each) => h("option", null, each))),
    () => {}, // the region under the form reports a store that cannot be used
  );
  const count = FILTERS.filter((name) => params.get(name)).length;
  const cleared = link("search", Object.fromEntries([...params].filter(([name]) => KEPT.includes(name))));
  return h(
    "details",
    { class: "filters", open: count > 0 },
    h("summary", null, t("filter.label"), count > 0 && ` (${count})`),
    h(
      "div",
      { class: "fields" },
      FILTERS.map((name) => field(t(`filter.${name}`), controls[name])),
    ),
    h("div", { class: "row actions" }, count > 0 && h("a", { href: cleared }, t("filter.clear")), apply()),
  );
}

function apply() {
  return h("button", { id: "apply" }, t("filter.apply"));
}
