// Small pieces that several views use.

import { button, h } from "../dom.js";
import { t } from "../language.js";

export function badge(text, tone = "", title = null) {
  return h("span", { class: `badge ${tone}`, title }, text);
}

/** For what must not happen twice: a double click, or Enter held down, presses it once. */
export function singleButton(label, action, attributes) {
  const onkeydown = (event) => event.repeat && event.key === "Enter" && event.preventDefault();
  return button(label, (event) => event.detail > 1 || action(), { onkeydown, ...attributes });
}

export function field(label, control) {
  return h("label", { class: "field" }, label, control);
}

/** Buttons of which one is pressed. `choices` are pairs of a value and its label. */
export function switcher(name, label, choices, chosen, choose) {
  const buttons = choices.map(([value, text]) => {
    const press = (event) => {
      for (const each of buttons) each.setAttribute("aria-pressed", each === event.currentTarget);
      choose(value);
    };
    return button(text, press, { id: `${name}-${value}`, "aria-pressed": value === chosen });
  });
  return h("div", { class: "switcher", role: "group", "aria-label": label }, buttons);
}

export function pager(page, hasNext, turnTo, label = t("pager.page", { page })) {
  if (page === 1 && !hasNext) return null;
  return h(
    "nav",
    { class: "row pager", "aria-label": t("pager.label") },
    button(t("pager.previous"), () => turnTo(page - 1), { disabled: page === 1 }),
    h("span", { class: "muted" }, label),
    button(t("pager.next"), () => turnTo(page + 1), { disabled: !hasNext }),
  );
}

/** Pairs of a name and a value. Those without a value are left out. */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value);
  return h(
    "dl",
    { class: "facts" },
    given.map(([name, value]) => [h("dt", null, name), h("dd", null, value)]),
  );
}

export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}
