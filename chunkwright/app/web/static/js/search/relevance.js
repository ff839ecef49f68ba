// Marking a hit as relevant, which saves a question that `chunkwright eval` reads.

import { get, send } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../language.js";
import { singleButton } from "../parts/controls.js";
import { failure } from "../parts/states.js";

export function relevance(query, signal) {
  const footer = h("div", { class: "saved", role: "status" });
  const buttons = new Map(); // side by side, one chunk can have several
  let relevant = new Set();

  const refresh = async () => {
    const { file, count, chunk_ids: ids } = await get("questions", { query }, signal);
    relevant = new Set(ids);
    for (const [each, id] of buttons) each.setAttribute("aria-pressed", relevant.has(id));
    fill(footer, count > 0 && [t("relevant.saved", { n: count }), h("code", null, file)]);
  };
  let settled = refresh().catch((error) => fill(footer, failure(error)));

  // One change at a time, so that answers cannot overtake each other.
  const toggle = (id, card) => {
    settled = settled.then(async () => {
      card.querySelector(".notice")?.remove();
      try {
        await send("POST", "questions", { query, chunk_id: id, relevant: !relevant.has(id) });
        await refresh();
      } catch (error) {
        card.append(failure(error));
      }
    });
  };

  return {
    footer,
    button({ id }) {
      const attributes = { class: "relevant", title: t("relevant.why"), "aria-pressed": relevant.has(id) };
      const made = singleButton(t("relevant.mark"), () => toggle(id, made.closest(".hit")), attributes);
      buttons.set(made, id);
      return made;
    },
  };
}
