// Deleting documents, with a line for how each went.

import { send } from "../api.js";
import { confirmed } from "../dialogs.js";
import { button, h } from "../dom.js";
import { t } from "../language.js";

export function deleting(refresh) {
  const log = h("ul", { class: "log", "aria-live": "polite" });
  const remove = async ({ doc_id: id, file: name, source }) => {
    const warning = t(source === "uploads" ? "delete.upload" : "delete.file", { name });
    const text = [warning, h("br"), h("small", null, source)];
    if (!(await confirmed(t("delete.title"), text, t("delete.action")))) return;
    await send("DELETE", ["documents", id]).then(
      () => log.append(h("li", { class: "muted" }, t("delete.done", { name }))),
      (error) => log.append(h("li", { class: "problem" }, error.message)),
    );
    refresh();
  };
  const deleter = (record) =>
    button(t("delete.action"), () => remove(record), {
      class: "quiet",
      "aria-label": `${t("delete.action")} ${record.file}`,
    });
  return { deleter, log };
}
