// Review: a sample of chunks, one at a time, marked from the keyboard.

import { get } from "../api.js";
import { fill, h, shortcuts } from "../dom.js";
import { percent, t } from "../language.js";
import { badge, singleButton, switcher } from "../parts/controls.js";
import { empty, failure, load } from "../parts/states.js";
import { go, link, remember, wholeNumber } from "../route.js";
import { reviewCards } from "./card.js";
import { markList } from "./marks.js";
import { openSession, unfinishedSeed } from "./session.js";

const ORDERS = ["random", "suspicious", "marks"]; // the last is no sample, but the list of marks

export function reviewView(params, signal) {
  const order = ORDERS.find((each) => each === params.get("order")) ?? ORDERS[0];
  const tally = h("div", { class: "row tally", role: "status" });
  const showTally = ({ good, bad }) =>
    fill(
      tally,
      badge(t("review.good_count", { n: good }), "good"),
      badge(t("review.bad_count", { n: bad }), "bad"),
      good + bad > 0 &&
        h("span", { class: "muted" }, t("review.share", { share: percent(good / (good + bad)) })),
    );
  const orders = ORDERS.map((each) => [each, t(`review.${each}`)]);
  return h(
    "div",
    { class: "view review" },
    h("h1", { class: "unseen" }, t("view.review")),
    h("div", { class: "row" }, switcher("order", t("review.order"), orders, order, reorder), tally),
    order === "marks" ? markList(params, showTally, signal) : sample(order, params, showTally, signal),
  );
}

function reorder(order) {
  go(link("review", { order }));
}

function newSeed() {
  return Math.floor(Math.random() * 1e6);
}

function sample(order, params, showTally, signal) {
  const seed = params.has("seed") ? wholeNumber(params, "seed", 0) : (unfinishedSeed(order) ?? newSeed());
  remember({ seed });
  return load(h("div"), signal, async (loading) => {
    const session = await openSession(order, seed, loading);
    showTally((await get("marks", { limit: 0 }, loading)).tally);
    if (!session.items.length) return empty(t("review.none"), t("review.none.why"));
    return marking(session, showTally, () => go(link("review", { order, seed: newSeed() })), loading);
  });
}

function marking({ items, verdicts, mark, undo }, showTally, another, signal) {
  const [stage, problem, steps] = [
    h("div", { "aria-live": "polite" }),
    h("div"),
    h("div", { class: "steps" }),
  ];
  const cardAt = reviewCards(items, signal);
  const again = singleButton(t("review.another"), another);

  const show = () => {
    const place = verdicts.length;
    again.className = place < items.length ? "quiet" : "primary";
    fill(stage, place < items.length ? cardAt(place) : empty(t("review.done")));
    const tones = [...verdicts.map((verdict) => verdict ?? "past"), "now"];
    fill(
      steps,
      items.map((_, at) => h("span", { class: tones[at] })),
    );
    for (const [key, each] of Object.entries(buttons))
      each.disabled = place === (key === "u" ? 0 : items.length);
    if (place === items.length) again.focus();
  };
  // The next chunk appears only once the mark is saved, so none is lost.
  const saved = async (change) => {
    try {
      const tally = await change();
      if (tally) showTally(tally);
      fill(problem);
      show();
    } catch (error) {
      fill(problem, failure(error));
    }
  };

  const action = (key, name, change) =>
    singleButton([t(`review.${name}`), h("kbd", null, key)], () => saved(change), {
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
  const controls = h("div", { class: "row verdicts" }, Object.values(buttons));
  return [steps, controls, problem, stage, h("p", { class: "again" }, again)];
}
