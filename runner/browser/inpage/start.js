// start runs before a document's own scripts.
function start(bindingName, shimName, hasDomain) {
  const binding = globalThis[bindingName];
  delete globalThis[bindingName];
  // A new frame or popup keeps its window when its first page has the same origin, and this then runs twice.
  if (Reflect.defineProperty(performance, Symbol.for('crosscheck.work'), {value: {}})) installWork();
  if (!Object.getOwnPropertyDescriptor(Document.prototype, 'modelContext')?.set) {
    if (!hasDomain || !('modelContext' in document)) {
      if (!binding || !isSecureContext && !origin.startsWith('http')) return;
      Object.defineProperty(globalThis, shimName, {value: installShim(binding)});
    }
    installOlderNames();
  }
  globalThis[shimName]?.start();
}
