// Lists that outlast a reload, in "localStorage" or "sessionStorage".

export function keptList(storage, name) {
  const key = `chunkwright.${name}`;
  let unsaved = null; // a browser may refuse storage, and the list then lasts until the page is closed
  return {
    read() {
      try {
        return unsaved ?? JSON.parse(window[storage].getItem(key)) ?? [];
      } catch {
        return [];
      }
    },
    write(list) {
      try {
        window[storage].setItem(key, JSON.stringify(list));
        unsaved = null;
      } catch {
        unsaved = list;
      }
    },
  };
}
