// What the test apps share. Each is honest unless its address names a fault, as in tasks.html?drops.
const faults = new URLSearchParams(location.search);
const has = (fault) => faults.has(fault);

// Arguments are given as {name: type or schema}. A name that ends in ? is optional.
function tool(name, takes, execute, annotations = {}, description = 'A tool of the test page.') {
  const properties = {}, required = [];
  for (const [key, type] of Object.entries(takes)) {
    properties[key.replace('?', '')] = typeof type === 'string' ? {type} : type;
    if (!key.endsWith('?')) required.push(key);
  }
  document.modelContext.registerTool({name, description, annotations, execute, inputSchema: {type: 'object', properties, required}});
}
const readOnly = {readOnlyHint: true};

function draw(list, texts) {
  list.replaceChildren(...texts.map((textContent) => Object.assign(document.createElement('li'), {textContent})));
}
