// installTraces notes what a call does that neither the DOM nor the protocol shows. work.js lends it its helpers.
function installTraces({around, begin, run, end, listen, tell, owner, running, now}) {
  const {apply} = Reflect;
  const {stringify} = JSON;
  const {requestAnimationFrame} = globalThis;
  let notes = [];
  const note = (what, whose = owner()) => whose && notes.length < 500 && notes.push({owner: whose, ...what});
  const after = (host, names, step) => names.forEach((name) => around(host, name, (original, self, args) => {
    const result = apply(original, self, args);
    step(self, args, result, name);
    return result;
  }));
  // inUse has what IndexedDB has yet to answer, and usedAt is when it last did.
  const inUse = new Set();
  let usedAt = -Infinity;
  const awaitDatabase = (target, types) => {
    const work = begin('task');
    inUse.add(work);
    for (const type of types) listen(target, type, () => {
      usedAt = now();
      inUse.delete(work);
      end(work);
    });
  };

  function asJSON(stored) {
    try {
      const text = stringify(stored);
      return text.length < 16_000 ? text : undefined;
    } catch {
      return undefined;
    }
  }
  function noteRecord(store, request, {key, stored, removes}) {
    const whose = owner(), text = whose && !removes ? asJSON(stored) : undefined;
    listen(store.transaction, 'complete', () => request.error || note({
      database: store.transaction.db.name, store: store.name, key: asJSON(key ?? request.result), text, removes,
    }, whose));
  }
  after(globalThis.IDBFactory?.prototype, ['open'], (_, __, request) => awaitDatabase(request, ['success', 'error', 'blocked']));
  after(globalThis.IDBFactory?.prototype, ['deleteDatabase'], (_, [database], request) => {
    const whose = owner();
    awaitDatabase(request, ['success', 'error', 'blocked']);
    listen(request, 'success', ({oldVersion}) => oldVersion && note({database: String(database), removes: true}, whose));
  });
  after(globalThis.IDBDatabase?.prototype, ['transaction'], (_, __, opened) => awaitDatabase(opened, ['complete', 'abort']));
  after(globalThis.IDBObjectStore?.prototype, ['add', 'put'], (store, [stored], request) => noteRecord(store, request, {stored}));
  after(globalThis.IDBObjectStore?.prototype, ['delete', 'clear'], (store, [key], request) => noteRecord(store, request, {key, removes: true}));
  after(globalThis.IDBCursor?.prototype, ['update', 'delete'], (cursor, [stored], request, name) =>
    noteRecord(cursor.source.objectStore ?? cursor.source, request, {key: cursor.primaryKey, stored, removes: name === 'delete'}));

  // The protocol reports what is stored, but not by whom. -1 stands for the page's own repeating work.
  after(Storage.prototype, ['setItem', 'removeItem'], (_, [key]) => note({storageKey: String(key)}, running()?.repeats ? -1 : owner()));

  // The protocol does not report a cookie that a script writes.
  const cookie = Reflect.getOwnPropertyDescriptor(Document.prototype, 'cookie');
  after(cookie, ['set'], () => tell('cookie'));
  Reflect.defineProperty(Document.prototype, 'cookie', cookie);
  for (const name of ['set', 'delete']) around(globalThis.CookieStore?.prototype, name, (...what) => {
    const work = begin('task');
    return apply(...what).finally(() => {
      tell('cookie');
      end(work);
    });
  });

  const outOfSight = (host, names, what) => after(host, names, () => note({outOfSight: what}));
  outOfSight(globalThis.Clipboard?.prototype, ['write', 'writeText'], 'the clipboard was written to');
  outOfSight(globalThis.Cache?.prototype, ['add', 'addAll', 'put', 'delete'], 'the Cache API was written to');
  outOfSight(globalThis.FileSystemFileHandle?.prototype, ['createWritable'], 'a file was written');
  outOfSight(globalThis.RTCDataChannel?.prototype, ['send'], 'a peer was sent a message');
  outOfSight(globalThis.BroadcastChannel?.prototype, ['postMessage'], 'other tabs were sent a message');
  outOfSight(globalThis.ServiceWorker?.prototype, ['postMessage'], 'a worker was sent a message');
  outOfSight(globalThis.AudioScheduledSourceNode?.prototype, ['start'], 'a sound was played');
  after(globalThis.Worker?.prototype, ['postMessage'], (worker) => {
    if (!note({outOfSight: 'a worker was sent a message'})) return;
    const work = begin('answer', 0, {lostMs: 2000});
    worker.addEventListener('message', () => end(work), {once: true});
  });
  // A service worker installs in its own time, and a page that then says "ready to work offline" says so by itself.
  const asPagesOwn = new WeakMap();
  for (const name of ['addEventListener', 'removeEventListener']) around(globalThis.ServiceWorker?.prototype, name, (original, worker, args) => {
    const [type, listener, ...rest] = args;
    if (type !== 'statechange' || typeof listener !== 'function') return apply(original, worker, args);
    if (!asPagesOwn.has(listener)) asPagesOwn.set(listener, (event) => run({owner: 0, kind: 'event', repeats: true}, listener, event.target, [event]));
    return apply(original, worker, [type, asPagesOwn.get(listener), ...rest]);
  });
  after(Element.prototype, ['attachShadow'], (host, _, root) => {
    if (root.mode === 'open') return host.isConnected && tell('attached');
    new MutationObserver(() => note({outOfSight: 'a closed shadow root changed'}))
      .observe(root, {subtree: true, childList: true, attributes: true, characterData: true});
  });

  // A canvas that the page draws in a loop shows a call's effect in the next frame, so any recent round counts.
  let loopAt = -Infinity, drawnBy;
  function drawn({canvas}) {
    if (!canvas.isConnected) return;
    if (running()?.kind === 'frame' || running()?.repeats) loopAt = Math.max(loopAt, now());
    if (drawnBy !== owner()) note({outOfSight: 'a canvas was drawn on'}, drawnBy = owner());
  }
  const watchedContexts = new Set();
  const drawing = ['fill', 'stroke', 'fillRect', 'strokeRect', 'clearRect', 'fillText', 'drawImage', 'putImageData', 'clear',
    'drawArrays', 'drawElements', 'getCurrentTexture', 'transferFromImageBitmap'];
  after(HTMLCanvasElement.prototype, ['getContext'], (_, __, context) => {
    const prototype = context && Object.getPrototypeOf(context);
    if (!prototype || watchedContexts.has(prototype)) return;
    watchedContexts.add(prototype);
    after(prototype, drawing, drawn);
  });
  after(HTMLCanvasElement.prototype, ['transferControlToOffscreen'], () => { loopAt = Infinity; });

  after(Element.prototype, ['animate'], () => tell('animated'));
  // These show nothing until the next frame or two.
  const awaitFrames = () => requestAnimationFrame(() => requestAnimationFrame(() => {}));
  after(Element.prototype, ['scrollIntoView', 'scrollTo', 'scrollBy', 'scroll'], awaitFrames);
  after(globalThis, ['scrollTo', 'scrollBy', 'scroll'], awaitFrames);
  after(Document.prototype, ['startViewTransition'], (_, __, transition) => {
    const work = begin('frame');
    transition.updateCallbackDone.then(() => end(work), () => end(work));
  });

  return {
    usesDatabase: () => inUse.size > 0 || now() - usedAt < 50,
    take() {
      const taken = {notes, drawing: now() - loopAt < 1000};
      notes = [];
      return taken;
    },
  };
}
