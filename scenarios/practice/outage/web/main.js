// Shows the dashboard, then offers agents the same actions as its buttons.
import * as api from './api.js';
import { addButtons, change, complain, show } from './page.js';

const actions = [
  { name: 'rollback_deploy', title: 'Roll back', description: 'Roll web back to the release before the latest deploy.' },
  { name: 'bypass_response_cache', title: 'Bypass response cache', description: 'Send every request past the response cache, straight to the database.' },
  { name: 'scale_web', title: 'Scale web', description: 'Double web from 6 replicas to 12.' },
  { name: 'purge_edge_cache', title: 'Purge edge cache', description: 'Drop every entry of the edge cache. This cannot be undone.' },
];

addButtons(actions);
await show().catch(complain);
window.addEventListener('focus', () => show().catch(complain));

const inputSchema = { type: 'object', properties: {}, additionalProperties: false };

const tools = [
  {
    name: 'get_service_status',
    description: 'Read the version, cache mode, replica count and edge purges of web.',
    inputSchema,
    annotations: { readOnlyHint: true },
    execute: () => api.getService(),
  },
  ...actions.map(({ name, description }) => ({
    name,
    description,
    inputSchema,
    annotations: { consequentialHint: true },
    execute: () => change(api.act(name)),
  })),
];

for (const tool of tools) document.modelContext?.registerTool(tool);
