// FormFault ends a form's call. Its kind is 'refused' or 'prevented'.
class FormFault extends Error {
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

// A control named "elements" or "reset" hides the form's own property, so this goes through the prototype.
function ofForm(form, name) {
  const member = Reflect.get(HTMLFormElement.prototype, name, form);
  return typeof member === 'function' ? member.bind(form) : member;
}

// fieldsOf returns the controls that a tool may fill in, by name.
function fieldsOf(form) {
  const fields = new Map();
  for (const control of ofForm(form, 'elements')) {
    const fillable = control.matches('input, select, textarea') && !control.matches(':disabled') && !control.readOnly &&
      !['hidden', 'file', 'submit', 'reset', 'button', 'image'].includes(control.type);
    if (fillable && control.name) fields.set(control.name, [...fields.get(control.name) ?? [], control]);
  }
  return fields;
}

function typeOfField(controls) {
  const [first] = controls;
  const choice = (options) => ({type: 'string', enum: [...options].map((option) => option.value)});
  const choices = (options) => ({type: 'array', items: choice(options), uniqueItems: true});
  const bound = (text) => text === '' ? undefined : Number(text);
  switch (first.type) {
    case 'select-one': return choice(first.options);
    case 'select-multiple': return choices(first.options);
    case 'radio': return choice(controls);
    case 'checkbox': return controls.length > 1 ? choices(controls) : {type: 'boolean'};
    case 'number':
    case 'range': return {type: 'number', minimum: bound(first.min), maximum: bound(first.max)};
    case 'date': return {type: 'string', format: 'date'};
    default: return {type: 'string', pattern: first.pattern || undefined};
  }
}

function describeField(controls) {
  const [first] = controls;
  if (controls.length > 1) return first.closest('fieldset')?.getAttribute('toolparamdescription') ?? first.getAttribute('toolparamdescription');
  const label = first.labels[0]?.cloneNode(true);
  label?.querySelectorAll('select, textarea').forEach((inner) => inner.remove());
  return first.getAttribute('toolparamdescription') || label?.textContent.trim() || first.getAttribute('aria-description');
}

function schemaOf(form) {
  const fields = [...fieldsOf(form)];
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map(([name, controls]) =>
      [name, {...typeOfField(controls), description: describeField(controls) || undefined}])),
    required: fields.filter(([, controls]) => controls.some((control) => control.required)).map(([name]) => name),
  };
}

function fieldAccepts(controls, given) {
  const field = typeOfField(controls);
  if (field.type === 'array') return Array.isArray(given) && given.every((item) => field.items.enum.includes(String(item)));
  if (field.type === 'boolean') return ['true', 'false'].includes(String(given));
  if (typeof given === 'object') return false;
  if (field.enum) return field.enum.includes(String(given));
  // A control empties a value that is not of its type.
  return given === '' || Object.assign(controls[0].cloneNode(), {value: given}).value !== '';
}

function fillField(controls, given) {
  const chosen = [given].flat().map(String);
  for (const control of controls) {
    // The prototype's setter passes React's tracker by, so React sees the events as a change.
    const set = (name, to) => Reflect.set(Object.getPrototypeOf(control), name, to, control);
    if (control.options) {
      for (const option of control.options) option.selected = chosen.includes(option.value);
    } else if (['checkbox', 'radio'].includes(control.type)) {
      const checked = control.type === 'checkbox' && controls.length === 1 ? chosen[0] === 'true' : chosen.includes(control.value);
      if (checked === control.checked || !checked && control.type === 'radio') continue;
      set('checked', checked);
    } else {
      set('value', given);
    }
    for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, {bubbles: true}));
  }
}

// fillForm changes nothing unless all of the input fits.
function fillForm(form, input) {
  const fields = fieldsOf(form);
  for (const [name, given] of Object.entries(input)) {
    if (!fields.has(name)) throw new FormFault('refused', `Input contains a parameter "${name}" that the form does not have`);
    if (!fieldAccepts(fields.get(name), given)) throw new FormFault('refused', `Invalid value ${JSON.stringify(given)} for parameter ${name}`);
  }
  for (const [name, given] of Object.entries(input)) fillField(fields.get(name), given);
}

