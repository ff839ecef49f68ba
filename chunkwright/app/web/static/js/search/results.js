// A page of hits for each mode that is shown.

import { get, storeStatus } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { pager } from "../parts/controls.js";
import { empty, load, notice } from "../parts/states.js";
import { changed, go, wholeNumber } from "../route.js";
import { asked, filterCount, modeOf } from "./asking.js";
import { hitCard } from "./hit.js";
import { relevance } from "./relevance.js";

const PER_PAGE = 10;
const cursors = new Map(); // by search: those that lead to pages 1, 2, 3 and so on
const counted = new Set(); // going back, or to another mode, is no new search

export function results(params, signal) {
  const [mode, page] = [modeOf(params), wholeNumber(params, "page")];
  const modes = mode === "compare" ? ["keyword", "vector", "hybrid"] : [mode];
  const marks = relevance(params.get("q"), signal);
  const [warning, paging] = [h("div"), h("div")];
  let hasNext = false;

  const hitsBy = async (each, loading) => {
    if (each === "vector" && !(await storeStatus()).totals.vectors) return empty(t("search.no_vectors"));
    const query = { ...asked(params), mode: each, k: PER_PAGE };
    const { hits, cursor, weak, unmet_phrases: unmet } = await pageOf(query, page, loading);
    hasNext ||= Boolean(cursor);
    fill(
      paging,
      pager(page, hasNext, (wanted) => go(changed({ page: wanted, at: null }))),
    );
    if (!hits.length && page > 1) return empty(t("search.no_more"));
    if (unmet.length) {
      const phrases = unmet.map((phrase) => `“${phrase}”`).join(" + ");
      return empty(t("search.none"), t("search.none.quoted", { phrases }));
    }
    const advice = filterCount(params) ? "search.none.filtered" : "search.none.advice";
    if (!hits.length) return empty(t("search.none"), t(advice));
    const first = (page - 1) * PER_PAGE + 1;
    return [
      h("p", { class: "unseen", role: "status" }, t("search.count", { n: hits.length })),
      weak && notice(t("search.weak")),
      h(
        "ol",
        { class: "hits" },
        hits.map((hit, place) => hitCard(hit, first + place, each, marks.button(hit))),
      ),
    ];
  };
  const column = (each) => {
    const opened = params.get("at"); // the hit that the user has come back from
    const returnToHit = () => opened?.startsWith(each) && document.getElementById(opened)?.focus();
    return h(
      "section",
      { "aria-label": t(`mode.${each}`) },
      modes.length > 1 && h("h2", null, t(`mode.${each}`), h("small", null, t(`mode.${each}.how`))),
      load(h("div"), signal, (loading) => hitsBy(each, loading), returnToHit),
    );
  };

  if (mode !== "keyword")
    storeStatus().then(
      ({ totals }) => fill(warning, vectorWarning(totals)),
      () => {},
    );
  return [warning, h("div", { class: "columns" }, modes.map(column)), paging, marks.footer];
}

function vectorWarning({ vectors, pending }) {
  return pending > 0 && notice(vectors ? t("search.pending", { n: pending }) : t("search.keywords_only"));
}

/** The address holds only the page's number, so after a reload the cursors are followed from the start. */
async function pageOf(query, page, signal) {
  const key = JSON.stringify(query);
  const known = (page > 1 && cursors.get(key)) || [null];
  cursors.set(key, known);
  for (let at = Math.min(page, known.length); ; at++) {
    const search = JSON.stringify([query.q, query.audience]);
    const log = page === 1 && query.mode !== "vector" && !counted.has(search);
    if (log) counted.add(search);
    const answer = await get("search", { ...query, cursor: known[at - 1], log: `${log}` }, signal);
    if (answer.cursor) known[at] = answer.cursor;
    if (at === page) return answer;
    if (!answer.cursor) return { hits: [], cursor: null };
  }
}
