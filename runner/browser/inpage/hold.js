// installHold lets Crosscheck hold a WebSocket's messages, as the protocol cannot. It does nothing until it is turned on.
// marked runs a function so that its stack names the call whose timer is running, and idle says that none of a call's is.
function installHold(marked = (step) => step(), idle = () => false) {
  const {apply, defineProperty, getOwnPropertyDescriptor} = Reflect;
  const {trace} = console;
  let on = false;
  if (!defineProperty(performance, Symbol.for('crosscheck.hold'), {value: () => { on = true; }})) return;

  function around(host, name, step) {
    if (typeof host?.[name] !== 'function') return;
    host[name] = new Proxy(host[name], {apply: (original, self, args) => on ? step(original, self, args) : apply(original, self, args)});
  }
  // What follows an awaited sleep has no timer in its stack.
  const mark = (original, self, args) => marked(() => apply(original, self, args));
  around(globalThis, 'fetch', mark);
  around(globalThis.XMLHttpRequest?.prototype, 'send', mark);
  around(globalThis.Navigator?.prototype, 'sendBeacon', mark);

  if (!globalThis.WebSocket) return;
  const {get: stateOf} = getOwnPropertyDescriptor(WebSocket.prototype, 'readyState');
  const {get: addressOf} = getOwnPropertyDescriptor(WebSocket.prototype, 'url');
  // A socket's messages, and its closing, keep their order behind one that is held.
  const queues = new WeakMap();
  function enqueue(socket, step) {
    if (!queues.has(socket)) queues.set(socket, []);
    const queue = queues.get(socket), entry = {};
    queue.push(entry);
    return (passes) => {
      entry.run ??= passes ? step : () => {};
      while (queue[0]?.run) queue.shift().run();
    };
  }
  around(WebSocket.prototype, 'send', (send, socket, args) => {
    if (apply(stateOf, socket, []) !== 1 || !args.length) return apply(send, socket, args);
    let [data] = args;
    // The page may reuse its buffer as soon as this returns.
    if (ArrayBuffer.isView(data)) data = new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
    else if (data instanceof ArrayBuffer) data = data.slice(0);
    else if (!(data instanceof Blob)) data = `${data}`;
    const decide = enqueue(socket, () => apply(send, socket, [data]));
    if (idle()) return decide(true);
    // Of the ways to tell Crosscheck, only this one comes with the stack.
    marked(() => trace(decide, apply(addressOf, socket, []), typeof data === 'string' ? data.slice(0, 65536) : `(${data.size ?? data.byteLength} bytes)`));
  });
  around(WebSocket.prototype, 'close', (close, socket, args) =>
    queues.get(socket)?.length ? enqueue(socket, () => apply(close, socket, args))(true) : apply(close, socket, args));
}
