// storageNews gives the keys of localStorage that have changed since it last ran, with null for a removal.
// The first time, those are all that it holds.
function storageNews() {
  const mark = Symbol.for('stored'), before = globalThis[mark] ?? new Map(), now = new Map();
  for (let n = 0, key; (key = Storage.prototype.key.call(localStorage, n)) !== null; n++) {
    now.set(key, Storage.prototype.getItem.call(localStorage, key));
  }
  const first = !globalThis[mark];
  globalThis[mark] = now;
  const changed = [...new Set([...before.keys(), ...now.keys()])].filter((key) => before.get(key) !== now.get(key));
  return {first, items: changed.map((key) => ({key, text: now.get(key) ?? null}))};
}
