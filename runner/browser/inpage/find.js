// Finds a selector's matches in a document and in its shadow roots. Combinators cross from a host into its root.
// It runs in Crosscheck's own world, where closedRoots holds the closed roots that the protocol has handed over.
(() => {
  const shadowOf = (element) => element.shadowRoot ?? globalThis.closedRoots?.get(element);
  const parentOf = (element) => element.parentElement ?? element.parentNode?.host;
  const is = (element, selector) => Element.prototype.matches.call(element, selector);

  // Gives the root and all the shadow roots below it, and shows each element to visit.
  function rootsOf(root, visit, roots = []) {
    roots.push(root);
    for (const element of root.querySelectorAll('*')) {
      visit?.(element);
      const inner = shadowOf(element);
      if (inner) rootsOf(inner, visit, roots);
    }
    return roots;
  }

  // Splits a valid selector list into chains of {combinator, compound}.
  function parse(selector) {
    const chains = [[]];
    let depth = 0, combinator = ' ';
    for (const [token] of selector.matchAll(/\\[\da-f]{1,6}\s?|\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\*.*?\*\/|./gis)) {
      const chain = chains.at(-1);
      if (token.startsWith('/*')) continue;
      if (!depth && token === ',') {
        chains.push([]);
        combinator = ' ';
      } else if (!depth && /^[ \t\r\n\f>+~]$/.test(token)) {
        combinator = token.trim() || combinator || ' ';
      } else {
        if (combinator) chain.push({combinator, compound: ''});
        combinator = '';
        chain.at(-1).compound += token;
        depth += ['(', '['].includes(token) - [')', ']'].includes(token);
      }
    }
    return chains;
  }

  function fits(element, chain, last = chain.length - 1) {
    const {combinator, compound} = chain[last];
    if (!is(element, compound)) return false;
    if (last === 0) return true;
    const step = '+~'.includes(combinator) ? (from) => from.previousElementSibling : parentOf;
    for (let other = step(element); other; other = step(other)) {
      if (fits(other, chain, last - 1)) return true;
      if ('>+'.includes(combinator)) break;
    }
    return false;
  }

  // Gives the matches in roots, those of the document itself first. It gives null for a bad selector.
  function find(selector, roots) {
    let found;
    try { found = [...roots[0].querySelectorAll(selector)]; } catch { return null; }
    if (roots.length === 1) return found;
    const chains = parse(selector), ends = chains.map((chain) => chain.at(-1).compound).join();
    return found.concat(roots.slice(1).flatMap((root) =>
      [...root.querySelectorAll(ends)].filter((element) => is(element, selector) || chains.some((chain) => fits(element, chain)))));
  }

  // The same for an act, which also looks into same-origin frames if the document has no match.
  function findInFrames(selector, root = document) {
    const frames = [];
    const found = find(selector, rootsOf(root, (element) => element.contentDocument?.querySelectorAll && frames.push(element)));
    return found?.length === 0 ? frames.flatMap((frame) => findInFrames(selector, frame.contentDocument)) : found;
  }

  return {shadowOf, parentOf, rootsOf, find, findInFrames};
})()
