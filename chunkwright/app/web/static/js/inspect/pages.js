// The pages, each an empty sheet of the right shape until it comes near the view.

import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { picture } from "../parts/sheet.js";
import { notice } from "../parts/states.js";
import { overlay } from "./overlay.js";
import { reveal, toTop } from "./scrolling.js";
import { pageTools } from "./tools.js";

const DWELL = 80; // milliseconds, so that pages that are only scrolled past are not drawn

export function pagePane({ record, chunks, sizes }, { choose, follow, showPage }, params, signal) {
  const marks = overlay(record, chunks, sizes, (item) => choose(item, pane));
  const sheets = sizes.map((size, index) => {
    const style = size && { aspectRatio: size.join(" / ") };
    return h("div", { class: "sheet", "data-page": index + 1, style });
  });
  const figures = sheets.map((sheet, index) => h("figure", null, marks.caption(index + 1), sheet));
  const scroller = h("div", { class: "pane pages", tabindex: 0, "aria-label": t("inspect.pages") }, figures);
  const pageOf = (sheet) => Number(sheet.dataset.page);

  const draw = (sheet) => {
    const page = pageOf(sheet);
    if (!sizes[page - 1]) return fill(sheet, notice(t("page.undrawn")));
    return fill(sheet, picture(record.doc_id, page, sheet.clientWidth), marks.boxes(page));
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
  const tools = pageTools(scroller, sizes.length, { showPage, redraw }, params);
  const pane = {
    element: h("section", { class: "side" }, tools.element, scroller),
    light(item, scroll) {
      userLeads = false;
      marks.light(item);
      const page = (item.box ?? item.boxes?.[0])?.page ?? item.pages?.[0];
      if (!scroll || !sheets[page - 1]) return;
      // The sheet may still be empty, so its boxes are laid on it just to be measured.
      const measured = sheets[page - 1].appendChild(marks.boxes(page));
      const lit = [...measured.querySelectorAll(".lit")];
      reveal(scroller, lit.length ? lit : [measured]);
      measured.remove();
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
