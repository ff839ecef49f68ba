// The bar, and the view that the address names. A view is a function from (params, signal) to an element.

import { button, fill, h } from "./dom.js";
import { inspectView } from "./inspect/view.js";
import { locale, switchLanguage, t } from "./language.js";
import { overviewView } from "./overview/view.js";
import { reviewView } from "./review/view.js";
import { current, link } from "./route.js";
import { scoreView } from "./score/view.js";
import { searchView } from "./search/view.js";

const VIEWS = {
  search: searchView,
  inspect: inspectView,
  review: reviewView,
  score: scoreView,
  overview: overviewView,
};
const main = document.getElementById("view");
const lastAddress = {};
let shown = new AbortController();

function render() {
  const { view, params } = current();
  if (!Object.hasOwn(VIEWS, view)) return location.replace(link("search"));
  const focused = document.activeElement.id;
  shown.abort();
  shown = new AbortController();
  keepAddress();
  document.documentElement.lang = locale();
  document.title = `${t(`view.${view}`)} · Chunkwright`;
  fill(document.getElementById("bar"), bar(view));
  fill(main, VIEWS[view](params, shown.signal));
  scrollTo(0, 0);
  const stillThere = focused !== main.id && document.getElementById(focused);
  (main.querySelector("[data-start]") || stillThere || main).focus({ preventScroll: true });
}

/** Another view's tab leads back to where it was left. */
function keepAddress() {
  lastAddress[current().view] = location.hash;
}

function bar(active) {
  const tabs = Object.keys(VIEWS).map((view) => {
    const href = (view !== active && lastAddress[view]) || link(view);
    return h("a", { href, "aria-current": view === active ? "page" : null }, t(`view.${view}`));
  });
  const translate = () => {
    switchLanguage();
    render();
  };
  const logo = h("img", { src: "static/icon.svg", alt: "", width: 24, height: 24 });
  return [
    h("span", { class: "brand" }, logo, h("span", null, "Chunkwright")),
    h("nav", { "aria-label": t("view.all") }, tabs),
    button(t("language.other"), translate, { id: "language", class: "quiet", lang: t("language.code") }),
  ];
}

addEventListener("hashchange", render);
addEventListener("remembered", keepAddress);
render();
