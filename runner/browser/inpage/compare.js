// compare lists how two readings of a page differ. A change has the place of the element that holds it, by which
// watch.js learns what moves by itself. One with `looks` changes nothing that can be read.
function compare(before, after) {
  const changes = [];
  compareNodes(before, after, {place: '', node: after}, changes);
  return changes;
}

// at is the place of `now`, with its node and the place around it.
function compareNodes(was, now, at, changes) {
  if (was.sum === now.sum && was.look === now.look) return;
  if (now.text) {
    changes.push({kind: 'changed', ...textPart(at.outer, now), before: clip(was.text, 1000), after: clip(now.text, 1000),
      isWaiting: () => saysWait(now.text)});
    return;
  }
  const changed = (name, before, after) => changes.push({
    kind: 'changed', place: at.place, element: now.element, role: now.role ?? 'text', name, before: clip(before, 2000), after: clip(after, 2000),
  });
  const names = Object.keys({...was.attributes, ...now.attributes}).filter((name) => was.attributes?.[name] !== now.attributes?.[name]);
  if ((was.state ?? '') !== (now.state ?? '')) changed(nameOf(now), was.state ?? '', now.state ?? '');
  else if ((was.name ?? '') !== (now.name ?? '')) changed('', was.name ?? '', now.name ?? '');
  else if (names.length) changes.push({place: at.place + '@', looks: restyling(was, now, names)});
  compareKids(was.kids, now.kids, at, changes);
}

// restyling names the attributes that changed, and of a style or a class what in it did.
function restyling(was, now, names) {
  const itemsOf = (node, name) => new Set((node.attributes?.[name] ?? '').split(name === 'style' ? ';' : /\s/).map(tidy).filter(Boolean));
  const differing = (name) => [...itemsOf(now, name).symmetricDifference(itemsOf(was, name))];
  const properties = differing('style').map((declaration) => declaration.match(/^([\w-]+) ?:/)?.[1]).filter(Boolean);
  const classes = differing('class').map((name) => (itemsOf(now, 'class').has(name) ? '+' : '-') + name);
  // Many classes at once are a style sheet's utilities, which say little.
  const what = [...new Set(properties), ...classes.length <= 2 ? classes : []].slice(0, 3).join(', ');
  return `${names.slice(0, 3).join(', ')} of ${shortName(now)}${what && ` (${clip(what, 100)})`}`;
}

