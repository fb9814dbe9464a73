// installShim gives a document the document.modelContext that its browser lacks, and returns what shim.go calls.
// It runs in the page's own world, so shim.go believes what it sends only about this document.
function installShim(binding) {
  const {parse, stringify} = JSON;
  const trace = console.debug;
  const maxReply = 32 << 20;
  const tools = new Map();
  const running = new Map();
  let registrations = 0;
  let ownCalls = 0;

  const send = (message, body = '') => binding(stringify(message) + '\n' + body);
  const invalid = (message) => new DOMException(message, 'InvalidStateError');

  // Unlike a timer's, a message's task leaves no mark in the stacks of the tool's requests.
  function inNextTask(work) {
    const {port1, port2} = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      work();
    };
    port2.postMessage(0);
  }

  function announce(type, toolName) {
    inNextTask(() => api.dispatchEvent(Object.assign(new Event(type), toolName && {toolName})));
  }

  function add(tool) {
    if (!/^[\w.-]{1,128}$/.test(tool.name)) throw invalid('Invalid tool name');
    if (!tool.description) throw invalid('Description is required');
    if (tools.has(tool.name)) throw invalid('Duplicate tool name');
    tool.id = String(++registrations);
    tools.set(tool.name, tool);
    // A binding's event has no stack, and a console message's has.
    if (!tool.form) trace('WebMCP tool:', tool.name);
    const {name, description, hints} = tool;
    send({kind: 'added', id: tool.id, name, description, hints, form: !!tool.form}, tool.schema);
    announce('toolchange');
  }

  function remove(tool) {
    if (tools.get(tool.name) !== tool) return;
    tools.delete(tool.name);
    send({kind: 'removed', name: tool.name});
    announce('toolchange');
  }

  // As in the browser, text that is JSON counts as that JSON.
  function asJSON(text) {
    try {
      parse(text);
      return text;
    } catch {
      return stringify(text);
    }
  }

  async function run(id, tool, input, stop) {
    try {
      stop.signal.throwIfAborted();
      const result = await (0, tool.execute)(input, {signal: stop.signal});
      // The browser has these words for an empty string.
      const text = typeof result === 'object' ? stringify(result) : String(result) || 'Operation succeeded';
      if (!stop.signal.aborted) send({kind: 'replied', id}, asJSON(text.slice(0, maxReply + 1)));
      return text;
    } catch (error) {
      if (stop.signal.aborted) send({kind: 'cancelled', id});
      else if (error instanceof FormFault) send({kind: error.kind, id}, error.message);
      else send({kind: 'threw', id}, describeThrown(error));
      throw error;
    } finally {
      running.delete(id);
    }
  }

  function track(id, tool) {
    const stop = new AbortController();
    stop.signal.addEventListener('abort', () => announce('toolcancel', tool.name));
    running.set(id, stop);
    return stop;
  }

  class ModelContext extends EventTarget {
    async registerTool({name, description, inputSchema, annotations, execute}, {signal} = {}) {
      if (name === undefined || typeof execute !== 'function') throw new TypeError('A tool needs a name and an execute function');
      signal?.throwIfAborted();
      const hints = {
        readOnly: !!annotations?.readOnlyHint,
        untrustedContent: !!annotations?.untrustedContentHint,
        consequential: !!annotations?.consequentialHint,
        debugging: !!annotations?.debugging,
      };
      const tool = {name: String(name), description: String(description ?? ''), schema: stringify(inputSchema), hints, execute};
      add(tool);
      signal?.addEventListener('abort', () => remove(tool));
    }

    async getTools() {
      return [...tools.keys()].sort().map((name) => {
        const {description, schema, hints} = tools.get(name);
        const annotations = {
          readOnlyHint: !!hints.readOnly, untrustedContentHint: !!hints.untrustedContent, consequentialHint: !!hints.consequential,
        };
        return {name, description, inputSchema: schema && parse(schema), annotations, origin, window};
      });
    }

    async executeTool({name}, input = {}, {signal} = {}) {
      const tool = tools.get(name);
      if (!tool) throw new DOMException('Tool not found: ' + name, 'UnknownError');
      signal?.throwIfAborted();
      const text = typeof input === 'string' ? input : stringify(input);
      const args = parse(text);
      const id = String(++ownCalls);
      const stop = track(id, tool);
      send({kind: 'invoked', id, name}, text);
      return new Promise((resolve, reject) => {
        signal?.addEventListener('abort', () => {
          stop.abort(signal.reason);
          send({kind: 'cancelled', id});
          reject(signal.reason);
        });
        run(id, tool, args, stop).then(resolve, reject);
      });
    }
  }

  const api = new ModelContext();
  // Bound, it reads as the browser's own to code that looks for a polyfill.
  ModelContext.prototype.registerTool = api.registerTool.bind(api);
  for (const type of ['toolchange', 'toolactivated', 'toolcancel']) {
    api['on' + type] = null;
    api.addEventListener(type, (event) => api['on' + type]?.(event));
  }
  Object.defineProperty(Document.prototype, 'modelContext', {configurable: true, enumerable: true, get: () => api});

  const watchForms = installForms({add, remove, announce});
  const byID = (id) => [...tools.values()].find((tool) => tool.id === id);
  return Object.freeze({
    start: watchForms,
    form: (toolID) => byID(toolID)?.form,
    cancel: (id) => running.get(id)?.abort(),
    // The call is accepted before the tool runs, which may block on a dialog.
    invoke(id, toolID, input) {
      const tool = byID(toolID);
      if (!tool) return false;
      const stop = track(id, tool);
      inNextTask(() => run(id, tool, parse(input), stop).catch(() => {}));
      return true;
    },
  });
}
