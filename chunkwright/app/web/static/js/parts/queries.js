// What people search for, from the server's query log.

import { get } from "../api.js";
import { fill, h, select } from "../dom.js";
import { number, t } from "../language.js";
import { link } from "../route.js";
import { load } from "./states.js";

const PERIODS = ["1", "7", "30", "365"];
let ranking = null;

/** The server's audiences, and whether it keeps a query log. Neither changes while it runs. */
export function offered() {
  ranking ??= get("ranking").catch(() => {
    ranking = null; // the view's own request reports the cause
    return { audiences: [], query_log: false };
  });
  return ranking;
}

/** One of the log's reports, as links that search, with a menu of periods. Empty without a log. */
export function queryReport(report, audience, signal) {
  const [section, list] = [h("section", { class: `queries ${report}` }), h("div")];
  const entry = ({ text, searches }) => {
    const href = link("search", { q: text, audience });
    return h("li", null, h("a", { href }, text, h("small", null, number(searches))));
  };
  const show = (days) =>
    load(list, signal, async (loading) => {
      const lines = await get(["queries", report], { audience, days, count: 12 }, loading);
      return lines.length ? h("ol", null, lines.map(entry)) : h("p", { class: "muted" }, t("queries.none"));
    });
  const periods = PERIODS.map((days) => [days, t(`queries.days.${days}`)]);
  const menu = select({ "aria-label": t("queries.period"), onchange: () => show(menu.value) }, periods, "30");
  offered().then(({ query_log: isLogged }) => {
    const heading = h("h2", null, t(`queries.${report}`));
    if (isLogged) fill(section, h("div", { class: "row" }, heading, menu), show(menu.value));
  });
  return section;
}
