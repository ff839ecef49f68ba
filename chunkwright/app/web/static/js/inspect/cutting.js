// The chunks' tab: those that are stored, or a preview of another budget or strategy.

import { get } from "../api.js";
import { button, fill, h, select } from "../dom.js";
import { t } from "../language.js";
import { failure, load } from "../parts/states.js";
import { remember } from "../route.js";

const STRATEGIES = ["structure", "page", "fixed", "recursive"];
const LEAST_BUDGET = 32; // as --max-tokens has it
const TYPING_PAUSE = 300;
const OPENING = 30; // characters, enough to know a passage by

/** `useChunks` gives the element that lists them, and `keepPlace` is called once that is laid out. */
export function cuttingPane({ record, stored, chunking }, { useChunks, keepPlace }, params, signal) {
  const value = params.get("budget") ?? chunking.max_tokens;
  const budget = h("input", { type: "number", required: true, min: LEAST_BUDGET, value });
  const names = [...new Set([...STRATEGIES, chunking.strategy])];
  const choices = names.map((name) => [name, t(`strategy.${name}`)]);
  const strategy = select({}, choices, params.get("strategy") ?? chunking.strategy);
  const [region, verdict] = [h("div", { class: "region" }), h("div", { class: "preview", role: "status" })];

  const cut = (after) => {
    const isStored = budget.valueAsNumber === chunking.max_tokens && strategy.value === chunking.strategy;
    remember({ budget: !isStored && budget.value, strategy: !isStored && strategy.value });
    const work = async (loading) => {
      const query = { max_tokens: budget.value, strategy: strategy.value };
      let [chunks, said] = [stored, null];
      try {
        if (!isStored) {
          chunks = await get(["documents", record.doc_id, "preview"], query, loading);
          said = h("span", null, t("cut.preview", { n: chunks.length, stored: stored.length }));
        }
      } catch (error) {
        said = failure(error);
      }
      loading.throwIfAborted();
      fill(verdict, said && [said, button(t("cut.back"), reset, { class: "quiet" })]);
      return useChunks(chunks, loading);
    };
    load(region, signal, work, after);
  };
  const reset = () => {
    [budget.value, strategy.value] = [chunking.max_tokens, chunking.strategy];
    cut(keepPlace);
  };

  let timer;
  const oninput = () => {
    clearTimeout(timer);
    if (form.checkValidity()) timer = setTimeout(() => signal.aborted || cut(keepPlace), TYPING_PAUSE);
  };
  const form = h(
    "form",
    { class: "row cutting", oninput, onsubmit: (event) => event.preventDefault(), hidden: !stored.length },
    h("label", { class: "row" }, t("cut.budget"), budget),
    h("label", { class: "row" }, t("cut.strategy"), strategy),
  );
  return { element: h("div", { class: "region" }, form, verdict, region), start: cut };
}

/** Among chunks that were cut another way, the one in which `chunk` begins, or else one near it. */
export function counterpart(chunk, others) {
  const isNear = ({ pages }) => !chunk.pages.length || pages.includes(chunk.pages[0]);
  const near = others.filter(isNear);
  const inSection = near.filter(({ section }) => section.join() === chunk.section.join());
  const opening = chunk.text.slice(0, OPENING);
  return [...inSection, ...near].find(({ text }) => text.includes(opening)) ?? inSection[0] ?? near[0];
}
