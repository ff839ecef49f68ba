// The box, the mode and the filters. Each named control becomes a value in the address.

import { h, select } from "../dom.js";
import { t } from "../language.js";
import { switcher } from "../parts/controls.js";
import { offered } from "../parts/queries.js";
import { go, link } from "../route.js";
import { modeOf, MODES } from "./asking.js";
import { filterPanel } from "./filters.js";

export function searchForm(params, signal) {
  const filters = filterPanel(params, () => submit(), signal);
  const submit = (changes) =>
    go(link("search", { ...Object.fromEntries(new FormData(form)), ...filters.conditions(), ...changes }));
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
      filters.element,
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
