// The page's own words, and numbers and dates, in the chosen language.

import en from "./words/en.js";
import zh from "./words/zh.js";

const WORDS = { en, zh };
const SAVED = "chunkwright.language";

let language =
  [savedLanguage(), ...navigator.languages]
    .map((tag) => tag?.slice(0, 2).toLowerCase())
    .find((code) => code in WORDS) ?? "en";

export function locale() {
  return language === "zh" ? "zh-CN" : "en";
}

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  try {
    localStorage.setItem(SAVED, language);
  } catch {
    // A browser may refuse storage. The choice then lasts until the page is closed.
  }
}

/** Fills in each {name}. Words of the form "one|many" are chosen by the value `n`. */
export function t(key, values = {}) {
  const [one, many = one] = (WORDS[language][key] ?? key).split("|");
  const written = (value) => (typeof value === "number" ? number(value) : value);
  return (values.n === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name) => written(values[name]));
}

export function number(value, options) {
  return value.toLocaleString(locale(), options);
}

export function percent(share) {
  return number(share, { style: "percent" });
}

export function bytes(count) {
  const [unit, size] = count < 1e6 ? ["kilobyte", 1e3] : ["megabyte", 1e6];
  return number(count / size, { style: "unit", unit, maximumSignificantDigits: 3 });
}

export function day(time) {
  return time && new Date(time).toLocaleDateString(locale(), { dateStyle: "medium" });
}

function savedLanguage() {
  try {
    return localStorage.getItem(SAVED);
  } catch {
    return null;
  }
}
