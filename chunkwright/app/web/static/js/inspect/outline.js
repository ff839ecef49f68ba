// The headings as a tree. Beside pages it can be put away, and on a narrow screen it lies over them.

import { button, fill, h } from "../dom.js";
import { t } from "../language.js";
import { placeOf } from "../parts/chunk.js";
import { marked } from "../parts/text.js";
import { makeCurrent, reveal } from "./scrolling.js";
import { headingTree, linkChunks } from "./sections.js";

const OPEN_UP_TO = 60; // headings; a longer outline begins folded
const NARROW = matchMedia("(width < 66rem)");

/** `showHeading` is given a heading, and the chunk that it leads to. */
export function outlinePane(outline, showHeading, hasPages) {
  const { roots, headings } = headingTree(outline);
  const rows = new Map(); // of the headings that have been unfolded so far
  let links = linkChunks(headings, []);

  const item = (heading) => {
    const name = heading.section.at(-1);
    const place = heading.box?.page ?? placeOf({ pages: [], anchor: heading.anchor });
    const press = () => {
      showHeading(heading, links.chunkOf(heading));
      mark(heading, false);
      unfold(true);
      if (hasPages && NARROW.matches) setShown(false);
    };
    const text = h("span", null, marked(name));
    const label = [text, " ", h("small", null, place)];
    const entry = button(label, press, { class: "entry", title: text.textContent });
    const branch = heading.children.length > 0 && h("ol", { hidden: true });
    const folding = { class: "fold", "aria-expanded": false, "aria-label": t("outline.fold", { name }) };
    const fold = branch ? button("", () => unfold(branch.hidden), folding) : h("span", { class: "fold" });
    const unfold = (isOpen) => {
      if (!branch) return;
      if (!branch.hasChildNodes()) fill(branch, heading.children.map(item));
      branch.hidden = !isOpen;
      fold.setAttribute("aria-expanded", isOpen);
    };
    rows.set(heading, { entry, unfold });
    if (headings.length <= OPEN_UP_TO || (heading.parent?.children ?? roots).length === 1) unfold(true);
    return h("li", null, fold, entry, branch);
  };
  const disclose = ({ parent }) => {
    if (!parent) return;
    disclose(parent);
    rows.get(parent).unfold(true);
  };
  const mark = (heading, scroll) => {
    if (heading) disclose(heading);
    makeCurrent(scroller, rows.get(heading)?.entry);
    if (heading && scroll) reveal(scroller, [rows.get(heading).entry]);
  };

  const list = h("ol", null, roots.map(item));
  const scroller = h("nav", { class: "pane", "aria-label": t("inspect.outline") }, list);
  const bar = h("div", { class: "toolbar" }, h("h2", null, t("inspect.outline")));
  const element = h("section", { class: "side outline" }, bar, scroller);
  const toggle = button(t("inspect.outline"), () => setShown(element.hidden), { class: "toggle" });
  const setShown = (isShown) => {
    element.hidden = !isShown;
    toggle.setAttribute("aria-pressed", isShown);
    reveal(scroller, [...scroller.querySelectorAll("[aria-current]")]);
  };
  setShown(!hasPages || (!NARROW.matches && headings.length > 1));

  return {
    element: headings.length > 0 && element,
    toggle: headings.length > 0 && hasPages && toggle,
    setChunks(chunks) {
      links = linkChunks(headings, chunks);
    },
    light(chosen, scroll) {
      mark(links.headingOf(chosen), scroll);
    },
    showPage(page) {
      const first = headings.find(({ box }) => box?.page === page);
      mark(first ?? headings.findLast(({ box }) => box?.page < page), true);
    },
  };
}
