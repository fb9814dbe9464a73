// Reads elements as a person would see them. It takes the helpers of find.js.
({shadowOf, parentOf, rootsOf, find}) => {
  const above = (element) => element.assignedSlot ?? parentOf(element);
  const remembered = (test, known = new Map()) => (element) => {
    if (element && !known.has(element)) known.set(element, test(element, getComputedStyle(element)));
    return known.get(element) ?? false;
  };

  // Pages fade their parts in as those are scrolled to.
  const awaitsScrolling = (element, style) => style.position !== 'fixed' && parseFloat(style.transitionDuration) > 0 &&
    element.getBoundingClientRect().top >= innerHeight;
  const transparent = remembered((element, style) =>
    style.opacity === '0' && !awaitsScrolling(element, style) || transparent(above(element)));

  const shut = (element, style) => !['html', 'body'].includes(element.localName) && element.hasChildNodes() &&
    !['inline', 'contents'].includes(style.display) && element instanceof HTMLElement &&
    (style.overflowY !== 'visible' && !element.clientHeight && element.scrollHeight > 0 ||
     style.overflowX !== 'visible' && !element.clientWidth && element.scrollWidth > 0);
  const collapsed = remembered((element, style) =>
    shut(element, style) || !['absolute', 'fixed'].includes(style.position) && collapsed(above(element)));

  const boxless = (element, style) => style.display === 'contents' ||
    ['option', 'optgroup'].includes(element.localName) && style.display !== 'none';
  const laidOut = remembered((element, style) => boxless(element, style) ? laidOut(above(element)) :
    element.checkVisibility() && !transparent(element));
  const rendered = remembered((element, style) => laidOut(element) && style.visibility === 'visible' && !collapsed(element));

  const showsOwnText = (element) => rendered(element) && getComputedStyle(element).contentVisibility !== 'hidden' &&
    !['canvas', 'video', 'audio', 'iframe'].includes(element.localName) && (element.localName !== 'details' || element.open);

  function childrenOf(element) {
    if (element.localName === 'select' && !element.multiple && element.size < 2) return element.selectedOptions;
    const slotted = element.localName === 'slot' ? element.assignedNodes() : [];
    return slotted.length ? slotted : (shadowOf(element) ?? element).childNodes;
  }

  // This is textContent without what is hidden. innerText would change letters' case, and skip what is far off screen.
  function textOf(element, hidden) {
    let text = '';
    for (const child of hidden && element.localName === 'select' ? element.childNodes : childrenOf(element)) {
      if (child.nodeType === Node.TEXT_NODE && (hidden || showsOwnText(element))) text += child.data;
      if (child.nodeType !== Node.ELEMENT_NODE) continue;
      if (hidden ? child.localName !== 'style' : laidOut(child)) text += textOf(child, hidden);
    }
    return text;
  }

  const isControl = (element) => ['input', 'select', 'textarea'].includes(element.localName);
  const holdsData = (element) => ['title', 'script'].includes(element.localName) || element.localName === 'input' && element.type === 'hidden';

  // Gives undefined for an element that is not rendered. A page often hides a control to draw its own in that place.
  function valueOf(element, hidden) {
    if (isControl(element)) {
      if (!hidden && !holdsData(element) && !rendered(element) && !rendered(above(element))) return undefined;
      return ['checkbox', 'radio'].includes(element.type) ? element.checked : element.value;
    }
    const all = hidden || holdsData(element), text = textOf(element, all).trim();
    return all || text || rendered(element) ? text : undefined;
  }

  function marksOf(element) {
    while (element && !element.hasAttribute('lang')) element = parentOf(element);
    const language = element?.getAttribute('lang') ?? document.querySelector('meta[http-equiv=content-language i]')?.content;
    try {
      const [locale] = Intl.NumberFormat.supportedLocalesOf(language.trim().replaceAll('_', '-'));
      const parts = locale ? new Intl.NumberFormat(locale, {numberingSystem: 'latn'}).formatToParts(1234567.5) : [];
      return Object.fromEntries(parts.filter(({type}) => ['decimal', 'group'].includes(type)).map(({type, value}) => [type, value]));
    } catch { return {}; }
  }

  // No script can tell whether an element has a closed shadow root, so the likely hosts are left for the protocol, once each.
  const asked = globalThis.askedHosts ??= new WeakSet();
  const mayBeHost = (element) => !shadowOf(element) && !asked.has(element) && (element.localName.includes('-') ?
    element.matches(':defined') : ['div', 'span', 'section'].includes(element.localName) && !element.firstChild && element.offsetHeight > 0);

  // Names that differ in a number or a lone letter, as row-1 and row-2 do, are those of different things.
  function isSlip(written, real) {
    const shape = (name) => name.replace(/\d+/g, '').replace(/([-_])[a-z]\b|[A-Z]$/g, '$1');
    if (written.length < 4 || shape(written) === shape(real)) return false;
    const plain = (name) => name.toLowerCase().replace(/[-_]/g, '');
    let at = 0;
    while (at < written.length && written[at] === real[at]) at++;
    const a = written.slice(at), b = real.slice(at);
    return plain(written) === plain(real) || a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || a[1] + a[0] + a.slice(2) === b;
  }

  // A class or id that only a style or a script has so far is still a real one.
  function isKnown(name) {
    const rules = (sheet) => { try { return [...sheet.cssRules].map((rule) => rule.cssText).join() } catch { return '' } };
    const texts = [...document.querySelectorAll('script, template')].map((element) => element.innerHTML).concat([...document.styleSheets].map(rules));
    const word = new RegExp(`(?<![\\w-])${name}(?![\\w-])`);
    return texts.some((text) => word.test(text));
  }

  // Gives the class or id on the page that a selector with no match seems to misspell.
  function meantBy(selector, roots) {
    for (const [, mark, name] of selector.replace(/\[.*?\]|\(.*?\)/g, '').matchAll(/([.#])([\w-]+)/g)) {
      const holders = roots.flatMap((root) => [...root.querySelectorAll(mark === '#' ? '[id]' : '[class]')]);
      const real = new Set(holders.flatMap((element) => mark === '#' ? element.getAttribute('id') : [...element.classList]));
      const meant = !real.has(name) && [...real].find((other) => isSlip(name, other));
      if (meant && !isKnown(name)) return mark + meant;
    }
    return '';
  }

  function read({selector, attr, hidden, first, marks}, settled) {
    const hosts = [], roots = rootsOf(document, (element) => mayBeHost(element) && hosts.push(element));
    if (hosts.length && !settled) return {hosts: true};
    const matches = find(selector, roots), elements = [];
    if (!matches) return {invalid: true};
    for (const element of matches) {
      const value = attr ? Element.prototype.getAttribute.call(element, attr) ?? undefined : valueOf(element, hidden);
      if (value === undefined) continue;
      const plain = Boolean(attr) || holdsData(element) || element.localName === 'select' || ['number', 'range'].includes(element.type);
      elements.push({value, plain, always: Boolean(attr) || holdsData(element), ...marks && marksOf(element)});
      if (first) break;
    }
    return {elements, matched: matches.length > 0, meant: matches.length ? '' : meantBy(selector, roots)};
  }

  function hosts() {
    const found = [];
    rootsOf(document, (element) => mayBeHost(element) && found.push(element));
    found.forEach((element) => asked.add(element));
    return found;
  }

  const showsFrame = (frame) => rendered(frame) && frame.clientWidth > 0 && frame.clientHeight > 0;
  return {read, hosts, showsFrame};
}
