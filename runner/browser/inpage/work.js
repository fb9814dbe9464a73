// installWork follows a document's timers, frames and messages, and knows which call each belongs to. It runs in the
// page's own world, since no other can see them. A page can mislead it only about how long to wait.
function installWork() {
  const {apply, construct, getOwnPropertyDescriptor, defineProperty} = Reflect;
  const {parse, stringify} = JSON;
  const {CustomEvent, Error, queueMicrotask, clearTimeout, setTimeout} = globalThis;
  const {addEventListener, dispatchEvent} = EventTarget.prototype;
  const channel = performance;
  const now = channel.now.bind(channel);
  // This many timeouts in a row from one place are an interval by another name.
  const pollRounds = 3;
  // A timer this long cleans a cache or ends a login, and is no part of a call.
  const housekeepingMs = 60_000;
  // The first round of a quicker interval is waited for, since it may be the only one.
  const briefIntervalMs = 1000;
  // A frame, message or timer that is this late is not coming.
  const lostMs = 10_000;
  // A timer of the page's own that is due this soon after the document was parsed may be part of its start.
  const startMs = 2000;

  // call is the open call, or 0. running is the work whose callback, or what that has resolved, is running.
  let call = 0, running, watched = false;
  const pending = new Set(), intervals = new Set();
  const places = new Map();

  // A call may be waiting for the page's own request or socket too, so what follows from those is shared: it is waited
  // for, and never held against the call.
  const shared = () => ({owner: call, shared: 'heard'});
  const context = () => running ?? (call && isNews() ? shared() : undefined);
  const owner = () => running ? running.owner : call;
  // Some old libraries give every array a toJSON.
  function asItIs(key) { return this[key]; }
  const listen = (target, type, listener) => apply(addEventListener, target, [type, listener]);
  const tell = (...news) => watched && apply(dispatchEvent, channel, [new CustomEvent('crosscheck:news', {detail: stringify(news, asItIs)})]);

  // around replaces a method by a Proxy, which still looks native to the page.
  function around(host, name, step) {
    if (typeof host?.[name] === 'function') host[name] = new Proxy(host[name], {apply: step});
  }

  function begin(kind, delay = 0, more = {}) {
    const work = {owner: owner(), kind, due: now() + delay, repeats: running?.repeats, shared: context()?.shared, place: running?.place, ...more};
    if ((work.owner || kind === 'task') && delay < (kind === 'interval' ? briefIntervalMs : housekeepingMs)) pending.add(work);
    return work;
  }

  // attribute.go reads a request's owner from this function's name in its stack.
  const markers = new Map();
  function markerOf(work) {
    const name = `owner ${work.owner}${work.repeats ? ' again' : work.shared ? ' ' + work.shared : ''}`;
    if (markers.size > 100) markers.clear();
    if (!markers.has(name)) markers.set(name, {[name]: (...what) => apply(...what)}[name]);
    return markers.get(name);
  }

  // The work stays the running one for a few microtasks, in which an awaited sleep goes on and frameworks render.
  function leave(work, hops) {
    if (running !== work) return;
    if (hops) return queueMicrotask(() => leave(work, hops - 1));
    running = undefined;
    tell('ran');
  }

  function run(work, callback, self, args) {
    pending.delete(work);
    work.ran = true;
    // A framework renders all updates in one task, so one that the page's clock has asked for may carry a call's too.
    // Likewise, an animation library runs a new animation in the frames of an earlier call's.
    const joined = call && work.owner !== call && (work.kind === 'task' || work.kind === 'frame' && work.owner);
    const acting = running = joined ? {owner: call, shared: 'shared', place: work.place} : work;
    // Only a task that has had to wait can have been joined by much.
    const waited = joined && now() - work.due > 1 || work.shared;
    tell('runs', {owner: waited ? 0 : work.owner, kind: work.kind, repeats: !!work.repeats, place: work.place, shared: !!waited});
    try {
      return markerOf(acting)(callback, self, args);
    } finally {
      leave(acting, 12);
    }
  }

  let placeCount = 0, parsedAt = Infinity;
  const firstTimers = new Set();
  listen(globalThis, 'DOMContentLoaded', () => parsedAt = Math.min(parsedAt, now()));
  // startup.go asks this before a document's first act.
  channel[Symbol.for('crosscheck.work')].isStarting = () => {
    const age = now() - parsedAt;
    return document.readyState !== 'complete' && age < startMs ||
      [...firstTimers].some((work) => !work.ran && work.due - parsedAt < startMs) ||
      age < 3 * startMs && [...pending].some((work) => work.kind === 'task');
  };

  function timer(delay, callback) {
    const place = String(new Error().stack).replace(/owner \d+( again| shared| heard)?/g, '');
    const last = places.get(place);
    // A timer that has followed the page's own answers round after round is its poll.
    const polls = context()?.shared === 'heard' && last?.ran && (!last.owner || last.shared) && last.rounds > 0;
    const whose = polls ? 0 : owner();
    const goesOn = last && (last.owner === whose || (!last.owner || last.shared) && (!whose || context()?.shared));
    const rounds = goesOn ? last.rounds + (last.ran ? 1 : 0) : 0;
    const work = begin('timer', delay, {
      owner: whose, rounds, place: last?.place ?? ++placeCount, repeats: running?.repeats || rounds >= pollRounds,
      // A timer that looks at the clock sets itself again when it is run early.
      wasEarly: running?.early && running.callback === callback,
    });
    if (places.size > 500) places.clear();
    places.set(place, work);
    if (!whose && !work.repeats && work.due - parsedAt < startMs && firstTimers.size < 500) firstTimers.add(work);
    return work;
  }

  const schedules = [], scheduled = () => [...pending, ...schedules.flatMap((byID) => [...byID.values()])];
  const idle = channel[Symbol.for('crosscheck.work')].idle = installIdle({around, now, scheduled});

  // follow wraps a function that takes a callback and returns an id, and the functions that cancel that id.
  function follow(names, cancels, start) {
    const byID = new Map();
    schedules.push(byID);
    for (const name of names) around(globalThis, name, (original, self, [callback, ...rest]) => {
      if (typeof callback !== 'function') idle.loseTrack();
      if (typeof callback !== 'function') return apply(original, self, [callback, ...rest]);
      const work = Object.assign(start(name, Math.max(0, Number(rest[0]) || 0), callback), {callback, args: rest.slice(1)});
      work.fire = function (...args) {
        if (work.kind !== 'interval') byID.delete(work.id);
        else work.due = now() + (Number(rest[0]) || 0);
        return run(work, callback, this, args);
      };
      byID.set(work.id = apply(original, self, [work.fire, ...rest]), work);
      if (work.kind === 'interval' && work.owner) intervals.add(work);
      return work.id;
    });
    for (const name of cancels) around(globalThis, name, (original, self, args) => {
      pending.delete(byID.get(Number(args[0])));
      firstTimers.delete(byID.get(Number(args[0])));
      intervals.delete(byID.get(Number(args[0])));
      byID.delete(Number(args[0]));
      return apply(original, self, args);
    });
  }
  follow(['setTimeout', 'setInterval'], ['clearTimeout', 'clearInterval'], (name, delay, callback) =>
    name === 'setTimeout' ? timer(delay, callback) : begin('interval', delay, {repeats: true, place: ++placeCount}));
  follow(['requestAnimationFrame'], ['cancelAnimationFrame'], () => begin('frame'));
  follow(['requestIdleCallback'], ['cancelIdleCallback'], () => begin('frame'));

  around(globalThis.Scheduler?.prototype, 'postTask', (original, self, [callback, ...rest]) => {
    if (typeof callback !== 'function') return apply(original, self, [callback, ...rest]);
    const work = begin('task', Number(rest[0]?.delay) || 0);
    return apply(original, self, [() => run(work, callback, undefined, []), ...rest]);
  });

  // React renders in a message that it sends to itself.
  const peers = new WeakMap(), handlers = new WeakMap(), queues = new WeakMap();
  globalThis.MessageChannel = new Proxy(MessageChannel, {
    construct(...what) {
      const made = construct(...what);
      peers.set(made.port1, made.port2).set(made.port2, made.port1);
      return made;
    },
  });
  const onmessage = getOwnPropertyDescriptor(MessagePort.prototype, 'onmessage');
  defineProperty(MessagePort.prototype, 'onmessage', {
    ...onmessage,
    get() { return handlers.get(this) ?? apply(onmessage.get, this, []); },
    set(handler) {
      handlers.delete(this);
      if (typeof handler !== 'function' || !peers.has(this)) return apply(onmessage.set, this, [handler]);
      handlers.set(this, handler);
      apply(onmessage.set, this, [(event) => {
        const work = queues.get(this)?.shift();
        return work ? run(work, handler, this, [event]) : apply(handler, this, [event]);
      }]);
    },
  });
  around(MessagePort.prototype, 'postMessage', (original, port, args) => {
    apply(original, port, args);
    const peer = peers.get(port);
    if (!handlers.has(peer)) return;
    if (!queues.has(peer)) queues.set(peer, []);
    queues.get(peer).push(begin('task'));
  });

  installHold((step) => running?.owner ? markerOf(running)(step, undefined, []) : step(), () => running?.owner === 0);
  const traces = installTraces({around, begin, run, listen, tell, owner, now, end: (work) => pending.delete(work), running: () => running});
  const isNews = installAnswers({around, context, markerOf, owner, resume() {
    if (!call) return;
    tell('runs', {owner: 0, kind: 'task', shared: true});
    leave(running = shared(), 12);
  }});

  const questions = {
    starting() {
      watched = true;
      return traces.usesDatabase();
    },
    open(id) {
      watched = true;
      call = id;
    },
    report() {
      for (const work of pending) if (now() - work.due > (work.lostMs ?? lostMs)) pending.delete(work);
      const soonest = new Map();
      for (const work of pending) {
        const {due} = work, owner = work.owner || call, kind = work.kind === 'interval' ? 'timer' : work.kind;
        const repeats = work.repeats || work.shared;
        const key = `${owner} ${kind} ${!!repeats}`;
        if (!(soonest.get(key)?.dueMs < due - now())) soonest.set(key, {owner, kind, repeats: !!repeats, dueMs: due - now()});
      }
      return {pending: [...soonest.values()], traces: traces.take()};
    },
    // imminent is the work that runs as soon as the page is idle.
    imminent: () => [...pending].some((work) => (work.kind === 'task' || work.kind === 'timer' && !work.repeats) && work.due - now() < 5),
    forward(limitMs) {
      const [work] = [...pending].filter((w) => w.kind === 'timer' && !w.repeats && !w.shared && w.due - now() < limitMs).sort((a, b) => a.due - b.due);
      // A timer may be a watchdog, which the call's polling is yet to disarm.
      const polls = intervals.size > 0 || [...pending].some((other) => other.kind === 'timer' && other.repeats);
      if (!work || work.wasEarly || polls) return false;
      clearTimeout(work.id);
      Object.assign(work, {early: true, due: now(), id: setTimeout(work.fire, 0, ...work.args)});
      return true;
    },
  };
  listen(channel, 'crosscheck:question', (event) => {
    const [name, ...args] = parse(event.detail);
    tell('answer', questions[name](...args));
  });
}
