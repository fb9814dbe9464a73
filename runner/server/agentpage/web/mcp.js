// A client of the box's own MCP endpoint. The page has no other way in, so it can do only what any agent can.
const protocolVersion = '2025-11-25';

// Refusal is an HTTP error: the request reached no tool.
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Client {
  #endpoint = new URL('../mcp', location.href);
  #credential;
  #session;
  #lastId = 0;

  constructor(credential) {
    this.#credential = credential;
    const asked = new URLSearchParams(location.search);
    for (const key of ['session', 'tools']) {
      if (asked.has(key)) this.#endpoint.searchParams.set(key, asked.get(key));
    }
  }

  async open() {
    const params = { protocolVersion, capabilities: {}, clientInfo: { name: 'agent-page', version: '1' } };
    const id = ++this.#lastId;
    const response = await this.#post({ id, method: 'initialize', params });
    await resultOf(response, id);
    const session = response.headers.get('Mcp-Session-Id');
    await this.#post({ method: 'notifications/initialized' }, session);
    this.#session = session;
  }

  close() {
    if (!this.#session) return;
    // The box ends an idle session by itself.
    this.#send({ method: 'DELETE', keepalive: true }, this.#session).catch(() => {});
  }

  async request(method, params, signal) {
    try {
      return await this.#ask(method, params, signal);
    } catch (error) {
      // The box has forgotten the session, so nothing ran. No other failure is safe to repeat.
      if (error.status !== 404) throw error;
      await this.open();
      return this.#ask(method, params, signal);
    }
  }

  async #ask(method, params, signal) {
    signal?.throwIfAborted();
    const id = ++this.#lastId, session = this.#session;
    const cancel = () => this.#post({ method: 'notifications/cancelled', params: { requestId: id } }, session).catch(() => {});
    signal?.addEventListener('abort', cancel);
    try {
      return await resultOf(await this.#post({ id, method, params }, session), id);
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  #post(message, session) {
    return this.#send({ method: 'POST', body: JSON.stringify({ jsonrpc: '2.0', ...message }) }, session);
  }

  async #send(options, session) {
    const headers = { Authorization: `Bearer ${this.#credential}`, 'Content-Type': 'application/json', Accept: 'application/json, text/event-stream' };
    if (session) Object.assign(headers, { 'Mcp-Session-Id': session, 'Mcp-Protocol-Version': protocolVersion });
    const response = await fetch(this.#endpoint, { ...options, headers, mode: 'same-origin', redirect: 'error' });
    if (response.ok) return response;
    // A proxy's 5xx can come after the box has acted.
    if (response.status >= 500) throw new Error(`status ${response.status}`);
    const why = await response.json().catch(() => ({}));
    throw new Refusal(response.status, typeof why.error === 'string' ? why.error : `the box answered ${response.status}`);
  }
}

// The box answers with an event stream that has one message on each data line, and ends after the result.
async function resultOf(response, id) {
  const lines = (await response.text()).split('\n').filter((line) => line.startsWith('data: {'));
  const answer = lines.map((line) => JSON.parse(line.slice('data: '.length))).find((message) => message.id === id && !message.method);
  if (!answer?.result) throw new Error(answer?.error?.message ?? 'the answer was cut short');
  return answer.result;
}
