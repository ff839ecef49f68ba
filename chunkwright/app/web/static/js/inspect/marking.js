// Marks one stretch of text where it stands, over paragraphs and cells, and nowhere else that its words do.

import { h } from "../dom.js";

// Spaces, and what parts cells or headings, differ between the source's wording and the page.
const FIRM = /[^\s|›]/g;

/** `text` lies in one of the elements, or runs from the end of each into the next. */
export function markAcross(elements, text) {
  let rest = text.match(FIRM)?.join("") ?? "";
  for (const element of elements) {
    const characters = firmCharacters(element);
    const whole = characters.map(({ character }) => character).join("");
    const start = whole.includes(rest)
      ? whole.indexOf(rest)
      : characters.findIndex((_, at) => rest.startsWith(whole.slice(at)));
    if (start < 0) continue;
    const held = characters.slice(start, start + rest.length);
    rest = rest.slice(held.length);
    for (const [node, own] of Map.groupBy(held, (each) => each.node)) {
      const range = new Range();
      range.setStart(node, own[0].index);
      range.setEnd(node, own.at(-1).index + 1);
      range.surroundContents(h("mark"));
    }
  }
}

function firmCharacters(node) {
  if (!(node instanceof Text)) return [...node.childNodes].flatMap(firmCharacters);
  return [...node.data.matchAll(FIRM)].map(({ 0: character, index }) => ({ character, node, index }));
}
