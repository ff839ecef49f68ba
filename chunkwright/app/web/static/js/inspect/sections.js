// Which heading lies under which, and which chunks go with each. Names repeat, so order decides.

const keyOf = (section) => section.join("\n");

export function headingTree(outline) {
  const roots = [];
  const open = [];
  const headings = outline.map((given, place) => {
    open.splice(given.section.length - 1);
    const heading = { ...given, place, parent: open.at(-1), children: [] };
    (heading.parent?.children ?? roots).push(heading);
    open.push(heading);
    return heading;
  });
  return { roots, headings };
}

export function linkChunks(headings, chunks) {
  const named = Map.groupBy(headings, ({ section }) => keyOf(section));
  const filed = new Map();
  let reached = null;
  for (const chunk of chunks) {
    const namesakes = named.get(keyOf(chunk.section)) ?? [];
    const heading =
      namesakes.findLast((each) => isOver(each, chunk)) ??
      namesakes.find((each) => !reached || each.place >= reached.place || holds(each, reached));
    if (!heading) continue;
    filed.set(chunk, heading);
    if (!reached || heading.place > reached.place) reached = heading;
  }
  return {
    headingOf: (item) => filed.get(item) ?? (item.section && named.get(keyOf(item.section))?.[0]),
    /** One that has no chunk of its own is in the text of an earlier chunk. */
    chunkOf(heading) {
      const own = chunks.find((chunk) => holds(heading, filed.get(chunk)));
      if (own && filed.get(own) === heading) return own;
      const end = chunks.findIndex((chunk) => filed.get(chunk)?.place > heading.place);
      const before = chunks.slice(0, end < 0 ? chunks.length : end);
      const latest = before.filter((chunk) => filed.get(chunk) === filed.get(before.at(-1)));
      const holder = latest.findLast(({ text }) => text.includes(heading.section.at(-1)));
      return own ?? holder ?? before.at(-1);
    },
  };
}

function holds(outer, heading) {
  return Boolean(heading) && (heading === outer || holds(outer, heading.parent));
}

/** Where there are pages, they tell namesakes apart. */
function isOver({ box }, { boxes: [first] }) {
  if (!box || !first) return false;
  return box.page === first.page ? box.bbox[1] <= first.bbox[1] : box.page < first.page;
}
