// A table hit: its header and the rows that matched, and the others on request.

import { button, h } from "../dom.js";
import { t } from "../language.js";
import { chunkBody } from "../parts/chunk.js";

const OPENING_ROWS = 4; // shown where no row matched, and a table of no more is shown whole

export function tableHit(hit) {
  const body = h("div", null, chunkBody(hit, hit.why.terms));
  const rows = [...body.querySelectorAll("tr")];
  for (const row of hit.rows) rows[row]?.classList.add("matched");
  const shown = shownRows(hit, rows.length);
  const folded = rows.filter((_, row) => !shown.has(row));
  for (const row of folded) row.hidden = true;
  const unfold = () => {
    for (const row of folded) row.hidden = false;
    more.remove();
  };
  const more = button(t("hit.all_rows", { n: folded.length }), unfold, { class: "quiet more" });
  if (folded.length) body.querySelector(".grid").after(more);
  return body;
}

function shownRows({ table, rows: matched }, count) {
  const run = (first, length) => Array.from({ length }, (_, step) => first + step);
  const isOpen = !matched.length || count <= table.header_rows + OPENING_ROWS;
  const shown = new Set([...run(0, table.header_rows + (isOpen ? OPENING_ROWS : 0)), ...matched]);
  // A merged cell's rows stay together, or it would slide into the rows below them.
  const merged = table.cells.filter((cell) => cell.row_span > 1).map((cell) => run(cell.row, cell.row_span));
  for (const row of shown) {
    for (const other of merged.filter((rows) => rows.includes(row)).flat()) shown.add(other);
  }
  return shown;
}
