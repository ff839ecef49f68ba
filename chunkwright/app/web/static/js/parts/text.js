// A document's text as nodes. Three marks become elements with no attributes, and all else stays text.

import { h } from "../dom.js";

const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/** A chunk's or a cell's text, with each of `terms` highlighted. */
export function marked(text, terms = []) {
  return nodes(terms.length ? text.split(termPattern(terms)) : [text]);
}

/** One of a hit's `highlights`, which are escaped HTML whose only tag is <mark>. */
export function highlighted(fragment) {
  const unescaped = (piece) => piece.replace(/&(?:amp|lt|gt|quot|#x27);/g, (entity) => ENTITIES[entity]);
  return nodes(fragment.split(/<\/?mark>/).map(unescaped));
}

/** Every second piece is highlighted. A fragment may begin or end inside <sup> or <del>. */
function nodes(pieces) {
  const open = [document.createDocumentFragment()];
  pieces.forEach((piece, place) => {
    piece.split(/<(\/?(?:su[bp]|del))>/).forEach((part, index) => {
      if (index % 2 === 0) open.at(-1).append(place % 2 ? h("mark", null, part) : part);
      else if (!part.startsWith("/")) open.push(open.at(-1).appendChild(h(part)));
      else if (open.length > 1) open.pop();
    });
  });
  return open[0];
}

function termPattern(terms) {
  const whole = (term) => {
    const literal = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return `${/^\w/.test(term) ? "\\b" : ""}${literal}${/\w$/.test(term) ? "\\b" : ""}`;
  };
  return new RegExp(
    `(${terms
      .toSorted((a, b) => b.length - a.length)
      .map(whole)
      .join("|")})`,
  );
}
