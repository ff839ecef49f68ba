// A page's picture, and boxes laid over it.

import { address, get } from "../api.js";
import { h } from "../dom.js";
import { t } from "../language.js";
import { failure } from "./states.js";

// Few distinct widths, so that the browser's cache is of use.
const WIDTH_STEP = 400;
const WIDEST = 2800;

export function picture(docId, page, shownWidth) {
  const steps = Math.max(2, Math.ceil((shownWidth * devicePixelRatio) / WIDTH_STEP));
  const path = ["documents", docId, "pages", page];
  const query = { width: Math.min(WIDEST, steps * WIDTH_STEP) };
  const image = h("img", { src: address(path, query), alt: t("page.picture", { page: `${page}` }) });
  // An <img> cannot read the server's reason, so ask again. That also asks for the token if need be.
  const explain = () =>
    get(path, query).then(
      () => (image.src = address(path, query)),
      (error) => image.replaceWith(failure(error)),
    );
  image.addEventListener("error", explain, { once: true });
  return image;
}

/** The style that puts `bbox` in its place within `frame`. Both are [x0, top, x1, bottom]. */
export function placed([x0, top, x1, bottom], frame) {
  const [width, height] = [frame[2] - frame[0], frame[3] - frame[1]];
  return {
    left: `${(100 * (x0 - frame[0])) / width}%`,
    top: `${(100 * (top - frame[1])) / height}%`,
    width: `${(100 * (x1 - x0)) / width}%`,
    height: `${(100 * (bottom - top)) / height}%`,
  };
}

/** Why a document's pages are not shown, from the answer of /pages. */
export function whyNoPages(pages) {
  return pages.source === "same" ? pages.cause : t(`source.${pages.source}`);
}
