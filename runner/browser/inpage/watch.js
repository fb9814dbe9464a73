// watchPage keeps a reading of the document up to date, and puts each change down to a call or to the page itself.
// It runs in our own world, and returns what look.go calls. work.js, in the page's world, says whose work is running.
function watchPage(send) {
  const maxChanges = 100, maxLooks = 12, maxPassing = 5;
  // A page up to this size is read whole, which also shows what a style rule has changed far from a mutation.
  const smallPage = 1500;
  const now = () => performance.now();
  const elements = document.getElementsByTagName('*');
  // Counting them all would cost as much as the page is large.
  const isSmallerThan = (count) => !elements[count - 1];
  const observe = (root) => {
    fields = undefined;
    observer.observe(root, {subtree: true, childList: true, attributes: true, characterData: true});
    root.addEventListener('toggle', (event) => touch(event.target, true), true);
    root.addEventListener('scroll', () => call && !running && !call.answered && call.looks.add('scroll position'), {capture: true, passive: true});
  };
  const observer = new MutationObserver((records) => {
    takeIn(records);
    updateSoon();
  });
  const reader = new Reader(observe);
  // fields has the text fields of every root. It is dropped when another may have come.
  let fields;
  // known has the title and the cookies as Crosscheck last heard of them.
  const known = {};

  // call is the open call. running is the page's work that runs now, where work.js knows it.
  let call, running, peeking = false, everCalled = false, answer;
  // dirty says who has changed the page since tree was read: whether the open call has, and which other work did last.
  let tree, dirty, unread = false, address, ruleCount;
  let nextUpdate = 0, idleUpdate, inputAt = -Infinity;
  // moves has the places that changed with no call behind it, and runs counts how often each timer has run.
  const moves = new Map(), runs = new Map();
  // late has the changes by the timers of calls that are no longer open.
  let late = [];
  const knownAnimations = new WeakSet(), ownAnimations = new Map();

  function ask(...question) {
    answer = undefined;
    performance.dispatchEvent(new CustomEvent('crosscheck:question', {detail: JSON.stringify(question)}));
    return answer;
  }

  function touch(node, inside, child) {
    reader.touch(node, inside, child);
    unread = true;
    dirty = isOwn() ? {own: true, by: running} : dirty?.own ? dirty : {own: false, by: running};
  }

  // elementsAlone returns the elements among nodes, or none if there is text to read among them too.
  const elementsAlone = (nodes) => nodes.some((node) => node instanceof Text && node.data.trim()) ? [] : nodes.filter((node) => node instanceof Element);

  function takeIn(records = observer.takeRecords()) {
    for (const {type, target, addedNodes, removedNodes} of records) {
      const inStyle = (target.parentNode?.localName === 'style' || target.localName === 'style');
      const rows = inStyle ? [] : elementsAlone([...addedNodes, ...removedNodes]);
      for (const row of rows) touch(target, false, row);
      if (!rows.length) touch(inStyle ? document.documentElement : target, inStyle || type === 'attributes');
      if (type === 'attributes' && target.nextElementSibling) touch(target.nextElementSibling, true);
      for (const node of addedNodes) {
        if (!(node instanceof Element)) continue;
        touch(node, true);
        if (holdsField(node)) fields = undefined;
      }
      if (target.shadowRoot && type === 'childList') for (const slot of target.shadowRoot.querySelectorAll('slot')) touch(slot);
    }
    if (records.length) compareWithKnown('title', document.title);
  }

  // tellOfChange keeps reuse.go from reusing its readings.
  const tellOfChange = () => send('');
  function compareWithKnown(name, text) {
    if (name in known && known[name] !== text) tellOfChange();
    known[name] = text;
  }

  // A sandboxed frame has neither cookies nor storage.
  function unlessSandboxed(read) {
    try {
      return read();
    } catch {
      return undefined;
    }
  }

  const isOwn = () => !!call && !peeking && (!running || running.owner === call.id);

  // updateSoon reads now where it matters whose the change is, unless a large page takes a tenth of the time to read.
  function updateSoon() {
    takeIn();
    if (!dirty) return;
    if ((call || running?.owner) && now() >= nextUpdate) return update();
    idleUpdate ??= setTimeout(() => {
      idleUpdate = undefined;
      update();
    }, Math.max(250, nextUpdate - now()));
  }

  function update(whole) {
    takeIn();
    if (!dirty && !whole) return;
    reader.dropRemovedFields();
    const began = now(), was = tree, {own, by} = dirty ?? {own: isOwn(), by: running};
    dirty = undefined;
    tree = reader.read(whole, trackAnimations(own, by));
    for (const change of was ? compare(was, tree) : []) place(change, own, by);
    if (!whole) nextUpdate = now() + (now() - began > 5 && !isSmallerThan(smallPage) ? 10 * (now() - began) : 0);
  }

  // refresh also looks for what no mutation tells of.
  function refresh() {
    takeIn();
    const rules = [...document.styleSheets, ...document.adoptedStyleSheets].map((sheet) => {
      try {
        return sheet.disabled ? 0 : sheet.cssRules.length;
      } catch {
        return 1; // another origin's
      }
    }).join();
    const restyled = rules !== ruleCount;
    if (reader.touchFields() || address !== location.href) touch(null);
    if (restyled && isOwn()) call.looks.add('style sheets');
    update(restyled || unread && isSmallerThan(smallPage));
    [address, ruleCount, unread] = [location.href, rules, false];
  }

  const letters = (text = '') => text.replace(/\P{L}/gu, '');
  const sameLetters = (change) => change.kind === 'changed' && letters(change.before) === letters(change.after);
  const isClock = (change) => /\d:\d\d|\d ?(ms|s|secs?|seconds?|mins?|minutes?|fps)\b|\bago\b/i.test(change.after ?? '') && sameLetters(change);

  function keepsMoving(place, times) {
    const {count = 0, first, last} = moves.get(place) ?? {};
    return count >= times && now() - last < 3 * (last - first) / (count - 1) + 1000;
  }

  // byItself tells a clock from a page that shows a call's effect when its own timer next draws it.
  function byItself(change, by) {
    if (!by || change.looks || call.answered || peeking || isClock(change) || keepsMoving(change.place, 2)) return true;
    const firstRun = by.kind !== 'frame' && !by.shared && (runs.get(by.place) ?? 0) <= 1;
    return firstRun && (by.repeats || sameLetters(change) || !letters(change.after));
  }

  function place(change, own, by) {
    if (own && call && (by || !keepsMoving(change.place, 3))) {
      call.own.add(change.place);
      if (!change.looks && call.steps.length < 1000) call.steps.push(change);
      return;
    }
    const ofEarlierCall = !own && by?.owner && !by.repeats;
    if (ofEarlierCall && late.length < maxChanges) late.push({owner: by.owner, ...describe(change)});
    else if (now() - inputAt > 1000) {
      if (moves.size > 2000) moves.clear();
      const move = moves.get(change.place) ?? {count: 0, first: now()};
      moves.set(change.place, {...move, count: move.count + 1, last: now()});
    }
    if (call && (own || ofEarlierCall || byItself(change, by))) call.foreign.add(change.place).add(signature(change)).add(content(change));
  }

  const content = (change) => `${change.kind} ${change.after ?? change.before}`;
  const signature = (change) => `${change.place} ${content(change)}`;

  // A task that the page has queued may render a call's update too, so the animations that it starts are waited for.
  function trackAnimations(own, by) {
    const mayBeOwn = own || !peeking && (by?.kind === 'task' || by?.shared);
    const animations = reader.animations();
    for (const animation of animations) {
      if (knownAnimations.has(animation)) continue;
      knownAnimations.add(animation);
      const {endTime, localTime} = animation.effect?.getComputedTiming() ?? {};
      if (!mayBeOwn || !call || !Number.isFinite(endTime)) continue;
      const target = animation.effect.target;
      ownAnimations.set(animation, {owner: call.id, end: now() + (endTime - localTime) / Math.abs(animation.playbackRate || 1)});
      if (own && !animation.transitionProperty && !animation.animationName && call.animated.size < maxChanges) call.animated.add(target);
      // Its handlers run in the frame in which it ends.
      animation.finished.catch(() => {}).then(() => requestAnimationFrame(() => setTimeout(() => {
        ownAnimations.delete(animation);
        if (target) touch(target, true);
      })));
    }
    return animations;
  }

  function describe({kind, role, name, before, after, element, looks}, i = 0) {
    const selector = i < 20 && element?.isConnected ? selectorOf(element) : undefined;
    return {kind, role, name, before, after, selector, looks};
  }

  // firstOf cuts a long list of changes, so that what went does not crowd out what came.
  function firstOf(changes) {
    let room = Math.max(maxChanges / 2, maxChanges - changes.filter((change) => change.kind !== 'removed').length);
    return changes.filter((change) => change.kind !== 'removed' || room-- > 0).slice(0, maxChanges);
  }

  // While the call is still at work, its spinner is no effect. One that is left standing is.
  function changesOf({start, own, foreign, steps, looks, animated, carried}, atWork) {
    // A toast that goes before the box around it has two places, and is known by its text.
    const ownContents = new Set(steps.map(content));
    const isForeign = (change) => foreign.has(signature(change)) || !own.has(change.place) && (foreign.has(change.place) ||
      ['added', 'removed'].includes(change.kind) && foreign.has(content(change)) && !ownContents.has(content(change)));
    const all = compare(start, tree).filter((change) => !isForeign(change) && !(carried && isClock(change)));
    const spinners = all.slice(0, maxChanges).filter((change) => atWork && change.kind !== 'removed' && change.isWaiting?.());
    const lasting = all.filter((change) => !change.looks && !spinners.includes(change));
    const shown = new Set([...lasting, ...spinners].map(signature)), passed = new Set();
    const undoes = (step) => (other) => other.place === step.place && (step.after ? other.before === step.after : other.after === step.before);
    const passing = steps.slice(0, 200).filter((step, i) => /[\p{L}\d]/u.test(step.after || step.before) && !passed.has(step.place) &&
      !shown.has(signature(step)) && steps.slice(i + 1).some(undoes(step)) && passed.add(step.place));
    const counted = [...Map.groupBy(all.filter((change) => change.looks), (change) => change.looks)];
    const summed = counted.map(([words, {length}]) => length > 1 ? `${words} (${length} times)` : words);
    const inSpinner = (target) => spinners.some(({part}) => part?.contains(target) || target.contains(part ?? null));
    const moved = [...animated].some((target) => target?.isConnected && !inSpinner(target)) ? ['an animation'] : [];
    return {
      changes: firstOf(lasting).map(describe), more: Math.max(0, lasting.length - maxChanges),
      passing: [...passing, ...spinners].slice(0, maxPassing).map(describe),
      looks: [...summed.slice(0, maxLooks), ...summed.length > maxLooks ? [`${summed.length - maxLooks} more`] : [], ...moved, ...looks],
    };
  }

  function report() {
    const work = ask('report') ?? {};
    const animations = [...ownAnimations].filter(([animation, {end}]) => animation.playState !== 'paused' && now() - end < 10_000)
      .map(([, {owner, end}]) => ({owner, kind: 'animation', dueMs: end - now()}));
    const atWork = work.pending?.some(({owner, kind, repeats}) => owner === call?.id && !repeats && kind !== 'frame');
    const told = late;
    late = [];
    // This finds a cookie that was written in a way that traces.js does not follow.
    compareWithKnown('cookies', unlessSandboxed(() => document.cookie));
    compareWithKnown('title', document.title);
    return {
      heading: {url: location.href, title: document.title}, marked: everCalled, sum: `${tree.sum} ${tree.look}`,
      call: call?.id, ...call && changesOf(call, atWork), late: told, pending: [...work.pending ?? [], ...animations.slice(0, 200)],
      notes: work.traces?.notes, drawn: !!work.traces?.drawing, passwords: passwordsAmong(fields ??= fieldsIn(reader.roots)),
    };
  }

  function open(id, start) {
    call = {id, start, own: new Set(), foreign: new Set(), steps: [], looks: new Set(), animated: new Set()};
    ask('open', id);
  }

  // A task of our own comes after those that the page has queued.
  const nextTask = () => new Promise((resolve) => setTimeout(resolve));

  observe(document);
  performance.addEventListener('crosscheck:news', (event) => {
    const [name, detail] = JSON.parse(event.detail);
    if (name === 'answer') answer = detail;
    if (name === 'cookie') tellOfChange();
    if (name === 'attached') touch(document.documentElement, true);
    if (name === 'animated') trackAnimations(isOwn(), running);
    if (name !== 'runs' && name !== 'ran') return;
    updateSoon();
    running = detail;
    if (runs.size > 2000) runs.clear();
    if (['timer', 'interval'].includes(detail?.kind)) runs.set(detail.place, (runs.get(detail.place) ?? 0) + 1);
  });
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => inputAt = now(), {capture: true, passive: true});
  // The next document is compared with this one as the call found it.
  addEventListener('pagehide', () => {
    if (!call) return;
    const start = isSmallerThan(5 * smallPage) ? call.start : undefined;
    send(JSON.stringify({call: call.id, notes: ask('report')?.traces.notes, start}, (key, member) => key === 'element' ? undefined : member));
  });

  const methods = {
    // mark reports on the open call for the last time, and opens the next.
    // One that the page has begun by itself starts from the last reading.
    async mark(id, begun) {
      // A page that is still filling itself from IndexedDB would have the call get the credit. Only the first mark may
      // wait, since a call is sent right behind the others.
      for (const end = now() + 1000; !begun && !everCalled && ask('starting') && now() < end;) await nextTask();
      everCalled = true;
      if (!begun || !tree) refresh();
      else dirty &&= {own: true};
      const last = report();
      open(id, tree);
      return last;
    },
    // look reports on a call. In a document that is newer than the call, it starts from the one before, or from nothing.
    async look(id, answered, isNew, carried, withStorage) {
      if (call?.id !== id) {
        refresh();
        const nothing = finish({tag: 'page', kids: tree.kids.filter((kid) => kid.role && location.protocol === 'about:')});
        open(id, isNew ? carried ?? nothing : tree);
        call.carried = isNew;
      }
      call.answered = answered;
      const end = now() + 50;
      do await nextTask(); while (ask('imminent') && now() < end);
      refresh();
      trackAnimations(isOwn(), running);
      return {...report(), stored: withStorage ? unlessSandboxed(storageNews) : undefined};
    },
    close() {
      refresh();
      call = undefined;
      ask('open', 0);
    },
    // peek keeps what an observer's call of a tool does from being put down to the open call.
    peek(on) {
      refresh();
      peeking = on;
      ask('open', on ? 0 : call?.id ?? 0);
    },
    forward: (limitMs) => ask('forward', limitMs),
    outline(count) {
      refresh();
      return outline(tree, count);
    },
  };
  return Object.fromEntries(Object.entries(methods).map(([name, method]) => [name, async (...args) => JSON.stringify(await method(...args))]));
}
