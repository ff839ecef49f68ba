// A histogram of the chunks' tokens.

import { h, svg } from "../dom.js";
import { number, t } from "../language.js";

const [LEFT, TOP, HEIGHT, FOOT] = [44, 10, 230, 24];
const LABEL_EVERY = 4;

/** Lengths across are percentages, so that the labels keep their size at any width. */
export function sizePlot(bins) {
  const tallest = Math.max(1, ...bins.map((bin) => bin.count));
  const step = roundStep(tallest / 4);
  const levels = Math.ceil(tallest / step);
  const y = (count) => TOP + HEIGHT * (1 - count / (levels * step));
  const x = (place) => `${(100 * place) / bins.length}%`;
  const rules = Array.from({ length: levels + 1 }, (_, level) => [
    svg("line", { x1: 0, x2: "100%", y1: y(level * step), y2: y(level * step) }),
    svg("text", { x: -8, y: y(level * step) + 4, "text-anchor": "end" }, number(level * step)),
  ]);
  const described = ({ low, high, count }) => t("plot.bar", { low, high, n: count });
  const bars = bins.map((bin, place) => [
    svg(
      "rect",
      { x: x(place + 0.08), width: x(0.84), y: y(bin.count), height: y(0) - y(bin.count), rx: 2 },
      svg("title", null, described(bin)),
    ),
    (place + 1) % LABEL_EVERY === 0 &&
      svg("text", { x: x(place + 1), y: y(0) + 18, "text-anchor": "middle" }, number(bin.high)),
  ]);
  const label = bins
    .filter((bin) => bin.count)
    .map(described)
    .join("; ");
  const plot = svg(
    "svg",
    { width: "100%", height: TOP + HEIGHT + FOOT, role: "img", "aria-label": label },
    rules,
    bars,
  );
  return h("div", { class: "plot", style: { paddingLeft: `${LEFT}px` } }, plot);
}

/** The first of 1, 2, 5, 10, 20 and so on that is at least `least`. */
function roundStep(least) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}
