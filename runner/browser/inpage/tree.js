// A page is read into a tree of what is visible. Nodes never change, so a part that is untouched is the same node in
// the next reading, and costs nothing to read or compare.
//
// A node has its element's tag, role, name and state, or a text. `sum` stands for all that a person can read in it,
// and is 0 where that is nothing. `look` stands for its attributes too. One that is `minor`, such as an icon, is read
// out only where there is nothing else to read.

const roleOfTag = {
  a: 'link', button: 'button', summary: 'button', dialog: 'dialog', li: 'row', tr: 'row', article: 'row', img: 'image',
  select: 'select', textarea: 'field', progress: 'progress', meter: 'progress', video: 'player', audio: 'player',
  h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading', h6: 'heading', ul: 'list', ol: 'list', table: 'table',
};
const roleOfInput = {checkbox: 'checkbox', radio: 'radio', range: 'slider', submit: 'button', button: 'button', reset: 'button', image: 'button'};
const roleOfARIA = {
  alertdialog: 'dialog', listitem: 'row', textbox: 'field', searchbox: 'field', combobox: 'select', progressbar: 'progress', img: 'image',
  ...Object.fromEntries(['alert', 'button', 'checkbox', 'dialog', 'heading', 'link', 'list', 'option', 'radio', 'row', 'slider', 'switch', 'tab']
    .map((role) => [role, role])),
};
const ariaStates = {
  'aria-checked': ['checked', 'unchecked'], 'aria-pressed': ['pressed', 'not pressed'], 'aria-selected': ['selected', 'not selected'],
  'aria-expanded': ['expanded', 'collapsed'],
};
const controls = new Set(['input', 'select', 'textarea', 'video', 'audio']);
const childless = new Set([...controls, 'iframe', 'canvas', 'object', 'noscript', 'progress', 'meter']);
const sensitiveField = /passw|passcode|\bcc-|one-time-code|\botp\b|\bcv[vc]2?\b|\bpin\b|card.?(number|num\b|no\b)|(security|verification|confirmation|sms|auth\w*|login).?code|\b(2fa|mfa|totp)\b/i;

const tidy = (text) => text.replace(/\s+/g, ' ').trim();
// A control named "id" or "getAttribute" hides a form's own.
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);

// clip cuts between words, since half of a secret would not be masked.
const clip = (text, limit) => text.length <= limit ? text : text.slice(0, text.lastIndexOf(' ', limit) + 1) + '…';

function hash(text, h = 0x811c9dc5) {
  for (let i = 0; i < text.length; i++) h = Math.imul(h ^ text.charCodeAt(i), 0x01000193);
  return h;
}
const mix = (h, n) => (h = Math.imul(h ^ n, 0x9e3779b1), h ^ h >>> 15);

// finish gives a node its sums.
function finish(node) {
  const words = (node.text ?? '') + (node.name ?? '') + (node.state ?? '');
  let sum = hash(words), look = hash(node.tag + Object.entries(node.attributes ?? {})), readable = words !== '';
  for (const kid of node.kids ??= []) {
    if (kid.sum) [sum, readable] = [mix(sum, kid.sum), true];
    look = mix(look, kid.look);
  }
  return Object.assign(node, {sum: readable ? sum || 1 : 0, look});
}

// An icon font draws a word, such as "arrow_forward", as a picture. The class tells even where the font has not loaded.
function isIcon(element, style) {
  if (Reflect.get(Element.prototype, 'childElementCount', element) || !/^\s*[a-z][a-z\d_-]*\s*$/.test(element.textContent)) return false;
  return /material-(icons|symbols)/.test(attribute(element, 'class')) ||
    /^[^,]*(icon|material symbols|awesome)/i.test((style ?? getComputedStyle(element)).fontFamily);
}

// ownText is a label's text without the control in it.
function ownText(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : '';
  const tag = node.localName;
  return controls.has(tag) || tag === 'style' || isIcon(node) ? '' : [...childrenOf(node, tag)].map(ownText).join('');
}

function labelsOf(control) {
  const before = control.previousElementSibling;
  return control.labels?.length ? [...control.labels] : before?.localName === 'label' && !before.control ? [before] : [];
}

