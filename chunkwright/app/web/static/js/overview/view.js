// Overview: what the store holds, what went wrong, and adding and deleting documents.

import { forgetStatus, get, storeStatus } from "../api.js";
import { fill, h } from "../dom.js";
import { number, t } from "../language.js";
import { account } from "../parts/account.js";
import { dotted } from "../parts/controls.js";
import { documentLink, documentList, stateBadges } from "../parts/documents.js";
import { queryReport } from "../parts/queries.js";
import { load, notice } from "../parts/states.js";
import { current, link } from "../route.js";
import { deleting } from "./deleting.js";
import { sizePlot } from "./plot.js";
import { uploader } from "./uploads.js";

const TOTALS = { documents: "", sources: "", chunks: "", pending: "warn", partial: "warn", failed: "bad" };
const PROBLEMS_SHOWN = 8;

export function overviewView(_, signal) {
  const [summary, list] = [h("div", { class: "summary" }), h("div")];
  const refresh = () => {
    forgetStatus();
    if (signal.aborted) return; // a deletion can outlast the view
    load(summary, signal, summaryOf);
    fill(list, documentList(current().params, signal, deleter));
  };
  const { deleter, log } = deleting(refresh);
  refresh();
  return h(
    "div",
    { class: "view overview" },
    h("h1", { class: "unseen" }, t("view.overview")),
    uploader(refresh, signal),
    summary,
    queryReport("unanswered", null, signal),
    card(t("documents.title"), log, list),
  );
}

async function summaryOf(signal) {
  const failures = get("documents", { status: "problem", limit: PROBLEMS_SHOWN }, signal);
  const [{ totals: counted, sources, settings, sizes, account: characters }, troubled] = await Promise.all([
    storeStatus(),
    failures,
  ]);
  const totals = { ...counted, sources: Object.keys(sources).length };
  const total = ([name, tone]) =>
    h(
      "div",
      { class: `card ${totals[name] ? tone : ""}` },
      h("dt", null, t(`total.${name}`)),
      h("dd", null, number(totals[name])),
    );
  const plotted = sizes.reduce((sum, bin) => sum + bin.count, 0);
  const budget = dotted(
    plotted < totals.chunks && t("plot.sample", { n: plotted }),
    settings && t("plot.budget", { n: settings.max_tokens }),
    totals.vectors > 0 && settings?.model,
  );
  const pending = h("a", { href: link("inspect", { state: "pending" }) }, t("overview.which"));
  return [
    h("dl", { class: "totals" }, Object.entries(TOTALS).map(total)),
    totals.pending > 0 && notice(h("span", null, t("overview.pending", { n: totals.pending })), pending),
    totals.chunks > 0 &&
      h(
        "div",
        { class: "pair" },
        card(t("plot.title"), sizePlot(sizes), h("p", { class: "muted" }, budget)),
        card(t("account.title"), account(characters)),
      ),
    troubled.total > 0 && problems(troubled),
  ];
}

function problems({ total, documents }) {
  const why = (record) => h("p", null, dotted(record.cause, record.source));
  const entry = (record) => h("li", null, documentLink(record), stateBadges(record), why(record));
  const all = h(
    "a",
    { href: link("inspect", { state: "problem" }) },
    t("overview.all_problems", { n: total }),
  );
  const list = h("ul", { class: "problems" }, documents.map(entry));
  return card(t("overview.problems"), list, total > documents.length && all);
}

function card(title, ...content) {
  return h("section", { class: "card" }, h("h2", null, title), content);
}
