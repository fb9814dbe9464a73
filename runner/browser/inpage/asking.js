// installAsking returns a function that tells why the page is asking for navigator.modelContext just now. No browser has
// that name. One page asks in order to use it, and needs our stand-in. Another asks in order to put its own in place,
// and breaks if it finds ours. Only the code that asks shows which, so that is read.
function installAsking() {
  const {XMLHttpRequest, Error} = globalThis;
  // A polyfill's installation is within this many characters of its test.
  const reach = 5000;
  const installs = (code) => /(?<!this\.|document\.)\bmodelContext(?<=[.'"`]modelContext)(['"`]\])?\s*(\?\?|\|\|)?=(?![=>])/.test(code) ||
    /[nN]av\w*(\.prototype)?\s*,\s*(['"`]|\{\s*)modelContext\b/.test(code) || /\.modelContextTesting\s*=(?![=>])/.test(code);
  const loadsOwnScript = (code) => /\bimport\(|createElement\(\s*['"`]script|document\.write\(/.test(code) && !/['"`]https:\/\//.test(code);
  const question = /(?:typeof\s+)?(?:[\w$]+\??\.)+modelContext(?:\??\.\w+)?|['"`]modelContext['"`]\s*in\s+[\w$.]+/g;
  const defaults = /^\s*(\?\?|\|\|)=/;
  const fetched = new Map();

  function callers() {
    const {prepareStackTrace, stackTraceLimit} = Error;
    try {
      Object.assign(Error, {stackTraceLimit: 8, prepareStackTrace: (_, sites) => sites});
      return new Error().stack.filter((site) => site.getScriptNameOrSourceURL() !== 'crosscheck:webmcp').slice(0, 3)
        .map((site) => ({address: site.getFileName(), at: site.getPosition()}));
    } finally {
      Object.assign(Error, {prepareStackTrace, stackTraceLimit});
    }
  }

  // The answer cannot wait, so neither can the request. The browser's cache usually has the script.
  function fetchText(address) {
    if (!fetched.has(address)) {
      fetched.set(address, '');
      const request = new XMLHttpRequest();
      request.open('GET', address, false);
      request.send();
      fetched.set(address, request.responseText);
    }
    return fetched.get(address);
  }

  // locate finds the question that stands at a position of a source.
  function locate(source, at) {
    const from = Math.max(0, at - 80);
    for (const {0: text, index} of source.slice(from, at + 80).matchAll(question)) {
      const start = from + index, end = start + text.length;
      // V8 points at the name of a property that is read, and at an operator.
      const hasOperator = /^['"`]/.test(text) || defaults.test(source.slice(end, end + 9));
      const fits = hasOperator ? start <= at && at <= end + 1 : start + text.lastIndexOf('modelContext') - at <= 2 && at < end;
      if (fits) return {source, before: source.slice(Math.max(0, start - 80), start), after: source.slice(end, end + reach)};
    }
  }

  function find({address, at}) {
    const page = performance.getEntriesByType('navigation')[0]?.name;
    const isFile = /^(http|blob)/.test(address) && ![page, document.URL].some((own) => own?.split('#')[0] === address.split('#')[0]);
    // A question may have no known form, as when its name is in a variable. The code around it still tells.
    const unread = (source) => source && {source, before: '', after: ''};
    if (isFile) return locate(fetchText(address), at) ?? unread(fetchText(address));
    // A stack does not say which inline script it means.
    return [document.currentScript, ...[...document.scripts].reverse()].map((script) => script && locate(script.text, at)).find(Boolean) ??
      unread(document.currentScript?.text);
  }

  // branchOf splits what follows an if's condition into its branch and the rest.
  function branchOf(text) {
    let depth = 0;
    for (const {0: mark, index} of text.matchAll(/[{}();]/g)) {
      depth += '{('.includes(mark) - '})'.includes(mark);
      if (depth <= 0 && ';}'.includes(mark)) return [text.slice(0, index + 1), text.slice(index + 1)];
    }
    return [text, ''];
  }

  // fillsTheGap reports whether the question heads an `if` for the name's absence that is more than a way out.
  function fillsTheGap({before, after}) {
    const [, isUndefined, then] = after.match(/^(\s*===?\s*['"]?(?:undefined|null)['"]?)?\s*\)+\s*([^]*)/) ?? [];
    if (!then || !(isUndefined ? /(\bif\s*\(|&&)\s*$/ : /(\bif\s*\(|&&)\s*!\s*\(?\s*$/).test(before)) return false;
    const [branch, rest] = branchOf(then);
    return loadsOwnScript(branch) || !/\b(return|throw|continue|break)\b/.test(branch) && !/^\s*else\b/.test(rest);
  }

  // loadsWithout reports whether an `if` on the question, or on a variable that holds its answer, loads a script in the
  // branch for the name's absence.
  function loadsWithout({before, after}) {
    const [, held, negated] = before.match(/([\w$]+)\s*=\s*(?:Boolean\(|!!|(!))?\s*$/) ?? [];
    const test = held ? String.raw`^[^]{0,300}?\bif\s*\(\s*(!?)\s*${held.replaceAll('$', '\\$')}\s*\)` : /\bif\s*\(\s*$/.test(before) && String.raw`^()\s*\)`;
    const found = test && after.match(test);
    if (!found) return false;
    const [branch, rest] = branchOf(after.slice(found[0].length));
    const asksIfAbsent = !!negated !== (found[1] === '!') !== /^\s*===?\s*(['"]?undefined|null|void)/.test(after);
    return asksIfAbsent ? loadsOwnScript(branch) : /^\s*else\b/.test(rest) && loadsOwnScript(branchOf(rest)[0]);
  }

  function hasItsOwn() {
    const stack = callers(), asked = stack[0]?.address && find(stack[0]);
    // To call a method is to use what is there.
    if (!asked || /^(\?\.)?\(/.test(asked.after)) return false;
    const fallsBack = /^[^;]{0,80}?(\|\||\?\?|:)\s*(\w+\.)?document\??\.modelContext/.test(asked.after) ||
      /^\s*\)?\s*(\|\||\?\?)\s*\(?(await\s+)?[\w$.]+\(/.test(asked.after) && !/![\s(]*$/.test(asked.before);
    return fallsBack || defaults.test(asked.after) || fillsTheGap(asked) || loadsWithout(asked) ||
      stack.some(({address, at}) => address === stack[0].address && installs(asked.source.slice(Math.max(0, at - reach), at + reach)));
  }

  return () => {
    try {
      return hasItsOwn();
    } catch {
      // Code that cannot be read gets the stand-in.
      return false;
    }
  };
}