function labelOf(element) {
  const named = attribute(element, 'aria-labelledby')?.split(' ').map((id) => element.getRootNode().getElementById?.(id)?.textContent).join(' ');
  const label = controls.has(element.localName) &&
    (labelsOf(element).map(ownText).join(' ').trim() || element.placeholder || element.title || element.name || element.id);
  return tidy(attribute(element, 'aria-label') || named || label || attribute(element, 'alt') || '');
}

// A field that once hid its text stays hidden after "show password".
const hiddenFields = new WeakSet();
function valueOf(element) {
  const {localName: tag, type} = element;
  if (tag === 'video' || tag === 'audio') return element.paused ? 'paused' : 'playing';
  if (type === 'checkbox' || type === 'radio') return element.checked ? 'checked' : 'unchecked';
  const about = [type, element.autocomplete, element.name, element.id, labelOf(element), !element.labels?.length && element.placeholder].join(' ')
    .replaceAll('_', ' ');
  if (hiddenFields.has(element) || sensitiveField.test(about)) {
    hiddenFields.add(element);
    return element.value ? '(hidden)' : '';
  }
  return tag === 'select' ? [...element.selectedOptions].map((option) => option.label).join(', ') : element.value;
}

// rawValueOf is cheap, and differs whenever valueOf may.
const rawValueOf = (element) =>
  `${element.value} ${element.checked} ${element.paused} ${element.multiple && [...element.selectedOptions ?? []].map((option) => option.index)}`;

