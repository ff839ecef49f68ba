// A chunk's content, and what is said about it.

import { h } from "../dom.js";
import { percent, t } from "../language.js";
import { link } from "../route.js";
import { badge } from "./controls.js";
import { marked } from "./text.js";

const DOUBTFUL_OCR = 0.85; // as the review's rule has it
const SHORT_LABEL = 7;
const MOST_PLACEHOLDERS = 6;
const ANCHOR = /(?<=^|, |– )(paragraph|table|line|row|slide|sheet|cell) ([^,]+?)(?=$|, | –)/g;
const FIGURE = /^[-+−(（$¥€£]*\d[\d,.]*[%)）]*(<sup>[^<]*<\/sup>)?$/;

export function chunkLink(chunk) {
  return link("inspect", { doc: chunk.doc_id, chunk: chunk.id });
}

/** A link to where a crawled document came from. Only a web address can be one. */
export function webLink(address, label) {
  const isWeb = /^https?:\/\//i.test(address);
  return isWeb && h("a", { href: address, target: "_blank", rel: "noreferrer" }, label);
}

export function chunkBody(chunk, terms) {
  if (!chunk.table) return paragraphs(chunk.text, terms);
  // The text is the caption, the same cells as markup, and any note, with an empty line between them.
  const parts = chunk.text.split("\n\n");
  const at = parts.findLastIndex((part) => /^(\| .*\n\| --- |<table>\n?<tr>)/.test(part));
  const [above, below] = [parts.slice(0, Math.max(0, at)), parts.slice(at + 1)].map((each) => each.join("\n"));
  return [above && paragraphs(above, terms), grid(chunk.table, terms), below && paragraphs(below, terms)];
}

export function chunkBadges(chunk) {
  return [chunk.kind !== "text" && badge(t(`kind.${chunk.kind}`), chunk.kind), ocrBadge(chunk)];
}

export function ocrBadge({ ocr }) {
  if (ocr === null) return null;
  return badge(`OCR ${percent(ocr)}`, ocr < DOUBTFUL_OCR ? "ocr bad" : "ocr", t("chunk.confidence"));
}

export function placeholders(images) {
  const rest = images.slice(MOST_PLACEHOLDERS);
  return [
    images.slice(0, MOST_PLACEHOLDERS).map((name) => badge(t("chunk.image", { name }), "image placeholder")),
    rest.length > 0 && badge(`+${rest.length}`, "image placeholder", rest.join(" ")),
  ];
}

export function sectionOf(chunk) {
  return marked(chunk.section.join(" › "));
}

export function placeOf({ pages, anchor }) {
  if (!pages.length) return anchor?.replace(ANCHOR, (_, noun, place) => t(`anchor.${noun}`, { place }));
  const isRun = pages.length > 1 && pages.at(-1) - pages[0] === pages.length - 1;
  return t("chunk.pages", {
    n: pages.length,
    pages: isRun ? `${pages[0]}–${pages.at(-1)}` : pages.join(", "),
  });
}

/** File, place and any section, as a link to the chunk on its page. */
export function citation(chunk, attributes) {
  return h(
    "a",
    { class: "citation", href: chunkLink(chunk), title: chunk.citation, ...attributes },
    h("strong", null, chunk.file),
    " ",
    h("span", { class: "place" }, placeOf(chunk)),
    chunk.section?.length > 0 && h("span", { class: "section" }, sectionOf(chunk)),
  );
}

function paragraphs(text, terms) {
  return h(
    "div",
    { class: "prose" },
    text.split("\n").map((line) => h("p", null, marked(line, terms))),
  );
}

function grid({ cells, header_rows: headerRows }, terms) {
  const slots = [];
  let width = 0;
  for (const cell of cells) {
    for (let row = cell.row; row < cell.row + cell.row_span; row++) {
      slots[row] ??= [];
      for (let across = 0; across < cell.column_span; across++) slots[row][cell.column + across] = cell;
    }
    width = Math.max(width, cell.column + cell.column_span);
  }
  const cellAt = (row, column) => {
    const cell = slots[row]?.[column];
    const tag = row < headerRows ? "th" : "td";
    if (!cell) return h(tag); // the record leaves out empty cells
    if (cell.row !== row || cell.column !== column) return null;
    const spans = { rowspan: cell.row_span, colspan: cell.column_span };
    return h(tag, { ...spans, class: lookOf(cell.text) }, "\u2003".repeat(cell.indent ?? 0), marked(cell.text, terms));
  };
  const rowAt = (_, row) =>
    h(
      "tr",
      null,
      Array.from({ length: width }, (_, column) => cellAt(row, column)),
    );
  return h("div", { class: "grid" }, h("table", null, h("tbody", null, Array.from(slots, rowAt))));
}

/** Chinese breaks anywhere, so a crowded table would squeeze a label to one character a line. */
function lookOf(text) {
  if (FIGURE.test(text)) return "figure";
  return text.length <= SHORT_LABEL ? "short" : "long";
}
