// Where the characters that were read have gone.

import { h } from "../dom.js";
import { number, t } from "../language.js";
import { facts } from "./controls.js";

export function account({ read, in_chunks: inChunks, set_aside: setAside, unaccounted }) {
  const reasons = Object.entries(setAside).sort(([, a], [, b]) => b - a);
  const aside = reasons.reduce((sum, [, count]) => sum + count, 0);
  const share = (count, tone) => count > 0 && h("span", { class: tone, style: { flexGrow: count } });
  const shares = [share(inChunks, "kept"), share(aside, "aside"), share(unaccounted, "bad")];
  return h(
    "div",
    { class: "account" },
    h("div", { class: "shares", "aria-hidden": true }, shares),
    facts([
      [t("account.read"), number(read)],
      [h("span", { class: "key kept" }, t("account.in_chunks")), number(inChunks)],
      [h("span", { class: "key aside" }, t("account.set_aside")), number(aside)],
      ...reasons.map(([reason, count]) => [h("span", { class: "sub" }, t(`aside.${reason}`)), number(count)]),
      [h("span", { class: "key bad" }, t("account.unaccounted")), number(unaccounted)],
    ]),
  );
}
