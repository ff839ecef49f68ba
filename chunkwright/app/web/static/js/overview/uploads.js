// Uploading, with a line for each file. A failure stays until it is dismissed, whatever becomes of the view.

import { forgetStatus, send, storeStatus } from "../api.js";
import { confirmed } from "../dialogs.js";
import { button, fill, h } from "../dom.js";
import { bytes, t } from "../language.js";
import { dotted, singleButton } from "../parts/controls.js";
import { documentLink, stateBadges } from "../parts/documents.js";
import { fieldRows, typed } from "../parts/fields.js";
import { keptList } from "../parts/kept.js";

const LOCKS = {
  "encrypted: give its password with --password": "upload.locked",
  "encrypted: the password is wrong": "upload.wrong_password",
};

// Each failure has its upload's id, name and fields, and the server's `message` or else a `key` of our words.
const failures = keptList("localStorage", "uploads");
const uploads = new Map(); // of this page, by id: each with its file, and its `record` once it is read
const news = new EventTarget();
let queue = Promise.resolve();
let ownFields = [];

addEventListener("pagehide", () => {
  for (const upload of uploads.values()) if (upload.waiting) fail(upload, { key: "upload.interrupted" });
});

/** `refresh` is called once all the files are read. */
export function uploader(refresh, signal) {
  const fields = fieldRows(t("upload.fields"), ownFields);
  signal.addEventListener("abort", () => (ownFields = fields.read()));
  const start = (files) => {
    for (const file of files) enqueue({ id: `${Math.random()}`, fields: fields.read() }, file);
  };
  const ondrop = (event) => {
    event.preventDefault();
    start(event.dataTransfer.files);
  };
  const input = fileInput(start, { multiple: true });
  const chooser = button(t("upload.choose"), () => input.click(), { class: "primary" });
  const ondragover = (event) => event.preventDefault();
  const drop = h("div", { class: "row drop", ondrop, ondragover }, chooser, t("upload.drop"), input);

  const [log, failed] = [h("ul", { class: "log", "aria-live": "polite" }), h("ul", { class: "failures" })];
  const all = button(t("upload.dismiss_all"), () => dismiss(() => true), { class: "quiet" });
  const show = () => {
    const lines = [...uploads.values()].filter((each) => each.waiting || each.record).map(progressLine);
    fill(log, lines);
    // Lines that stay are left alone, since a password may be half typed in one.
    const due = new Map(failures.read().map((each) => [each.id, each]));
    for (const line of [...failed.children]) if (!due.delete(line.dataset.id)) line.remove();
    failed.append(...[...due.values()].map(failureLine));
    all.hidden = failed.children.length < 2;
  };
  news.addEventListener("change", show, { signal });
  news.addEventListener("done", refresh, { signal });
  addEventListener("storage", show, { signal });
  show();
  return h("section", { class: "card uploads" }, drop, fields.element, failed, all, log);
}

function fileInput(chosen, attributes) {
  const onchange = ({ target }) => {
    chosen([...target.files]);
    target.value = "";
  };
  return h("input", { type: "file", hidden: true, onchange, ...attributes });
}

function progressLine({ name, record }) {
  if (!record) return h("li", { class: "muted" }, t("upload.reading", { name }));
  const count = t("count.chunks", { n: record.chunk_count });
  return h("li", null, documentLink(record), stateBadges(record), dotted(count, record.cause));
}

function failureLine(failure) {
  const { id, name, key, message, limit } = failure;
  return h(
    "li",
    { class: "notice bad", "data-id": id },
    h("span", { role: "alert" }, message ?? t(key, { name, limit: limit && bytes(limit) })),
    Object.values(LOCKS).includes(key) && passwordForm(failure),
    singleButton(t("upload.dismiss"), () => dismiss((each) => each.id === id), { class: "quiet" }),
  );
}

/** A reload forgets the file itself, which is then chosen again. The password is never kept. */
function passwordForm({ id, name, fields, stored }) {
  const label = t("upload.password");
  const attributes = { type: "password", required: true, autocomplete: "off" };
  const password = h("input", { ...attributes, placeholder: label, "aria-label": label });
  const file = uploads.get(id)?.file;
  const retry = ([chosen]) => {
    dismiss((each) => each.id === id);
    enqueue({ id, fields }, chosen, password.value, stored && chosen.name === name);
  };
  const input = !file && fileInput(retry);
  const onsubmit = (event) => {
    event.preventDefault();
    if (file) retry([file]);
    else input.click();
  };
  const submit = h("button", null, t(file ? "upload.unlock" : "upload.unlock_again"));
  return h("form", { class: "row", onsubmit }, password, submit, input);
}

function enqueue({ id, fields }, file, password, replace) {
  const upload = { id, name: file.name, fields, file, waiting: true };
  uploads.set(id, upload);
  tell("change");
  const turn = (queue = queue.then(async () => {
    try {
      upload.record = await post(upload, password, replace);
      // An archive or a mail is stored even if a file in it is locked.
      const key = lockOf(upload.record.cause);
      if (key) fail(upload, { key, stored: true });
    } catch (error) {
      fail(upload, causeOf(error, upload.name));
    }
    upload.waiting = false;
    tell("change");
    if (turn !== queue) return;
    forgetStatus();
    tell("done");
  }));
}

async function post({ name, file, fields }, password, replace) {
  // The server would close the connection early, which a browser reports with no reason.
  const { max_upload: limit } = await storeStatus();
  if (file.size > limit) throw new Error(name, { cause: { key: "upload.too_large", limit } });
  const form = new FormData();
  form.append("file", file);
  form.append("meta", JSON.stringify(metaOf(fields)));
  if (password) form.append("password", password);
  return send("POST", "documents", form, { replace }).catch(async (error) => {
    if (error.status !== 409) throw error;
    if (await confirmed(t("replace.title"), t("replace.text", { name }), t("replace.action"))) {
      return send("POST", "documents", form, { replace: true });
    }
    throw new Error(name, { cause: { key: "replace.declined" } });
  });
}

/** A name that is given twice makes a list. A version such as 1.10 would not survive as a number. */
function metaOf(fields) {
  const value = ([, text]) => (/\.\d*0$/.test(text) ? text : typed(text));
  const entry = ([name, rows]) => [name, rows.length > 1 ? rows.map(value) : value(rows[0])];
  return Object.fromEntries([...Map.groupBy(fields, ([name]) => name)].map(entry));
}

function causeOf({ cause, message }, name) {
  if (cause?.key) return cause;
  if (lockOf(message)) return { key: lockOf(message) };
  return { message: message.startsWith(name) ? message : `${name}: ${message}` };
}

function lockOf(message) {
  return LOCKS[Object.keys(LOCKS).find((words) => message?.includes(words))];
}

function fail({ id, name, fields }, cause) {
  failures.write([...failures.read().filter((each) => each.id !== id), { id, name, fields, ...cause }]);
}

function dismiss(isMeant) {
  failures.write(failures.read().filter((each) => !isMeant(each)));
  tell("change");
}

function tell(what) {
  news.dispatchEvent(new Event(what));
}
