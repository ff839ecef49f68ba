// The user's own fields: rows to type them in, and a line that shows them.

import { storeStatus } from "../api.js";
import { button, fill, h, select } from "../dom.js";
import { t } from "../language.js";

const JSON_SCALAR = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/;

/** The number, true or false that `text` spells, and else the text. A long number keeps every digit. */
export function typed(text) {
  return JSON_SCALAR.test(text) ? (JSON.rawJSON ?? JSON.parse)(text) : text;
}

export function fieldsLine(meta) {
  const shown = ([name, value]) => `${name}: ${[value].flat().join(t("list.separator"))}`;
  return Object.entries(meta).map(shown).join(" · ");
}

/** Where the store cannot be used, the view's own request says why. */
export function storeChoices() {
  return storeStatus({ whole: true }).catch(() => ({ sources: {}, types: {}, fields: {} }));
}

/** Each of `given`, and of what `read` returns, is [name, value], then one of `tests` if there are any. */
export function fieldRows(invitation, given, tests = []) {
  const [names, values] = ["names", "values"].map((each) => h("datalist", { id: `field-${each}` }));
  const offer = async (name) => {
    const fields = new Map(Object.entries((await storeChoices()).fields));
    const options = (texts) => [...texts].map((value) => h("option", { value }));
    fill(names, options(fields.keys()));
    fill(values, options(fields.get(name.trim()) ?? []));
  };
  const input = (label, list, value) =>
    h("input", { value, list: list.id, placeholder: label, "aria-label": label, autocomplete: "off" });
  const row = ([name, value, test]) => {
    const controls = [input(t("fields.name"), names, name), input(t("fields.value"), values, value)];
    const labelled = tests.map((each) => [each, t(`fields.${each}`)]);
    const menu = tests.length > 0 && select({ "aria-label": t("fields.test") }, labelled, test);
    const remove = button("×", () => made.remove(), { class: "quiet", "aria-label": t("fields.remove") });
    const onfocusin = () => offer(controls[0].value);
    const made = h("li", { class: "row", onfocusin }, controls[0], menu, controls[1], remove);
    return made;
  };
  const rows = h("ul", null, given.map(row));
  const add = () => rows.appendChild(row([])).firstChild.focus();
  const adder = button(`+ ${invitation}`, add, { class: "quiet" });
  return {
    element: h("div", { class: "own-fields" }, rows, adder, names, values),
    read: () =>
      [...rows.children]
        .map((each) => [...each.querySelectorAll("input"), ...each.querySelectorAll("select")])
        .map((controls) => controls.map((control) => control.value.trim()))
        .filter(([name, value]) => name || value),
  };
}
