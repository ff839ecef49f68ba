// Score: the saved questions, how well search answers them, and tuning on them. The server keeps the state.

import { get, send } from "../api.js";
import { confirmed } from "../dialogs.js";
import { button, fill, h } from "../dom.js";
import { number, t } from "../language.js";
import { failure, load } from "../parts/states.js";
import { link } from "../route.js";
import { gains, scores } from "./results.js";

const POLL = 500; // milliseconds

export function scoreView(_, signal) {
  const [region, refusal] = [h("div", { class: "stack" }), h("div")];
  const meter = h("div", { class: "row meter", role: "status" });

  const refresh = () =>
    load(region, signal, async (loading) => {
      // In this order, so that the counts are no older than a task that has just ended.
      const state = await get("scoring", {}, loading);
      const saved = await get(["scoring", "questions"], {}, loading);
      if (state.running) follow(state, loading).catch(() => loading.aborted || refresh());
      return cards(saved, state, start, meter);
    });
  const follow = async ({ running }, loading) => {
    if (!running) return refresh();
    fill(meter, progress(running));
    await new Promise((resolve) => setTimeout(resolve, POLL));
    return follow(await get("scoring", {}, loading), loading);
  };
  const start = async (method, task) => {
    for (const each of region.querySelectorAll("button")) each.disabled = true;
    fill(refusal);
    await send(method, ["scoring", task]).catch((error) => fill(refusal, failure(error)));
    refresh();
  };

  const title = h("h1", { class: "unseen" }, t("view.score"));
  return h("div", { class: "view score" }, title, refusal, refresh());
}

function cards(saved, state, start, meter) {
  const { running, problem } = state;
  const action = (name, isPossible, onclick, look) =>
    button(t(`score.${name}`), onclick, { class: look, disabled: Boolean(running) || !isPossible });
  const ifSure = (name, method) => async () => {
    const warning = t("score.loses", { n: saved.tuned_on });
    if (!saved.tuned_on || (await confirmed(t("score.loses.title"), warning, t(`score.${name}`))))
      start(method, "tuning");
  };
  const unseen = saved.count - saved.left_out;
  const lacking = saved.needed - saved.different;
  return [
    problem && failure({ message: problem }),
    card(
      t("score.saved", { n: saved.count }),
      h("a", { href: link("search") }, t("view.search")),
      h("p", { class: "muted" }, t("score.how")),
      saved.count > 0 && h("code", { class: "muted" }, saved.file),
    ),
    card(
      t("score.scores"),
      action("evaluate", unseen > 0, () => start("POST", "evaluation"), "primary"),
      saved.left_out > 0 &&
        h("p", null, t(unseen ? "score.left_out" : "score.all_left_out", { n: saved.left_out })),
      running?.task === "evaluate" ? meter : scores(state.scores),
    ),
    card(
      t("score.tuning"),
      [
        saved.tuned_on > 0 && action("reset", true, ifSure("reset", "DELETE")),
        action("tune", lacking <= 0 && saved.has_vectors, ifSure("tune", "POST"), "primary"),
      ],
      saved.tuned_on > 0 && h("p", null, t("score.tuned_on", { n: saved.tuned_on })),
      h("p", { class: "muted" }, tuningAdvice(saved, lacking)),
      running && running.task !== "evaluate" ? meter : gains(state.tuned, saved.needed),
    ),
  ];
}

function tuningAdvice({ needed, has_vectors: hasVectors }, lacking) {
  if (!hasVectors) return t("score.no_vectors");
  return lacking > 0 ? t("score.too_few", { needed, n: lacking }) : t("score.offer");
}

function progress({ stage, done, total }) {
  const label = t(`stage.${stage || "starting"}`);
  return [
    h("span", null, label),
    h("progress", { "aria-label": label, ...(total && { value: done, max: total }) }),
    total > 0 && h("span", { class: "muted figure" }, `${number(done)} / ${number(total)}`),
  ];
}

function card(title, actions, ...content) {
  const header = h("header", null, h("h2", null, title), actions);
  return h("section", { class: "card stack", "aria-label": title }, header, content);
}
