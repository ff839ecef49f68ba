// For a document with no pages to show: its sections, each with its place and its count of chunks.

import { button, h } from "../dom.js";
import { t } from "../language.js";
import { placeOf } from "../parts/chunk.js";
import { dotted } from "../parts/controls.js";
import { marked } from "../parts/text.js";
import { makeCurrent, reveal } from "./scrolling.js";

export function outlinePane(chunks, choose) {
  const entryOf = new Map();
  const entries = runs(chunks).flatMap((run, place, all) => {
    const [first] = run;
    const headings = newHeadings(first.section, all[place - 1]?.[0].section ?? []);
    const about = dotted(placeOf(first), run.length > 1 && t("count.chunks", { n: run.length }));
    const made = headings.map(({ text, depth }, index) => {
      const label = [h("span", null, marked(text)), index === headings.length - 1 && h("small", null, about)];
      const attributes = { class: depth ? null : "top", style: { paddingLeft: `${0.6 + depth}rem` } };
      return button(label, () => choose(first, pane), attributes);
    });
    for (const chunk of run) entryOf.set(chunk, made.at(-1));
    return made;
  });
  const list = h(
    "ol",
    null,
    entries.map((entry) => h("li", null, entry)),
  );
  const scroller = h("nav", { class: "pane", "aria-label": t("inspect.outline") }, list);
  const bar = h("div", { class: "toolbar" }, h("h2", null, t("inspect.outline")));
  const pane = {
    element: h("section", { class: "side outline" }, bar, scroller),
    light(item, scroll) {
      makeCurrent(scroller, entryOf.get(item));
      if (scroll && entryOf.has(item)) reveal(scroller, [entryOf.get(item)]);
    },
    showPage() {},
  };
  return pane;
}

/** Neighbours under the same headings. */
function runs(chunks) {
  const found = [];
  for (const chunk of chunks) {
    if (found.at(-1)?.[0].section.join("\n") === chunk.section.join("\n")) found.at(-1).push(chunk);
    else found.push([chunk]);
  }
  return found;
}

/** Those that the section before does not share, and always the innermost. */
function newHeadings(section, before) {
  if (!section.length) return [{ text: t("inspect.no_heading"), depth: 0 }];
  const firstNew = section.findIndex((text, depth) => text !== before[depth]);
  return section.map((text, depth) => ({ text, depth })).slice(firstNew);
}
