// Uploading and deleting, with a line for how each went.

import { send, storeStatus } from "../api.js";
import { confirmed } from "../dialogs.js";
import { button, fill, h } from "../dom.js";
import { bytes, t } from "../language.js";
import { documentLink, stateBadges } from "../parts/documents.js";

export function changes(refresh) {
  const log = h("ul", { class: "log", "aria-live": "polite" });
  const report = async (line, work) => {
    try {
      fill(line, await work());
    } catch (error) {
      fill(line, h("span", { class: "problem" }, error.message));
    }
  };

  const uploadAll = async (files) => {
    const lines = files.map(({ name }) => h("li", { class: "muted" }, t("upload.reading", { name })));
    log.append(...lines);
    for (const [place, file] of files.entries()) await report(lines[place], () => upload(file));
    refresh();
  };
  const onchange = () => {
    uploadAll([...input.files]);
    input.value = "";
  };
  const ondrop = (event) => {
    event.preventDefault();
    uploadAll([...event.dataTransfer.files]);
  };
  const input = h("input", { type: "file", multiple: true, hidden: true, onchange });
  const chooser = button(t("upload.choose"), () => input.click(), { class: "primary" });
  const ondragover = (event) => event.preventDefault();
  const uploader = h("div", { class: "row drop", ondrop, ondragover }, chooser, t("upload.drop"), input);

  const remove = async ({ doc_id: id, file: name, source }) => {
    const warning = t(source === "uploads" ? "delete.upload" : "delete.file", { name });
    if (!(await confirmed(t("delete.title"), warning, t("delete.action")))) return;
    await report(log.appendChild(h("li", { class: "muted" })), async () => {
      await send("DELETE", ["documents", id]);
      return t("delete.done", { name });
    });
    refresh();
  };
  const deleter = (record) =>
    button(t("delete.action"), () => remove(record), {
      class: "quiet",
      "aria-label": `${t("delete.action")} ${record.file}`,
    });

  return { uploader, deleter, log };
}

async function upload(file) {
  // The server would close the connection early, which a browser reports with no reason.
  const { max_upload: limit } = await storeStatus();
  if (file.size > limit) throw new Error(t("upload.too_large", { name: file.name, limit: bytes(limit) }));
  const form = new FormData();
  form.append("file", file);
  const record = await send("POST", "documents", form).catch(async (error) => {
    if (error.status !== 409) throw error;
    const warning = t("replace.text", { name: file.name });
    if (await confirmed(t("replace.title"), warning, t("replace.action"))) {
      return send("POST", "documents", form, { replace: true });
    }
    throw new Error(t("replace.declined", { name: file.name }));
  });
  return [documentLink(record), stateBadges(record), t("count.chunks", { n: record.chunk_count })];
}
