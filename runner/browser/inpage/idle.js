// installIdle answers idle.go: whether anything in this document is set to run within some time, whoever has set it.
// work.js lends it its helpers, and scheduled, which lists the work that it follows.
function installIdle({around, now, scheduled}) {
  const {apply, construct} = Reflect;
  // deadlines are those of the timers that take no function, and so are not work.js's to follow.
  const deadlines = new Set();
  let lostTrack = false, shortestTimeout = Infinity;
  function noteDeadline(delay) {
    for (const due of deadlines) if (due < now() - 1000) deadlines.delete(due);
    if (deadlines.size < 500) deadlines.add(now() + (Number(delay) || 0));
    else lostTrack = true;
  }
  const before = (host, name, step) => around(host, name, (original, self, args) => {
    step(self, args);
    return apply(original, self, args);
  });
  before(AbortSignal, 'timeout', (_, [delay]) => noteDeadline(delay));
  before(Atomics, 'waitAsync', (_, [, , , delay]) => noteDeadline(delay));
  before(globalThis.Scheduler?.prototype, 'postTask', (_, [, options]) => options?.delay && noteDeadline(options.delay));
  // A request's timeout may be set after it has been sent.
  const timeout = Reflect.getOwnPropertyDescriptor(XMLHttpRequest.prototype, 'timeout');
  around(timeout, 'set', (original, request, args) => {
    apply(original, request, args);
    if (request.timeout) shortestTimeout = Math.min(shortestTimeout, request.timeout);
  });
  Reflect.defineProperty(XMLHttpRequest.prototype, 'timeout', timeout);

  const isFinishing = (animation) => animation.playState === 'running' && animation.effect?.getComputedTiming().endTime < Infinity;
  return {
    loseTrack() { lostTrack = true; },
    // held is how long a request may have been open by the end of that time.
    isIdleFor(ms, held) {
      const until = now() + ms;
      return !lostTrack && shortestTimeout > held &&
        ![...deadlines].some((due) => due > now() - 1000 && due < until) &&
        !scheduled().some((work) => work.due < until) &&
        !document.getAnimations().some(isFinishing) &&
        ![...document.querySelectorAll('audio, video')].some((media) => !media.paused) &&
        !document.querySelector('meta[http-equiv=refresh i]');
    },
    // skip sets the page's clocks forward, for code that measures how long it has waited.
    skip(ms) {
      const later = (...what) => apply(...what) + ms;
      around(Date, 'now', later);
      around(performance, 'now', later);
      around(globalThis, 'requestAnimationFrame', (original, self, [callback]) => apply(original, self, [(time) => callback(time + ms)]));
      globalThis.Date = new Proxy(Date, {construct: (original, args, as) => construct(original, args.length ? args : [original.now()], as)});
      Date.prototype.constructor = Date;
      return true;
    },
  };
}
