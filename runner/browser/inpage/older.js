// installOlderNames passes tools on to document.modelContext from navigator.modelContext and from a page's polyfill.
function installOlderNames() {
  const {apply} = Reflect;
  const define = Object.defineProperty;
  const getBase = Object.getOwnPropertyDescriptor(Document.prototype, 'modelContext').get;
  const base = () => getBase.call(document);
  // held has the tools that were passed on, by name. entering has those that a polyfill is taking just now.
  const held = new Map();
  const entering = new Map();
  const adopted = new WeakSet();
  let register;

  // inpage.go tells a tool's route by these two names in the stack of its registration.
  const viaLegacy = (...args) => apply(register, base(), args);
  const viaPolyfill = (...args) => apply(register, base(), args);

  function drop(name) {
    held.get(name)?.stop.abort();
    held.delete(name);
  }

  function dropFrom(owner, names = [...held.keys()]) {
    for (const name of names) if (held.get(name)?.owner === owner) drop(name);
  }

  // A polyfill that passes a tool on by itself may leave out hints that it does not know.
  function withDeclaredHints(tool) {
    const {annotations} = entering.get(tool.name);
    entering.delete(tool.name);
    return Object.create(tool, {annotations: {value: {...tool.annotations, ...annotations}}});
  }

  // Only a page that uses an older name has its registerTool touched. The present name wins over the older.
  function shareNames() {
    if (register) return;
    const prototype = Object.getPrototypeOf(base());
    register = prototype.registerTool;
    prototype.registerTool = new Proxy(register, {
      apply(_, self, [tool, ...rest]) {
        drop(tool?.name);
        return entering.has(tool?.name) ? viaPolyfill(withDeclaredHints(tool), ...rest) : apply(register, self, [tool, ...rest]);
      },
    });
  }

  function passOn(owner, tool, options) {
    shareNames();
    const forwarded = entering.has(tool.name);
    const {name, title, description, inputSchema, annotations, execute} = forwarded ? withDeclaredHints(tool) : tool;
    drop(name);
    const stop = new AbortController();
    held.set(name, {owner, stop});
    const signal = options?.signal ? AbortSignal.any([stop.signal, options.signal]) : stop.signal;
    const run = (input, client) => apply(execute, tool, [input, {signal: client?.signal, requestUserInteraction: async (ask) => ask()}]);
    const via = owner === legacy && !forwarded ? viaLegacy : viaPolyfill;
    return via({name, title, description, inputSchema, annotations, execute: execute && run}, {...options, signal}).catch((error) => {
      if (!stop.signal.aborted && !/duplicate/i.test(error?.message)) throw error;
    });
  }

  const legacy = {
    // Bound, it reads as the browser's own to code that looks for a polyfill.
    registerTool: ((tool, options) =>
      Object.assign(passOn(legacy, tool, options), {unregister: () => dropFrom(legacy, [tool.name])})).bind(),
    unregisterTool: (tool) => dropFrom(legacy, [tool?.name ?? tool]),
    clearContext: () => dropFrom(legacy),
    provideContext(context) {
      dropFrom(legacy);
      for (const tool of context?.tools ?? []) passOn(legacy, tool);
    },
  };
  // A page that tries this name first must find all of the present API under it.
  for (const name of ['getTools', 'executeTool', 'addEventListener', 'removeEventListener', 'dispatchEvent']) {
    legacy[name] = (...args) => base()[name](...args);
  }
  for (const name of ['ontoolchange', 'ontoolactivated', 'ontoolcancel']) {
    define(legacy, name, {get: () => base()[name], set: (handler) => { base()[name] = handler; }});
  }

  // enter lets a polyfill take tools, and then passes on those that it has not passed on itself.
  function enter(polyfill, tools, options, take) {
    for (const tool of tools) entering.set(tool?.name, tool);
    const leave = () => tools.filter((tool) => tool && entering.get(tool.name) === tool && entering.delete(tool.name));
    const taken = () => leave().forEach((tool) => passOn(polyfill, tool, options));
    try {
      const result = take();
      if (result instanceof Promise) result.then(taken, leave);
      else taken();
      return result;
    } catch (error) {
      leave();
      throw error;
    }
  }

  // adopt listens in on a polyfill, which stays in place and works as before.
  function adopt(polyfill) {
    if (Object(polyfill) !== polyfill || polyfill === legacy || polyfill === base() || adopted.has(polyfill)) return;
    adopted.add(polyfill);
    shareNames();
    const around = (name, step) => {
      const own = polyfill[name];
      if (typeof own !== 'function') return;
      const value = (...args) => step(() => apply(own, polyfill, args), ...args);
      Reflect.defineProperty(polyfill, name, {value, configurable: true, writable: true});
    };
    around('registerTool', (proceed, tool, options) => {
      const handle = enter(polyfill, [tool], options, proceed);
      const unregister = handle?.unregister;
      if (unregister) Reflect.set(handle, 'unregister', () => (dropFrom(polyfill, [tool.name]), apply(unregister, handle, [])));
      return handle;
    });
    around('provideContext', (proceed, context) => (dropFrom(polyfill), enter(polyfill, [...context?.tools ?? []], undefined, proceed)));
    around('unregisterTool', (proceed, tool) => (dropFrom(polyfill, [tool?.name ?? tool]), proceed()));
    around('clearContext', (proceed) => (dropFrom(polyfill), proceed()));
  }

  function adoptInstalled() {
    for (const host of [document, navigator]) {
      try {
        // Asking for our own stand-in would have the page's code read.
        if (host === document || [navigator, Navigator.prototype].some((own) => Object.hasOwn(own, 'modelContext'))) adopt(host.modelContext);
      } catch {
        // A polyfill's getter may not be ready, which must not break its installation.
      }
    }
  }

  function set(value) {
    define(this, 'modelContext', {value, configurable: true, enumerable: true, writable: true});
    adoptInstalled();
  }
  // A Proxy among navigator's prototypes hears of `in` too, which a getter would not.
  const hasItsOwn = installAsking();
  const offers = () => [...held.values()].some(({owner}) => owner === legacy) || !hasItsOwn();
  Object.setPrototypeOf(Navigator.prototype, new Proxy({}, {
    has: (target, name) => name === 'modelContext' ? offers() : name in target,
    get: (target, name, self) => name === 'modelContext' && offers() ? legacy : Reflect.get(target, name, self),
    set: (target, name, value, self) => name === 'modelContext' ? (apply(set, self, [value]), true) : Reflect.set(target, name, value, self),
  }));
  define(Document.prototype, 'modelContext', {set});

  // No setter hears of a definition, and a polyfill is often used by the very script that defines it.
  for (const [host, name] of [[Object, 'defineProperty'], [Object, 'defineProperties'], [Reflect, 'defineProperty']]) {
    host[name] = new Proxy(host[name], {
      apply(original, self, args) {
        const result = apply(original, self, args);
        if (args[1] === 'modelContext' || name === 'defineProperties' && Object.hasOwn(args[1], 'modelContext')) adoptInstalled();
        return result;
      },
    });
  }
}