function compareKids(before, after, at, changes) {
  let start = 0, end = 0;
  const shared = Math.min(before.length, after.length);
  while (start < shared && before[start] === after[start]) start++;
  while (end < shared - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  const olds = before.slice(start, before.length - end), news = after.slice(start, after.length - end);
  const partners = match(olds, news), kept = new Set(partners.values());
  for (const old of olds) if (!kept.has(old)) changes.push(cameOrWent('removed', old, before, at));
  news.forEach((node, i) => {
    if (!partners.has(node)) return changes.push(cameOrWent('added', node, after, at));
    const place = node.attributes?.id ? '#' + node.attributes.id : `${at.place}/${node.tag}${node.key ?? start + i}`;
    compareNodes(partners.get(node), node, {place, node, outer: at}, changes);
  });
  const readable = (nodes) => nodes.filter((node) => node?.sum && !node.text);
  const [wasOrder, nowOrder] = [readable(olds.filter((old) => kept.has(old))), readable(news.map((node) => partners.get(node)))];
  if (wasOrder.some((node, i) => node.sum !== nowOrder[i].sum)) {
    const text = (kids) => textOf({sum: 1, kids}, 300);
    changes.push({kind: 'reordered', place: at.place, element: at.node.element, role: 'list', before: text(before), after: text(after)});
  }
}

// match maps each new node to the old one that it is. Content goes before the element, since a framework may reuse
// an element for the next row, or draw all rows anew.
function match(olds, news) {
  const partners = new Map(), free = new Set(olds);
  function matchBy(keyOf, fits = () => true) {
    if (!free.size) return;
    const groups = Map.groupBy([...free].reverse(), keyOf);
    for (const node of news) {
      const group = !partners.has(node) && keyOf(node) !== undefined && groups.get(keyOf(node));
      // Only the next few are tried, or a long list would take quadratic time.
      const old = group && group.slice(-8).findLast((other) => fits(other, node));
      if (!old) continue;
      group.splice(group.lastIndexOf(old), 1);
      free.delete(old);
      partners.set(node, old);
    }
  }
  const sameKey = (a, b) => a.key === b.key || !a.key || !b.key;
  matchBy((node) => `${node.id} ${node.sum} ${node.key}`);
  matchBy((node) => `${node.tag} ${node.sum} ${node.look}`);
  matchBy((node) => node.key && node.tag + node.key);
  matchBy((node) => `${node.tag} ${node.sum}`, (a, b) => a.sum || a.attributes?.class === b.attributes?.class);
  matchBy((node) => node.id, sameKey);
  matchBy((node) => node.tag, (a, b) => sameKey(a, b) && resembles(a, b));
  const [oldAt, newAt] = [olds, news].map((nodes) => new Map(nodes.map((node, i) => [node, i])));
  // What is left is one part with new content if it stands where the other stood, and is a single text or no row.
  matchBy((node) => `${node.tag} ${oldAt.get(node) ?? newAt.get(node)}`, (a, b) =>
    sameKey(a, b) && a.attributes?.class === b.attributes?.class && (!isRow(a, olds) && !isRow(b, news) || wordsOf(b, 2).length < 2));
  return partners;
}

// resembles reports whether two nodes share most of their words.
function resembles(a, b) {
  const [these, those] = [wordsOf(a, 50), wordsOf(b, 50)], known = new Set(these);
  const shared = those.filter((word) => known.has(word)).length, most = Math.max(these.length, those.length);
  return shared > most / 2 || shared > 0 && shared === most / 2 && these[0] === those[0];
}

const isRow = (node, siblings) => node.role === 'row' || !node.text && siblings.slice(0, 20).some((other) =>
  other !== node && other.tag === node.tag && other.attributes?.class && other.attributes.class === node.attributes?.class);

// textPart names a text by the element that holds it. A bare value, such as a count, is named by its label too.
function textPart(at, text) {
  const around = [at, at.outer, at.outer?.outer].map((place) => place?.node);
  const named = around.slice(0, 2).find((node) => ['button', 'link', 'heading', 'alert', 'tab', 'icon'].includes(node?.role));
  const isBare = !/\p{L}{2}/u.test(text.text);
  const holder = isBare && around.find((node) => ['button', 'link'].includes(node?.role) && node.name);
  const part = {place: at.place, element: at.node.element, role: (holder || named)?.role ?? 'text'};
  if (holder) return {...part, name: clip(holder.name, 200)};
  if (named && !isBare) return {...part, name: ''};
  const alone = at.node.kids.filter((kid) => kid.sum).length === 1;
  return {...part, name: alone ? labelBeside(at.node, at.outer?.node, isBare) : labelBeside(text, at.node, isBare)};
}

// labelBeside finds the one short text that says what a value is. A phrase says that itself, unless its neighbour
// is plainly its label.
function labelBeside(value, parent, isBare) {
  const kids = parent?.kids ?? [], i = kids.indexOf(value);
  const textAt = (n) => kids[n]?.sum && wordsOf(kids[n], 2).length === 1 ? textOf(kids[n]) : '';
  const fits = (text) => text.length <= 40 && /\p{L}/u.test(text);
  const before = textAt(i - 1), after = textAt(i + 1);
  const isLabel = /[:：]$/.test(before) || ['dt', 'th', 'label'].includes(kids[i - 1]?.tag);
  const needsOne = kids.length <= 4 && (isBare || textOf(value, 300).split(' ').length <= 2);
  if (fits(before) && (isBare || isLabel || needsOne && !kids[i - 1].minor)) return before;
  return needsOne && fits(after) && !kids[i + 1].minor ? after : '';
}

function cameOrWent(kind, node, siblings, at) {
  if (!node.sum) return {place: at.place + '@', looks: `${shortName(node)} ${kind}`};
  const side = kind === 'added' ? 'after' : 'before', change = {kind, place: at.place, element: at.node.element};
  if (node.text) return {kind, ...textPart(at, node), name: '', [side]: clip(node.text, 1000), isWaiting: () => saysWait(node.text)};
  // A wrapper takes the name of the one thing in it.
  let part = node, covers = node.covers;
  const inner = () => part.kids.filter((kid) => kid.sum);
  while ((!part.role || part.role === 'list') && inner().length === 1 && !inner()[0].text) {
    part = inner()[0];
    covers ||= part.covers;
  }
  if (controls.has(part.tag)) return {...change, role: part.role, name: nameOf(part), [side]: clip(part.state, 1000)};
  const words = wordsOf(node, 4).length, text = textOf(part), heading = headingOf(part);
  // What is laid over the whole page is a dialog to a person, whatever its markup.
  const isOverlay = covers && words > 1 && siblings.some((other) => other !== node && other.sum);
  const role = part.role ?? (isOverlay ? 'dialog' : isRow(node, siblings) && words > 1 ? 'row' : words >= 4 || heading ? 'section' : 'text');
  // A long text that starts with a menu or a badge is better known by its heading.
  const title = heading && text.length > 48 && /\p{L}/u.test(textOf(heading)) ? textOf(heading, 200) : '';
  const name = role === 'dialog' ? nameOf({...part, role}) : role === 'row' || !text.startsWith(title) ? title : '';
  return {...change, role, name, [side]: text, part: node.element, isWaiting: () => isWaiting(part, role, node.element)};
}

// isWaiting knows a spinner: a bar with no value, what says that it is busy, or a few words such as "Saving…" or
// beside something that turns.
function isWaiting(node, role, element) {
  const {attributes = {}} = node, words = wordsOf(node, 4);
  return attributes['aria-busy'] === 'true' || attributes.role === 'progressbar' && !('aria-valuenow' in attributes) ||
    role !== 'row' && role !== 'dialog' && words.length < 4 && (saysWait(words.at(-1) ?? '') || spins(element));
}
const spins = (element) => !!element?.isConnected && element.getAnimations({subtree: true}).some(({effect}) =>
  effect.getTiming().iterations === Infinity && effect.getKeyframes().some((frame) => frame.rotate || /rotate/.test(frame.transform)));
const saysWait = (text) => text.length <= 48 && /\p{L} ?(…|\.\.\.)$/u.test(text);

function shortName(node) {
  const {id, class: classes} = node.attributes ?? {};
  if (node.tag === 'html' || node.tag === 'body') return 'the page';
  if (node.sum && wordsOf(node, 4).length < 4) return `${node.role ?? 'text'} ${JSON.stringify(nameOf(node) || textOf(node, 200))}`;
  return clip(node.tag + (id ? '#' + id : classes ? '.' + classes.trim().split(/\s+/)[0] : ''), 200);
}

// placeAmongItsType has the browser count, which in a long list is many times quicker than a walk.
function placeAmongItsType(element) {
  const isWithin = (count) => element.matches(`:nth-of-type(-n+${count})`);
  let low = 0, high = 1;
  while (!isWithin(high)) [low, high] = [high, 8 * high];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    [low, high] = isWithin(middle) ? [low, middle] : [middle, high];
  }
  return high;
}

// selectorOf finds an element again in the next run, so it leaves out ids and classes that look generated.
function selectorOf(element) {
  const steady = (name) => /^[a-z][a-z_-]*\d?$/i.test(name ?? '');
  const root = element.getRootNode(), tag = CSS.escape(element.localName);
  const host = root.host ? selectorOf(root.host) + ' ' : '';
  const quoted = (name) => attribute(element, name) && `${tag}[${name}=${JSON.stringify(attribute(element, name))}]`;
  const own = [steady(attribute(element, 'id')) && '#' + attribute(element, 'id'), quoted('data-testid'), quoted('name'), tag,
    ...[...element.classList].filter(steady).slice(0, 3).map((name) => `${tag}.${name}`)].filter(Boolean);
  const unique = own.find((selector) => root.querySelector(selector) === element && root.querySelectorAll(selector).length === 1);
  if (unique) return host + unique;
  const step = element.matches(':only-of-type') ? tag : `${tag}:nth-of-type(${placeAmongItsType(element)})`;
  return element.parentElement ? `${selectorOf(element.parentElement)} > ${step}` : host + step;
}
