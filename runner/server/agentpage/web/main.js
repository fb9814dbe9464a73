import { Client, Refusal } from './mcp.js';

const element = (id) => document.getElementById(id);
const shownCharacters = 4000;

// Aborting it takes the tools away and forgets the credential.
let connection;

function disconnect(why) {
  connection?.abort();
  show(why, []);
  element('last').hidden = true;
}

function show(status, tools) {
  element('status').textContent = status;
  element('login').hidden = tools.length > 0;
  element('disconnect').hidden = tools.length === 0;
  element('tools').replaceChildren(...tools.flatMap((tool) => [withText('dt', tool.name), withText('dd', tool.description)]));
}

function withText(tag, textContent) {
  return Object.assign(document.createElement(tag), { textContent });
}

async function connect(credential) {
  if (!isSecureContext) return disconnect('This page needs HTTPS, or a tunnel to localhost. The credential was not sent.');
  if (!document.modelContext) return disconnect('This browser has no WebMCP (document.modelContext). The credential was not sent.');
  disconnect('Connecting…');
  connection = new AbortController();
  const { signal } = connection, client = new Client(credential.trim());
  signal.addEventListener('abort', () => client.close());
  try {
    await client.open();
    // Only the box's own tools have annotations. The rest mirror the watched page, which must not speak as this origin.
    const tools = (await client.request('tools/list', {}, signal)).tools.filter((tool) => tool.annotations);
    signal.throwIfAborted();
    await Promise.all(tools.map((tool) => document.modelContext.registerTool(declare(tool, client, signal), { signal })));
    signal.throwIfAborted();
    show(`Connected, with ${tools.length} tools.`, tools);
  } catch (error) {
    if (!signal.aborted) disconnect(`Not connected: ${error.message}.`);
  }
}

function declare({ name, description, inputSchema, annotations }, client, connected) {
  return {
    name,
    description,
    inputSchema,
    // Any result may quote the watched page or another agent.
    annotations: { readOnlyHint: annotations.readOnlyHint === true, untrustedContentHint: true },
    async execute(input, options) {
      let text;
      try {
        text = replyOf(await client.request('tools/call', { name, arguments: input }, options?.signal));
      } catch (error) {
        text = JSON.stringify(failureOf(error));
        // In a later task, so that the tool is still there to give this answer.
        if (error.status === 401) setTimeout(() => connected.aborted || disconnect(`Not connected: ${error.message}.`));
      }
      Object.assign(element('last'), { hidden: false, textContent: `${name}: ${text.slice(0, shownCharacters)}` });
      return text;
    },
  };
}

// The reply stays the box's JSON text, since parsing it here would round its numbers.
function replyOf({ content: [{ text }], isError }) {
  return isError ? `{"isError":true,${text.slice(1)}` : text;
}

function failureOf(error) {
  if (error instanceof Refusal) {
    return { isError: true, status: 'refused', code: [401, 403].includes(error.status) ? 'UNAUTHORIZED' : 'UNAVAILABLE', message: error.message };
  }
  return { isError: true, status: 'unknown', message: `the box did not answer: ${error.message}`, next: 'the call may have run: read the state before making it again' };
}

// A browser keeps an address in its history before any script can remove it, so none is a way to connect.
function refuseFragment() {
  if (!new URLSearchParams(location.hash.slice(1)).has('credential')) return;
  history.replaceState(null, '', location.pathname + location.search);
  disconnect("Not connected: a credential in the address stays in the browser's history. Have an operator rotate it, and paste the new one here.");
}

element('login').addEventListener('submit', (event) => {
  event.preventDefault();
  const credential = element('credential').value;
  element('credential').value = '';
  connect(credential);
});
element('disconnect').addEventListener('click', () => disconnect('Not connected.'));
addEventListener('pagehide', () => disconnect('Not connected.'));
addEventListener('hashchange', refuseFragment);
refuseFragment();
