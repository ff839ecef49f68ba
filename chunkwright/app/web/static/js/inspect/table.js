// A table in one piece, whatever parts it was cut into, and as a file.

import { address, get } from "../api.js";
import { button, h } from "../dom.js";
import { t } from "../language.js";
import { chunkBody, placeOf } from "../parts/chunk.js";
import { dotted } from "../parts/controls.js";
import { load, notice } from "../parts/states.js";
import { marked } from "../parts/text.js";

/** Gives a function from a chunk to the button that opens its table, if it is part of one. */
export function tableOpeners(record, chunks) {
  const ids = [...new Set(chunks.map((chunk) => chunk.table_id).filter(Boolean))];
  return ({ table_id: id }) =>
    id && button(t("table.open"), () => openTable(record, ids.indexOf(id) + 1), { class: "quiet whole" });
}

function openTable({ doc_id: docId, revision }, number) {
  const path = ["documents", docId, "tables", number];
  const title = t("table.title", { number });
  const open = new AbortController();
  const about = h("span", { class: "muted" });
  const href = address([...path, "csv"], { revision });
  const download = h("a", { href, hidden: true }, t("table.download"));
  const body = load(h("div", { class: "whole-table", tabindex: 0 }), open.signal, async (loading) => {
    const whole = await get(path, { revision }, loading);
    const shown = Math.max(...whole.table.cells.map((cell) => cell.row + cell.row_span));
    about.append(dotted(placeOf(whole), t("table.rows", { n: whole.row_count })));
    download.hidden = false;
    return [
      shown < whole.row_count && notice(t("table.cut_short", { n: shown })),
      whole.caption && h("p", null, marked(whole.caption)),
      chunkBody({ text: "", table: whole.table }),
    ];
  });
  const close = () => {
    open.abort();
    dialog.remove();
  };
  const closer = button(t("table.close"), () => dialog.close());
  const header = h("header", null, h("h2", null, title), about, download, closer);
  const dialog = h("dialog", { class: "wide", "aria-label": title, onclose: close }, header, body);
  // Within the view, so that it goes when the user leaves by Back.
  document.querySelector(".inspect").appendChild(dialog).showModal();
}
