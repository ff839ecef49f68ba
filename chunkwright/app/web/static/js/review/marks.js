// The marks that were made, to revisit, change and export.

import { address, get, send } from "../api.js";
import { h, select } from "../dom.js";
import { day, t } from "../language.js";
import { chunkBody, citation } from "../parts/chunk.js";
import { badge, dotted, pager, singleButton } from "../parts/controls.js";
import { originOf } from "../parts/documents.js";
import { empty, failure, load } from "../parts/states.js";
import { changed, go, wholeNumber } from "../route.js";

const VERDICTS = ["good", "bad"];
const PER_PAGE = 20;

export function markList(params, showTally, signal) {
  const verdict = VERDICTS.find((each) => each === params.get("verdict"));
  const region = h("div");
  const turnTo = (page) => go(changed({ page }));
  const show = (page) =>
    load(region, signal, async (loading) => {
      const offset = (page - 1) * PER_PAGE;
      const { total, marks, tally } = await get("marks", { verdict, offset, limit: PER_PAGE }, loading);
      showTally(tally);
      if (!total) return empty(t("marks.none"));
      if (!marks.length) return location.replace(changed({ page: Math.ceil(total / PER_PAGE) }));
      const last = offset + marks.length;
      const cards = marks.map((mark) => markCard(mark, () => show(page)));
      const range = t("marks.range", { first: offset + 1, last, total });
      return [h("ol", null, cards), pager(page, last < total, turnTo, range)];
    });
  const choices = [["", t("marks.all")], ...VERDICTS.map((each) => [each, t(`review.${each}`)])];
  const onchange = (event) => go(changed({ verdict: event.target.value, page: null }));
  const menu = select({ id: "verdict", "aria-label": t("marks.verdict"), onchange }, choices, verdict);
  const download = h("a", { href: address("marks.csv", { verdict }), download: true }, t("marks.export"));
  const tools = h("div", { class: "row" }, menu, download);
  return h("div", { class: "marks" }, tools, show(wholeNumber(params, "page")));
}

function markCard({ mark, chunk }, refresh) {
  const { chunk_id: id, verdict } = mark;
  const other = VERDICTS.find((each) => each !== verdict);
  const action = (label, method, body) =>
    singleButton(label, () => {
      card.querySelector(".notice")?.remove();
      send(method, ["marks", id], body).then(refresh, (error) => card.append(failure(error)));
    });
  const place = chunk ? citation(chunk) : h("span", { class: "citation" }, mark.citation);
  const about = dotted(!chunk && t("marks.gone"), originOf(chunk ?? mark), day(mark.marked));
  const card = h(
    "li",
    { class: "card" },
    h("header", null, place, badge(t(`review.${verdict}`), verdict)),
    h("div", { class: "excerpt" }, chunkBody(chunk ?? mark)),
    h(
      "footer",
      null,
      h("span", { class: "why" }, about),
      chunk && action(t(`marks.make_${other}`), "PUT", { verdict: other }),
      action(t("marks.remove"), "DELETE"),
    ),
  );
  return card;
}