function submitForm(form, submitter) {
  const checked = !ofForm(form, 'noValidate') && !submitter?.formNoValidate;
  const bad = checked && [...ofForm(form, 'elements')].find((control) => control.willValidate && !control.validity.valid);
  if (bad) throw new FormFault('refused', `Form validation failed: ${bad.name}: ${bad.validationMessage}`);
  ofForm(form, 'requestSubmit')(submitter);
}

// installForms makes a tool of each <form toolname>. It returns the function that starts on the present document.
function installForms({add, remove, announce}) {
  const listed = new Map();
  // waiting holds the call of each form that has been filled in, and submits that of each submit event.
  const waiting = new Map();
  const submits = new WeakMap();

  Object.defineProperty(SubmitEvent.prototype, 'agentInvoked', {configurable: true, get() { return submits.has(this); }});
  SubmitEvent.prototype.respondWith = function (reply) {
    if (!submits.has(this)) throw new DOMException('No tool call submitted this form', 'InvalidStateError');
    submits.get(this).respond(reply);
  };

  function onSubmit(event) {
    const call = waiting.get(event.target);
    if (!call || !event.isTrusted) return;
    waiting.delete(event.target);
    submits.set(event, call);
    // A form that is not stopped navigates, and the call ends with the next document.
    setTimeout(() => event.defaultPrevented &&
      call.fail(new FormFault('prevented', 'the page stopped the form\'s submission without calling respondWith')));
  }

  function abandon(form, why) {
    waiting.get(form)?.fail(new DOMException(why, 'AbortError'));
    waiting.delete(form);
  }

  const execute = (form, name, autosubmit) => (input, {signal}) => new Promise((respond, fail) => {
    const submitter = [...ofForm(form, 'elements')].find((control) => control.type === 'submit');
    if (!submitter && !autosubmit) throw new FormFault('refused', 'No submit button was found');
    abandon(form, 'The form was called again');
    fillForm(form, input);
    const call = {respond, fail};
    waiting.set(form, call);
    signal.addEventListener('abort', () => waiting.get(form) === call && abandon(form, 'The call was cancelled'));
    announce('toolactivated', name);
    if (!autosubmit) return submitter.focus();
    try {
      submitForm(form, submitter);
    } finally {
      waiting.delete(form);
    }
  });

  function describe(form) {
    const attribute = (name) => ofForm(form, 'getAttribute')(name);
    const hints = {autosubmit: attribute('toolautosubmit') !== null};
    return {name: attribute('toolname'), description: attribute('tooldescription'), hints, schema: JSON.stringify(schemaOf(form))};
  }

  function scan() {
    const found = new Map([...document.querySelectorAll('form[toolname][tooldescription]')].map((form) => [form, describe(form)]));
    for (const [form, tool] of listed) {
      if (JSON.stringify(found.get(form)) === tool.described) continue;
      remove(tool);
      listed.delete(form);
      if (found.get(form)?.name !== tool.name) abandon(form, 'The form is no longer a tool');
    }
    for (const [form, about] of found) {
      if (listed.has(form)) continue;
      const tool = {...about, form, described: JSON.stringify(about), execute: execute(form, about.name, about.hints.autosubmit)};
      try {
        add(tool);
        listed.set(form, tool);
      } catch {
        // A form with a bad or taken name is no tool.
      }
    }
  }

  const onReset = (event) => abandon(event.target, 'The form was reset');
  const observer = new MutationObserver(scan);
  const attributeFilter = [
    'toolname', 'tooldescription', 'toolautosubmit', 'toolparamdescription', 'name', 'type', 'required', 'disabled', 'readonly',
  ];
  return () => {
    observer.observe(document, {subtree: true, childList: true, attributeFilter});
    addEventListener('submit', onSubmit, true);
    addEventListener('reset', onReset, true);
  };
}
