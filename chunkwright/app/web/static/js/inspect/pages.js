// The pages, each an empty sheet of the right shape until it comes near the view.

import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { picture } from "../parts/sheet.js";
import { notice } from "../parts/states.js";
import { spreadLabels } from "./labels.js";
import { overlay } from "./overlay.js";
import { reveal, toTop } from "./scrolling.js";
import { pageTools } from "./tools.js";
import { isSideways } from "./turning.js";

const DWELL = 80; // milliseconds, so that pages that are only scrolled past are not drawn

export function pagePane(record, sizes, { choose, follow, showPage }, params, signal) {
  const marksOf = (chunks) => overlay(record, chunks, sizes, (item) => choose(item, pane));
  let marks = marksOf([]);
  const sheets = sizes.map((_, index) => h("div", { class: "sheet", "data-page": index + 1 }));
  const figures = sheets.map((sheet, index) => h("figure", null, marks.caption(index + 1), sheet));
  const scroller = h("div", { class: "pane pages", tabindex: 0, "aria-label": t("inspect.pages") }, figures);
  const pageOf = (sheet) => Number(sheet.dataset.page);

  const drawBoxes = (sheet) => {
    sheet.querySelector(".boxes")?.remove();
    spreadLabels(sheet.appendChild(marks.boxes(pageOf(sheet), tools.turn())));
  };
  const redrawBoxes = () => scroller.querySelectorAll(".sheet:has(.boxes)").forEach(drawBoxes);
  const draw = (sheet) => {
    const page = pageOf(sheet);
    if (!sizes[page - 1]) return fill(sheet, notice(t("page.undrawn")));
    const width = isSideways(tools.turn()) ? sheet.clientHeight : sheet.clientWidth;
    const [shown, wanted] = [sheet.querySelector("img"), picture(record.doc_id, page, width)];
    return drawBoxes(fill(sheet, shown?.src === wanted.src ? shown : wanted));
  };
  const timers = new Map();
  const near = watch(scroller, sheets, "50% 100%", signal, (sheet, isNear) => {
    clearTimeout(timers.get(sheet));
    if (isNear)
      timers.set(
        sheet,
        setTimeout(() => signal.aborted || draw(sheet), DWELL),
      );
    else fill(sheet);
  });

  // The chunks follow the pages only while the user scrolls, and not after a jump to a chunk.
  let userLeads = false;
  for (const name of ["wheel", "touchmove", "pointerdown", "keydown"]) {
    scroller.addEventListener(name, () => (userLeads = true), { passive: true });
  }
  watch(scroller, sheets, "-30% 100% -69%", signal, (sheet, isInMiddle) => {
    if (!isInMiddle) return;
    tools.setPage(pageOf(sheet));
    if (userLeads) follow(pageOf(sheet));
  });

  const redraw = () => {
    near.disconnect();
    sheets.forEach((sheet) => near.observe(sheet));
  };
  const shape = (turn) => {
    scroller.dataset.turn = turn;
    sizes.forEach((size, index) => {
      if (size) sheets[index].style.aspectRatio = (isSideways(turn) ? size.toReversed() : size).join(" / ");
    });
  };
  const turnTo = (turn, page) => {
    shape(turn);
    pane.showPage(page);
    redrawBoxes();
    redraw();
  };
  const tools = pageTools(scroller, sizes.length, { showPage, redraw, turnTo }, params);
  shape(tools.turn());
  const resizing = new ResizeObserver(redrawBoxes); // labels keep their size, so they meet elsewhere
  resizing.observe(scroller);
  signal.addEventListener("abort", () => resizing.disconnect());

  const scrollTo = (page, selector) => {
    if (!sheets[page - 1]) return;
    // The sheet may still be empty, so its boxes are laid on it just to be measured.
    const measured = sheets[page - 1].appendChild(marks.boxes(page, tools.turn()));
    const found = [...measured.querySelectorAll(selector)];
    reveal(scroller, found.length ? found : [measured]);
    measured.remove();
  };
  const pane = {
    element: h("section", { class: "side paged" }, tools.element, scroller, tools.layers),
    setChunks(chunks) {
      marks = marksOf(chunks);
      figures.forEach((figure, index) => figure.firstChild.replaceWith(marks.caption(index + 1)));
      redrawBoxes();
    },
    light(item, scroll) {
      userLeads = false;
      marks.light(item);
      if (scroll) scrollTo((item.box ?? item.boxes?.[0])?.page ?? item.pages?.[0], ".lit");
    },
    point(boxes) {
      userLeads = false;
      marks.point(boxes);
      redrawBoxes();
      scrollTo(boxes[0]?.page, ".pointed");
    },
    showPage(page) {
      userLeads = false;
      toTop(scroller, figures[Math.min(page, figures.length) - 1]);
    },
  };
  return pane;
}

function watch(root, elements, rootMargin, signal, changed) {
  const notify = (entries) => entries.forEach((entry) => changed(entry.target, entry.isIntersecting));
  const watcher = new IntersectionObserver(notify, { root, rootMargin });
  elements.forEach((element) => watcher.observe(element));
  signal.addEventListener("abort", () => watcher.disconnect());
  return watcher;
}