function stateOf(element, tag, attributes) {
  const states = [];
  if (controls.has(tag)) states.push(valueOf(element));
  if (tag === 'progress' || tag === 'meter') states.push(String(element.value));
  if (tag === 'img') states.push(attributes.src?.startsWith('data:') ? `picture ${hash(attributes.src) >>> 0}` : attributes.src?.split(/[?#]/)[0].split('/').pop());
  for (const name in ariaStates) if (name in attributes) states.push(ariaStates[name][attributes[name] === 'true' ? 0 : 1]);
  if ('disabled' in attributes || attributes['aria-disabled'] === 'true') states.push('disabled');
  return states.filter(Boolean).join(', ');
}

function childrenOf(element, tag) {
  if (childless.has(tag)) return [];
  if (tag === 'slot') return element.assignedNodes().length ? element.assignedNodes() : element.childNodes;
  if (tag === 'details' && !element.open) return [...element.children].filter((child) => child.localName === 'summary');
  return element.shadowRoot?.childNodes ?? Reflect.get(Node.prototype, 'childNodes', element);
}

// piecesOf joins texts that stand side by side, since a framework writes "$", "5" and "s" as three. A piece is an
// element, or the first of such texts with all their words. The lines of a log stay apart.
function piecesOf(children) {
  const pieces = [];
  let run;
  for (const source of children) {
    if (source instanceof Element) {
      run = undefined;
      pieces.push({source});
    } else if (source instanceof Text) {
      if (run && run.data.length < 200 && !/\S\n$/.test(run.data)) run.data += source.data;
      else pieces.push(run = {source, data: source.data});
    }
  }
  return pieces;
}

const isForScreenReaders = (style) => style.clip === 'rect(0px, 0px, 0px, 0px)' || style.clip === 'rect(1px, 1px, 1px, 1px)' ||
  style.clipPath === 'inset(50%)';

class Reader {
  // nodes has the last reading of each element and text, and null for one that is hidden.
  nodes = new WeakMap();
  ids = new WeakMap();
  // fields has the controls' values as they were read, since no mutation tells of a new one.
  fields = new Map();
  fieldLimit = 100;
  roots = new Set([document]);
  // anew holds the elements that are read again with all that is in them.
  anew = new Set();
  // above has the elements that are touched only through some of their children, with those children. The others keep
  // their readings, so a change in one row does not walk the whole list.
  above = new Map();
  // Ids do not repeat between documents.
  lastID = Math.floor(Math.random() * 1e6) * 1e9;

  constructor(onRoot) {
    this.onRoot = onRoot;
  }

  // touch has a node and those around it read again. A change of attribute may show or hide anything inside.
  // With a child, that element alone has come or gone.
  touch(node, inside, child) {
    if (inside) this.anew.add(node);
    for (; node; child = node, node = node.assignedSlot ?? node.parentNode ?? node.host) {
      const known = this.nodes.get(node);
      if (!(child instanceof Element)) this.above.delete(node);
      else if (known) this.above.set(node, {kids: known.kids, through: new Set([child])});
      else this.above.get(node)?.through.add(child);
      this.nodes.delete(node);
    }
  }

  dropRemovedFields() {
    if (this.fields.size < this.fieldLimit) return;
    for (const element of this.fields.keys()) if (!element.isConnected) this.fields.delete(element);
    this.fieldLimit = 100 + 2 * this.fields.size;
  }

  // touchFields reports whether any control has a new value.
  touchFields() {
    let touched = false;
    for (const [element, read] of this.fields) {
      if (element.isConnected && rawValueOf(element) === read) continue;
      this.fields.delete(element);
      this.touch(element);
      touched = true;
    }
    return touched;
  }

  animations() {
    for (const root of this.roots) if (!root.isConnected) this.roots.delete(root);
    return [...this.roots].flatMap((root) => root.getAnimations());
  }

  read(whole, animations) {
    // What fades is read as it will be, where a transition tells that, and else as visible.
    this.opacities = new Map();
    for (const {effect, transitionProperty, playState} of animations) {
      if (transitionProperty === 'opacity') this.opacities.set(effect.target, effect.getKeyframes().at(-1).opacity);
      else if (!transitionProperty && playState === 'running' && !this.opacities.has(effect?.target)) this.opacities.set(effect?.target, '1');
    }
    const about = (role, text) => finish({tag: role, id: role, role, state: text});
    const body = document.documentElement && this.node(document.documentElement, whole);
    this.anew.clear();
    this.above.clear();
    return finish({tag: 'page', kids: [about('address', location.href), about('title', document.title), ...body ? [body] : []]});
  }

  node(element, anew) {
    anew ||= this.anew.has(element);
    const known = anew ? undefined : this.nodes.get(element);
    return known === undefined ? this.keep(element, this.element(element, anew)) : known;
  }

  text(source, data) {
    const text = tidy(data), known = text && this.nodes.get(source);
    return text && (known?.text === text ? known : this.keep(source, {tag: '#', text}));
  }

  keep(source, node) {
    if (node) {
      if (!this.ids.has(source)) this.ids.set(source, ++this.lastID);
      node.id = this.ids.get(source);
      finish(node);
    }
    this.nodes.set(source, node);
    return node;
  }

  // patchedKids reads only the touched children of an element that holds no text of its own, and shows all of them.
  patchedKids(element, tag) {
    const {kids, through} = this.above.get(element) ?? {};
    if (!kids || through.size > 20 || childless.has(tag) || tag === 'slot' || tag === 'details' || kids.some((kid) => kid.text)) return undefined;
    const patched = kids.filter((kid) => !through.has(kid.element));
    for (const child of through) {
      const node = Reflect.get(Node.prototype, 'parentNode', child) === element && this.node(child, false);
      if (!node) continue;
      let at = -1;
      for (let next = child; at < 0 && (next = Reflect.get(Element.prototype, 'nextElementSibling', next));) {
        at = this.nodes.get(next) ? patched.indexOf(this.nodes.get(next)) : -1;
      }
      patched.splice(at < 0 ? patched.length : at, 0, node);
    }
    return patched;
  }

  readKids(element, tag, anew, visible) {
    return piecesOf(childrenOf(element, tag))
      .map(({source, data}) => data === undefined ? this.node(source, anew) : visible && this.text(source, data)).filter(Boolean);
  }

  element(element, anew) {
    const style = getComputedStyle(element), tag = Reflect.get(Element.prototype, 'localName', element);
    if (style.display === 'none' || (this.opacities.get(element) ?? style.opacity) === '0' && !controls.has(tag)) return null;
    if (element.shadowRoot && !this.roots.has(element.shadowRoot)) {
      this.roots.add(element.shadowRoot);
      this.onRoot(element.shadowRoot);
    }
    const visible = style.visibility === 'visible';
    const kids = !anew && !element.shadowRoot && this.patchedKids(element, tag) || this.readKids(element, tag, anew, visible);
    if (!visible) return kids.length ? {tag, kids, element} : null;
    const attributes = {};
    for (const {name, value} of Reflect.get(Element.prototype, 'attributes', element)) {
      // A field's value attribute may be a password, and its state shows what matters of it.
      if (name !== 'value' && (value || name !== 'class' && name !== 'style')) attributes[name] = value;
    }
    if (controls.has(tag)) this.fields.set(element, rawValueOf(element));
    const {position} = style, unseen = position === 'absolute' && !controls.has(tag) && isForScreenReaders(style);
    // What only announces a change to a screen reader is not one.
    if (unseen && ('aria-live' in attributes || ['status', 'alert'].includes(attributes.role))) return null;
    const icon = kids.length === 1 && kids[0].text && isIcon(element, style);
    const role = roleOfARIA[attributes.role] ?? (tag === 'input' ? roleOfInput[element.type] ?? 'field' : roleOfTag[tag]) ?? (icon ? 'icon' : undefined);
    const key = attributes.id ?? attributes['data-id'] ?? attributes['data-key'];
    return {
      tag, role, key, name: role ? labelOf(element) : '', state: stateOf(element, tag, attributes), attributes, kids, element,
      minor: icon || unseen || undefined, covers: position === 'fixed' && style.inset === '0px' || undefined,
    };
  }
}

// wordsOf lists what can be read in a node, up to about a count.
function wordsOf(node, count) {
  const words = [], minor = [], pictured = new Set();
  (function collect(inner, into) {
    if (!inner.sum || words.length >= count) return;
    if (inner.minor || inner.role === 'image' && !inner.name) into = minor;
    for (let i = 0; i < inner.kids.length && words.length < count; i++) collect(inner.kids[i], into);
    const own = ownWords(inner);
    // A picture is mostly described by the title that follows it.
    if (own && !pictured.delete(own)) into.push(own);
    if (inner.role === 'image') pictured.add(own);
  })(node, words);
  return words.length ? words : minor;
}

function ownWords({text, role, name, state = '', kids}) {
  if (text || role === 'image') return text || name || state;
  if (role === 'checkbox' || role === 'radio') return `(${state})`;
  const value = state.replace(/(^|, )(collapsed|expanded|disabled)(?=,|$)/g, '');
  return [kids.some((kid) => kid.sum) ? '' : name, value].filter(Boolean).join(' ');
}

const textOf = (node, limit = 1000) => clip(wordsOf(node, limit / 2).join(' '), limit);

// headingOf finds the first of the largest headings in a node.
function headingOf(node) {
  if (node.role === 'heading') return node.sum ? node : undefined;
  let best;
  for (const kid of node.kids) {
    const found = headingOf(kid);
    if (found && (!best || found.tag < best.tag)) best = found;
    if (best?.tag === 'h1') break;
  }
  return best;
}

// nameOf is what a person would call a control or a dialog.
function nameOf(node) {
  const label = node.role === 'dialog' ? headingOf(node) : {...node, name: '', state: ''};
  return clip(node.name || '', 200) || (label && node.kids.length ? textOf(label, 200) : '');
}

const isReadOut = (node) => node.sum && node.role !== 'icon';
const isSentence = (node) => node.text || !node.role && node.kids.some((kid) => kid.text) && wordsOf(node, 9).length < 9;
const isGroup = (node) => !isSentence(node) && (!node.role || ['list', 'table', 'dialog'].includes(node.role));

// lineCount is kept for each node, so that a change does not have the whole page counted again.
const lineCounts = new WeakMap();
function lineCount(node) {
  if (!isReadOut(node)) return 0;
  if (!isGroup(node)) return 1;
  if (!lineCounts.has(node)) lineCounts.set(node, node.kids.reduce((count, kid) => count + lineCount(kid), node.role === 'dialog' ? 1 : 0));
  return lineCounts.get(node);
}

// outline reads a tree out, a line for each part that a person would name, and counts the lines past the limit.
function outline(tree, limit) {
  const lines = [], quoted = (text) => JSON.stringify(text);
  (function read(node) {
    if (!isReadOut(node) || lines.length >= limit) return;
    if (node.role === 'dialog') lines.push(`dialog ${quoted(nameOf(node))}`);
    if (isSentence(node)) lines.push(`text ${quoted(textOf(node))}`);
    else if (isGroup(node)) node.kids.some((kid) => read(kid) ?? lines.length >= limit);
    else if (node.state) lines.push([node.role, nameOf(node) && quoted(nameOf(node)), clip(node.state, 1000)].filter(Boolean).join(' '));
    else lines.push(`${node.role} ${quoted(textOf(node))}`);
  })(tree);
  return {lines, more: lineCount(tree) - lines.length};
}
