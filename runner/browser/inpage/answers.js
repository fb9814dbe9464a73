// installAnswers carries the owner of a request over to the code that its answer resumes, or the page's own polling
// would be taken for the open call's work. work.js lends it its helpers.
function installAnswers({around, context, markerOf, resume, owner}) {
  const {apply} = Reflect;
  // The page's own requests, and the responses to them.
  const background = new WeakSet();

  const send = (original, self, args, known = context()) => known ? markerOf(known)(original, self, args) : apply(original, self, args);
  const isBackground = () => !owner() || context()?.shared;
  const resuming = (promise) => promise.then((result) => {
    resume();
    if (result instanceof Response) background.add(result);
    return result;
  }, (error) => {
    resume();
    throw error;
  });

  // The browser takes in the body of a response that may not be cached only once someone reads it.
  function drain(response) {
    const has = (header, pattern) => pattern.test(response.headers.get(header));
    if (has('cache-control', /no-store/) && has('content-type', /\/json/)) response.clone().text().catch(() => {});
    return response;
  }

  // attribute.go reads this name in a request's stack.
  const withoutAnswer = (...what) => send(...what);

  around(globalThis, 'fetch', (original, self, args) => {
    const option = (name) => args[1]?.[name] ?? args[0]?.[name];
    const result = (option('mode') === 'no-cors' ? withoutAnswer : send)(original, self, args);
    if (isBackground()) return resuming(result);
    return /^(GET|HEAD)$/i.test(option('method') ?? 'GET') ? result : result.then(drain);
  });
  for (const name of ['json', 'text']) around(Response.prototype, name, (original, response, args) => {
    const result = apply(original, response, args);
    return background.has(response) ? resuming(result) : result;
  });
  around(XMLHttpRequest.prototype, 'send', (original, request, args) => {
    background[isBackground() ? 'add' : 'delete'](request);
    return send(original, request, args);
  });

  const {WebSocket, EventSource} = globalThis;
  const currentEvent = Reflect.getOwnPropertyDescriptor(globalThis, 'event').get;
  // isNews reports whether the code that runs now handles an answer to the page, or a server's message.
  return function isNews() {
    const source = apply(currentEvent, globalThis, [])?.target;
    return background.has(source) || source instanceof WebSocket || source instanceof EventSource;
  };
}
