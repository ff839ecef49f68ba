// A sample and how far it has been marked, kept through Back, a change of language and a reload.

import { get, send } from "../api.js";
import { keptList } from "../parts/kept.js";

const SAMPLE = 20;
const MOST_KEPT = 5;

const kept = keptList("sessionStorage", "samples"); // the latest first
let saving = null;

/** Of the latest sample in this order, unless it is finished. */
export function unfinishedSeed(order) {
  const sample = kept.read().find((each) => each.order === order);
  return sample && sample.verdicts.length < sample.items.length ? sample.seed : null;
}

/** `verdicts` are those of the items that have been passed, with null for one that was skipped. */
export async function openSession(order, seed, signal) {
  await saving?.catch(() => {}); // a mark that the last view began moves the place
  const isThis = (each) => each.order === order && each.seed === seed;
  const { items, verdicts = [] } =
    kept.read().find(isThis) ?? (await get("review", { order, count: SAMPLE, seed }, signal));
  const keep = () => {
    const others = kept.read().filter((each) => !isThis(each));
    kept.write([{ order, seed, items, verdicts }, ...others].slice(0, MOST_KEPT));
  };
  // One at a time, so that no chunk is marked unseen. It resolves to the new tally, if there is one.
  const saved = (change) =>
    (saving ??= change().finally(() => {
      saving = null;
      keep();
    }));
  const path = (place) => ["marks", items[place].chunk.id];
  const mark = async (verdict) => {
    const tally = verdict && (await send("PUT", path(verdicts.length), { verdict }));
    verdicts.push(verdict);
    return tally;
  };
  const undo = async () => {
    const tally = verdicts.at(-1) && (await send("DELETE", path(verdicts.length - 1)));
    verdicts.pop();
    return tally;
  };
  if (items.length) keep();
  return { items, verdicts, mark: (verdict) => saved(() => mark(verdict)), undo: () => saved(undo) };
}
