// Review: a sample of chunks, one at a time, marked from the keyboard.

import { get, send } from "../api.js";
import { button, fill, h, shortcuts } from "../dom.js";
import { percent, t } from "../language.js";
import { badge, switcher } from "../parts/controls.js";
import { empty, failure, load } from "../parts/states.js";
import { go, link, remember, wholeNumber } from "../route.js";
import { reviewCards } from "./card.js";

const ORDERS = ["random", "suspicious"];
const SAMPLE = 20;

export function reviewView(params, signal) {
  const order = ORDERS.find((each) => each === params.get("order")) ?? ORDERS[0];
  const seed = params.has("seed") ? wholeNumber(params, "seed", 0) : Math.floor(Math.random() * 1e6);
  remember({ seed });
  const tally = h("div", { class: "row tally", role: "status" });
  const showTally = ({ good, bad }) =>
    fill(
      tally,
      badge(t("review.good_count", { n: good }), "good"),
      badge(t("review.bad_count", { n: bad }), "bad"),
      good + bad > 0 &&
        h("span", { class: "muted" }, t("review.share", { share: percent(good / (good + bad)) })),
    );
  const start = async (loading) => {
    const sample = await get("review", { order, count: SAMPLE, seed }, loading);
    showTally(sample.tally);
    if (!sample.items.length) return empty(t("review.none"), t("review.none.why"));
    return session(sample.items, showTally, () => go(link("review", { order })), loading);
  };
  const orders = ORDERS.map((each) => [each, t(`review.${each}`)]);
  return h(
    "div",
    { class: "view review" },
    h("h1", { class: "unseen" }, t("view.review")),
    h("div", { class: "row" }, switcher("order", t("review.order"), orders, order, reorder), tally),
    load(h("div"), signal, start),
  );
}

function reorder(order) {
  go(link("review", { order }));
}

function session(items, showTally, another, signal) {
  const [stage, problem, steps] = [
    h("div", { "aria-live": "polite" }),
    h("div"),
    h("div", { class: "steps" }),
  ];
  const cardAt = reviewCards(items, signal);
  const verdicts = []; // of the items that have been passed; null for one that was skipped
  let saving = false;

  const show = () => {
    const place = verdicts.length;
    const again = button(t("review.another"), another, { class: "primary" });
    fill(stage, place < items.length ? cardAt(place) : empty(t("review.done"), again));
    const tones = [...verdicts.map((verdict) => verdict ?? "past"), "now"];
    fill(
      steps,
      items.map((_, at) => h("span", { class: tones[at] })),
    );
    for (const [key, each] of Object.entries(buttons))
      each.disabled = place === (key === "u" ? 0 : items.length);
    if (place === items.length) again.focus();
  };
  // The next chunk appears only once the mark is saved, so none is marked unseen or lost.
  const saved = async (change) => {
    if (saving) return;
    saving = true;
    try {
      await change();
      fill(problem);
      show();
    } catch (error) {
      fill(problem, failure(error));
    } finally {
      saving = false;
    }
  };
  const path = (place) => ["marks", items[place].chunk.id];
  const mark = async (verdict) => {
    if (verdict) showTally(await send("PUT", path(verdicts.length), { verdict }));
    verdicts.push(verdict);
  };
  const undo = async () => {
    if (verdicts.at(-1)) showTally(await send("DELETE", path(verdicts.length - 1)));
    verdicts.pop();
  };

  const action = (key, name, change) =>
    button([t(`review.${name}`), h("kbd", null, key)], () => saved(change), {
      class: name,
      "aria-keyshortcuts": key,
    });
  const buttons = {
    g: action("G", "good", () => mark("good")),
    b: action("B", "bad", () => mark("bad")),
    s: action("S", "skip", () => mark(null)),
    u: action("U", "undo", undo),
  };
  const keys = Object.entries(buttons).map(([key, each]) => [key, (event) => event.repeat || each.click()]);
  shortcuts(Object.fromEntries(keys), signal);
  show();
  return [steps, h("div", { class: "row verdicts" }, Object.values(buttons)), problem, stage];
}
