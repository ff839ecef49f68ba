// The page's state is in the address, as #view?name=value, so that back, reload and links work.

export function current() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { view, params: new URLSearchParams(query) };
}

/** Empty values are left out, and an array repeats its name. */
export function queryOf(values) {
  const pairs = Object.entries(values).flatMap(([name, given]) => [given].flat().map((each) => [name, each]));
  return new URLSearchParams(pairs.filter(([, value]) => value || value === 0)).toString();
}

export function link(view, values = {}) {
  return [`#${view}`, queryOf(values)].filter(Boolean).join("?");
}

/** A link to the present view, with some values changed. */
export function changed(values) {
  const { view, params } = current();
  return link(view, { ...Object.fromEntries(params), ...values });
}

export function go(address) {
  if (address === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}

/** Records what the view already shows, with no new step in the history. */
export function remember(values) {
  history.replaceState(null, "", changed(values));
  dispatchEvent(new Event("remembered"));
}

export function wholeNumber(params, name, least = 1) {
  return Math.max(least, Number.parseInt(params.get(name), 10) || least);
}
