// What the address asks of /api/search.

import { typed } from "../parts/fields.js";

export const MODES = ["hybrid", "keyword", "vector", "compare"];
export const FILTERS = ["file", "source", "type", "kind", "since", "until", "site", "author"];
const AS_GIVEN = ["q", "audience", "type", "kind", "site", "author"];
const DAY = /^\d{4}-\d\d-\d\d$/;

const equal = (value) => ({ any: [value, typed(value)] });
export const TESTS = {
  is: (key, value) => ({ [key]: equal(value) }),
  not: (key, value) => ({ $not: { [key]: equal(value) } }),
  gte: (key, value) => ({ [key]: { gte: typed(value) } }),
  lte: (key, value) => ({ [key]: { lte: DAY.test(value) ? `${value}T23:59:59.999999` : typed(value) } }),
};

export function modeOf(params) {
  return MODES.find((mode) => mode === params.get("mode")) ?? MODES[0];
}

/** Those on the user's own fields. In the address, each test holds a query string of names and values. */
export function conditionsOf(params) {
  return [...params]
    .filter(([test]) => Object.hasOwn(TESTS, test))
    .flatMap(([test, pair]) => [...new URLSearchParams(pair)].map((each) => [...each, test]));
}

export function conditionValues(conditions) {
  const tested = [...Map.groupBy(conditions, ([, , test]) => test)];
  const pairs = (rows) => `${new URLSearchParams(rows.map(([name, value]) => [name, value]))}`;
  return Object.fromEntries(tested.map(([test, rows]) => [test, pairs(rows)]));
}

export function filterCount(params) {
  return FILTERS.filter((name) => params.get(name)).length + conditionsOf(params).length;
}

/** All but the mode and the page. */
export function asked(params) {
  const conditions = [
    ...conditionsOf(params).map(([name, value, test]) => TESTS[test](fieldKey(name), value)),
    ...params.getAll("source").map((source) => ({ $source: source })),
  ];
  return {
    ...Object.fromEntries(AS_GIVEN.map((name) => [name, params.get(name)])),
    named: params.get("file")?.trim(),
    since: localTime(params.get("since"), "00:00:00"),
    until: localTime(params.get("until"), "23:59:59"),
    where: conditions.length > 0 && JSON.stringify({ $and: conditions }),
  };
}

function fieldKey(name) {
  return name.startsWith("$") ? `$${name}` : name;
}

/** Days are shown in the browser's time zone, and the server would take them as UTC. */
function localTime(day, time) {
  return new Date(`${day}T${time}`).toJSON() ?? day;
}
