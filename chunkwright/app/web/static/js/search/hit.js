// One hit: where it is, what matched, and why.

import { h } from "../dom.js";
import { t } from "../language.js";
import { chunkBadges, chunkBody, citation, webLink } from "../parts/chunk.js";
import { dotted } from "../parts/controls.js";
import { staleBadge } from "../parts/documents.js";
import { highlighted } from "../parts/text.js";
import { remember } from "../route.js";

const COPIES_SHOWN = 3;

export function hitCard(hit, rank, mode, action) {
  const id = `${mode}-${hit.id}`;
  const opener = citation(hit, { id, onclick: () => remember({ at: id }) });
  const onclick = (event) => {
    if (!event.target.closest("a, button") && getSelection().isCollapsed) opener.click();
  };
  const body = hit.table
    ? chunkBody(hit, hit.why.terms)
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
    hit.copies.length > 0 && h("p", { class: "why" }, alsoIn(hit.copies)),
    h("footer", null, h("span", { class: "why" }, why(hit)), webLink(hit.file, t("source.open")), action),
  );
}

function alsoIn(copies) {
  const places = copies.slice(0, COPIES_SHOWN).map((copy) => copy.citation);
  const more = copies.length - places.length;
  return `${t("why.copies")} ${places.join("; ")}${more ? ` (+${more})` : ""}`;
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
