// Tells which fields hold secrets, so that they can be masked wherever they turn up. It needs tree.js.

// A field that once hid its text is a password after "show password" too.
const passwordFields = document[Symbol.for('passwordFields')] ??= new WeakSet();
function isPassword(element) {
  if (element.type === 'password' || /password/.test(element.autocomplete)) passwordFields.add(element);
  return passwordFields.has(element);
}

const holdsText = (element) => !['checkbox', 'radio', 'button', 'submit', 'reset', 'image', 'file'].includes(element.type);

const aboutField = (element) => ({
  password: isPassword(element) || /disc|circle|square/.test(getComputedStyle(element).webkitTextSecurity),
  names: holdsText(element) ? [element.name, element.id, element.autocomplete, labelOf(element)].filter((name) => typeof name === 'string') : [],
  texts: [element.value, element.defaultValue].filter((text) => typeof text === 'string' && text && text.length < 8192),
});

const fieldsIn = (roots) => [...roots].flatMap((root) => [...root.querySelectorAll('input, textarea')]);

const holdsField = (element) => ['matches', 'querySelector'].some((name) => Element.prototype[name].call(element, 'input, textarea'));

// passwordsAmong is cheap enough for every look at the page.
const passwordsAmong = (fields) => fields.filter((field) => isPassword(field) && field.value).map(aboutField);

const rootsUnder = (root) => [root, ...[...root.querySelectorAll('*')].flatMap(({shadowRoot}) => shadowRoot ? rootsUnder(shadowRoot) : [])];

// holdings lists the document's filled fields, and its storage.
function holdings(mostBytes) {
  const stored = [];
  try {
    for (const area of [localStorage, sessionStorage]) {
      for (let n = 0, key; (key = Storage.prototype.key.call(area, n)) !== null; n++) {
        const text = Storage.prototype.getItem.call(area, key);
        if (text.length <= mostBytes) stored.push({key, newValue: text});
      }
    }
  } catch {
    // A sandboxed frame has none.
  }
  return {stored, fields: fieldsIn(rootsUnder(document)).filter((field) => isPassword(field) || field.value).map(aboutField)};
}

// passwordNames lists the names under which a form's tool fills in a password.
const passwordNames = () => fieldsIn(rootsUnder(document)).filter((field) => field.name && aboutField(field).password).map(({name}) => name);
