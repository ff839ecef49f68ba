// The bar above the pages: the page's number, the zoom and the turn. Below them, the layers.

import { button, h, select } from "../dom.js";
import { percent, t } from "../language.js";
import { remember } from "../route.js";
import { aboutCentre } from "./scrolling.js";
import { TURNS } from "./turning.js";

const LAYERS = ["text", "table", "image", "order", "ocr", "aside"];
const ZOOMS = ["1", "1.5", "2", "3"];

export function pageTools(scroller, pageCount, { showPage, redraw, turnTo }, params) {
  const jump = () => page.checkValidity() && showPage(page.valueAsNumber);
  const limits = { type: "number", required: true, min: 1, max: pageCount };
  const page = h("input", { ...limits, value: 1, "aria-label": t("page.go"), onchange: jump });

  const choices = ZOOMS.map((each) => [each, percent(Number(each))]);
  const zoom = select({ "aria-label": t("page.zoom") }, choices, params.get("zoom"));
  scroller.style.setProperty("--zoom", zoom.value);
  zoom.addEventListener("change", () => {
    aboutCentre(scroller, () => scroller.style.setProperty("--zoom", zoom.value));
    remember({ zoom: zoom.value });
    redraw();
  });

  let turn = TURNS.find((each) => `${each}` === params.get("turn")) ?? 0;
  const turnOn = () => {
    const shown = page.valueAsNumber;
    turn = (turn + 90) % 360;
    remember({ turn: turn || null });
    turnTo(turn, shown);
  };

  const isOff = (layer) => scroller.classList.contains(`without-${layer}`);
  const toggle = (layer) => {
    scroller.classList.toggle(`without-${layer}`, (params.get("off") ?? "").split(" ").includes(layer));
    const press = (event) => {
      event.currentTarget.setAttribute("aria-pressed", !scroller.classList.toggle(`without-${layer}`));
      remember({ off: LAYERS.filter(isOff).join(" ") });
    };
    return button(t(`layer.${layer}`), press, { class: `layer ${layer}`, "aria-pressed": !isOff(layer) });
  };

  return {
    element: h(
      "div",
      { class: "toolbar" },
      h("span", { class: "row muted" }, page, `/ ${pageCount}`, zoom),
      button([h("span", { "aria-hidden": true }, "↻ "), t("page.turn")], turnOn, { class: "quiet" }),
    ),
    layers: h("div", { class: "layers", role: "group", "aria-label": t("layer.label") }, LAYERS.map(toggle)),
    turn: () => turn,
    setPage(shown) {
      if (document.activeElement !== page) page.value = shown;
    },
  };
}
