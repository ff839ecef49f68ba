// Pages turned clockwise, in degrees. Boxes are placed anew and not rotated, so their labels stay upright.

export const TURNS = [0, 90, 180, 270];

export function isSideways(turn) {
  return turn % 180 !== 0;
}

/** In shares of the turned page. */
export function turnedBox([x0, top, x1, bottom], [width, height], turn) {
  let box = [x0 / width, top / height, x1 / width, bottom / height];
  for (let done = 0; done < turn; done += 90) box = [1 - box[3], box[0], 1 - box[1], box[2]];
  return box;
}
