// Questions that must be answered before the page goes on. Each resolves to whether it was accepted.

import { button, fill, h } from "./dom.js";
import { t } from "./language.js";

export function confirmed(title, text, action) {
  return ask(title, h("p", null, text), h("button", { class: "danger" }, action));
}

/** `submit` throws if the token is wrong, and the dialog then stays. */
export function askToken(submit) {
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  const body = [h("p", null, t("token.text")), h("label", { class: "field" }, t("token.label"), input)];
  const accept = h("button", { class: "primary" }, t("token.submit"));
  return ask(t("token.title"), body, accept, () => submit(input.value));
}

function ask(title, body, accept, check) {
  const problem = h("p", { class: "problem", role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    try {
      await check?.();
      dialog.close("accepted");
    } catch (error) {
      fill(problem, error.message);
    }
  };
  const actions = h(
    "div",
    { class: "row actions" },
    button(t("cancel"), () => dialog.close()),
    accept,
  );
  const form = h("form", { onsubmit }, h("h2", null, title), body, problem, actions);
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "accepted");
    });
  });
}
