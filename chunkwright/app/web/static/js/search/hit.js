// One hit: where it is, what matched, and why.

import { h } from "../dom.js";
import { day, t } from "../language.js";
import { chunkBadges, citation, webLink } from "../parts/chunk.js";
import { dotted } from "../parts/controls.js";
import { originOf, staleBadge } from "../parts/documents.js";
import { highlighted } from "../parts/text.js";
import { remember } from "../route.js";
import { tableHit } from "./table.js";

const COPIES_SHOWN = 3;

export function hitCard(hit, rank, mode, action) {
  const linkTo = (place) => {
    const id = `${mode}-${place.id}`;
    return citation(place, { id, onclick: () => remember({ at: id }) });
  };
  const opener = linkTo(hit);
  const onclick = (event) => {
    if (!event.target.closest("a, button, .copies") && getSelection().isCollapsed) opener.click();
  };
  const body = hit.table
    ? tableHit(hit)
    : h(
        "div",
        { class: "prose" },
        hit.highlights.map((fragment) => h("p", null, highlighted(fragment))),
      );
  return h(
    "li",
    { class: "card hit", onclick },
    h(
      "header",
      null,
      h("span", { class: "number" }, rank),
      opener,
      chunkBadges(hit),
      hit.stale && staleBadge(),
    ),
    body,
    h("p", { class: "origin" }, dotted(originOf(hit), day(hit.modified))),
    hit.copies.length > 0 && alsoIn(hit, linkTo),
    h("footer", null, h("span", { class: "why" }, why(hit)), webLink(hit.file, t("source.open")), action),
  );
}

function alsoIn({ copies, source }, linkTo) {
  const entry = (copy) => h("li", null, linkTo(copy), copy.source !== source && ` · ${copy.source}`);
  const list = (some) => h("ul", null, some.map(entry));
  const rest = copies.slice(COPIES_SHOWN);
  const more = h("details", null, h("summary", null, t("why.more_copies", { n: rest.length })), list(rest));
  const places = h("div", null, list(copies.slice(0, COPIES_SHOWN)), rest.length > 0 && more);
  return h("div", { class: "copies" }, h("span", null, t("why.copies")), places);
}

function why({ why: reasons, score }) {
  const { keyword_rank: keyword, vector_rank: vector, vector_score: cosine, fields, terms } = reasons;
  const listed = (words) => words.join(t("list.separator"));
  const where = listed(fields.map((name) => t(`field.${name}`)));
  const longest = terms.filter((term) => !terms.some((other) => other !== term && other.includes(term)));
  return dotted(
    terms.length > 0 && t("why.terms", { terms: listed(longest.slice(0, 6)), where }),
    keyword && t("why.keyword", { rank: keyword }),
    vector && t("why.vector", { rank: vector, cosine: cosine.toFixed(2) }),
    t("why.score", { score: score.toFixed(2) }),
  );
}
