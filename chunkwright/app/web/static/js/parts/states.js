// Loading, empty and failed: what a region shows in place of its content.

import { button, fill, h } from "../dom.js";
import { t } from "../language.js";

const latest = new WeakMap();

/**
 * Fills `region` with what `work(signal)` resolves to, and then calls `after`.
 * A later load of the region, or leaving the view, cancels it, so a late answer is never shown.
 */
export function load(region, viewSignal, work, after) {
  latest.get(region)?.abort();
  latest.set(region, new AbortController());
  const signal = AbortSignal.any([viewSignal, latest.get(region).signal]);
  if (!region.hasChildNodes()) fill(region, h("p", { class: "loading", role: "status" }, t("state.loading")));
  region.setAttribute("aria-busy", "true");
  const settle = (content, then) => {
    if (signal.aborted) return;
    fill(region, content).removeAttribute("aria-busy");
    then?.();
  };
  const retry = () => load(fill(region), viewSignal, work, after);
  work(signal).then(
    (content) => settle(content, after),
    (error) => settle(failure(error, retry)),
  );
  return region;
}

export function failure(error, retry) {
  const again = retry && button(t("state.retry"), retry);
  return h("div", { class: "notice bad", role: "alert" }, h("span", null, error.message), again);
}

export function notice(...content) {
  return h("div", { class: "notice", role: "status" }, content);
}

export function empty(title, ...advice) {
  return h("div", { class: "empty", role: "status" }, h("h2", null, title), h("p", null, advice));
}
