// installHold lets Crosscheck hold what is sent on a socket or to a peer, as the protocol cannot. It does nothing until it is
// turned on. marked runs a function so that its stack names the call whose timer is running, and idle says that none of a call's is.
function installHold(marked = (step) => step(), idle = () => false) {
  const {apply, construct, defineProperty, getOwnPropertyDescriptor} = Reflect;
  const {trace} = console;
  const {WritableStream} = globalThis;
  let on = false;
  if (!defineProperty(performance, Symbol.for('crosscheck.hold'), {value: () => { on = true; }})) return;

  function whenOn(host, name, step) {
    if (typeof host?.[name] !== 'function') return;
    host[name] = new Proxy(host[name], {apply: (original, self, args) => on ? step(original, self, args) : apply(original, self, args)});
  }
  // What follows an awaited sleep has no timer in its stack.
  const mark = (original, self, args) => marked(() => apply(original, self, args));
  whenOn(globalThis, 'fetch', mark);
  whenOn(globalThis.XMLHttpRequest?.prototype, 'send', mark);
  whenOn(globalThis.Navigator?.prototype, 'sendBeacon', mark);

  if (globalThis.Worker) globalThis.Worker = new Proxy(Worker, {construct(...what) {
    const worker = construct(...what);
    if (on && !idle()) trace('worker');
    return worker;
  }});

  // The page may reuse its buffer as soon as it has handed it over.
  function copyOf(data) {
    if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
    return data instanceof ArrayBuffer ? data.slice(0) : data instanceof Blob ? data : `${data}`;
  }
  function ask(address, data, decide) {
    if (idle()) return decide(true);
    // Of the ways to tell Crosscheck, only this one comes with the stack.
    marked(() => trace(decide, address, typeof data === 'string' ? data.slice(0, 65536) : `(${data.size ?? data.byteLength} bytes)`));
  }

  // A channel's messages, and its closing, keep their order behind one that is held.
  const queues = new WeakMap();
  function enqueue(channel, step) {
    if (!queues.has(channel)) queues.set(channel, []);
    const queue = queues.get(channel), entry = {};
    queue.push(entry);
    return (passes) => {
      entry.run ??= passes ? step : () => {};
      while (queue[0]?.run) queue.shift().run();
    };
  }
  function holdChannel(prototype, open, scheme, nameKey) {
    if (!prototype) return;
    const [stateOf, nameOf] = ['readyState', nameKey].map((key) => getOwnPropertyDescriptor(prototype, key).get);
    whenOn(prototype, 'send', (send, channel, args) => {
      if (apply(stateOf, channel, []) !== open || !args.length) return apply(send, channel, args);
      const data = copyOf(args[0]);
      ask(scheme + apply(nameOf, channel, []), data, enqueue(channel, () => apply(send, channel, [data])));
    });
    whenOn(prototype, 'close', (close, channel, args) =>
      queues.get(channel)?.length ? enqueue(channel, () => apply(close, channel, args))(true) : apply(close, channel, args));
  }
  holdChannel(globalThis.WebSocket?.prototype, 1, '', 'url');
  holdChannel(globalThis.RTCDataChannel?.prototype, 'open', 'webrtc:', 'label');

  // A stream can be written to by a pipe, where no method is called. So the page gets one of ours in front of it.
  const standIns = new WeakMap();
  function inFrontOf(stream, address) {
    if (standIns.has(stream)) return standIns.get(stream);
    const writer = stream.getWriter();
    standIns.set(stream, new WritableStream({
      start(controller) { writer.closed.catch((error) => controller.error(error)); },
      async write(chunk) {
        const data = on ? copyOf(chunk) : chunk;
        if (!on || await new Promise((decide) => ask(address, data, decide))) await writer.write(data);
      },
      close: () => writer.close(),
      abort: (reason) => writer.abort(reason),
    }));
    return standIns.get(stream);
  }
  // replaceResult changes what a getter or a method gives, and gives the same again for the same.
  function replaceResult(prototype, name, replace) {
    const described = prototype && getOwnPropertyDescriptor(prototype, name), replaced = new WeakMap();
    if (!described) return;
    const part = described.get ? 'get' : 'value';
    defineProperty(prototype, name, {...described, [part]: new Proxy(described[part], {apply(original, self, args) {
      const result = apply(original, self, args);
      if (!replaced.has(result)) replaced.set(result, replace(result, self));
      return replaced.get(result);
    }})});
  }
  replaceResult(globalThis.WebSocketStream?.prototype, 'opened', (opened, socket) =>
    opened.then((ends) => ({...ends, writable: inFrontOf(ends.writable, socket.url)})));
  const transported = (stream) => inFrontOf(stream, 'webtransport:');
  replaceResult(globalThis.WebTransport?.prototype, 'createUnidirectionalStream', (made) => made.then(transported));
  replaceResult(globalThis.WebTransportBidirectionalStream?.prototype, 'writable', transported);
  replaceResult(globalThis.WebTransportDatagramDuplexStream?.prototype, 'writable', transported);
  replaceResult(globalThis.WebTransportDatagramDuplexStream?.prototype, 'createWritable', transported);
}
