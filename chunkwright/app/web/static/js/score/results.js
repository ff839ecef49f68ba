// What `eval` and `tune` found.

import { h } from "../dom.js";
import { locale, number, t } from "../language.js";
import { badge } from "../parts/controls.js";
import { notice } from "../parts/states.js";
import { link } from "../route.js";

const METRICS = ["recall", "ndcg", "mrr"];
const TIME = { dateStyle: "medium", timeStyle: "short" };
const DIGITS = { minimumFractionDigits: 3, maximumFractionDigits: 3 };

export function scores(result) {
  if (!result) return h("p", { class: "muted" }, t("score.about"));
  const rows = Object.entries(result.modes).map(([mode, metrics]) => [
    t(`mode.${mode}`),
    ...METRICS.map((name) => estimate(metrics[name])),
  ]);
  const time = new Date(result.finished).toLocaleString(locale(), TIME);
  const missed = result.missed_queries.map((q) => h("li", null, h("a", { href: link("search", { q }) }, q)));
  const unlisted = result.missed - missed.length;
  return [
    table([t("mode.label"), ...METRICS.map((name) => t(`metric.${name}`))], rows),
    h("p", { class: "muted" }, t("score.asked", { n: result.asked, time })),
    result.warnings.map((warning) => notice(warning)),
    missed.length > 0 &&
      h(
        "details",
        null,
        h("summary", null, t("score.missed", { n: result.missed })),
        h("ul", null, missed, unlisted > 0 && h("li", { class: "muted" }, `+${number(unlisted)}`)),
      ),
  ];
}

export function gains(tuned, needed) {
  if (!tuned) return null;
  const { untuned, kept, questions, unmatched } = tuned;
  const unfound = unmatched.length > 0 && notice(t("score.unmatched", { n: unmatched.length }));
  if (untuned === null) return [notice(t("score.too_few_usable", { needed, n: questions })), unfound];
  const rows = Object.entries(tuned.gains).map(([parts, gain]) => [
    [t(`parts.${parts}`), " ", parts === kept && badge(t("score.kept"), "good")],
    number(untuned + gain.mean, DIGITS),
    estimate(gain, { signDisplay: "always" }),
  ]);
  const head = [t("score.learnt"), t("metric.recall"), t("score.gain")];
  return [
    table(head, [[t("score.untuned"), number(untuned, DIGITS), ""], ...rows]),
    h("p", { class: "muted" }, t("score.validated", { n: questions })),
    !kept && notice(t("score.no_gain")),
    unfound,
  ];
}

function estimate({ mean, low, high }, options) {
  const [middle, from, to] = [mean, low, high].map((value) => number(value, { ...DIGITS, ...options }));
  return [middle, h("small", null, t("score.interval", { from, to }))];
}

function table(head, rows) {
  const row = (tag, cells) =>
    h(
      "tr",
      null,
      cells.map((cell, column) => h(tag, { class: column ? "figure" : null }, cell)),
    );
  const body = rows.map((cells) => row("td", cells));
  return h("table", null, h("thead", null, row("th", head)), h("tbody", null, body));
}
