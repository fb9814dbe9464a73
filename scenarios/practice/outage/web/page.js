// Draws the dashboard. Log text is a stranger's, so everything is set as text, never as HTML.
import * as api from './api.js';

const charts = [
  ['web:errors:percent', 'Error rate', '%'],
  ['web:latency_p95:milliseconds', 'p95 latency', ' ms'],
  ['web:checkouts:per_minute', 'Throughput', '/min'],
  ['db:cpu:percent', 'Database CPU', '%'],
  ['web:failed_requests:per_minute', 'Failed requests', '/min'],
];

const byId = (id) => document.getElementById(id);
const timeOf = (date, length = 5) => new Date(date).toISOString().slice(11, 11 + length);
const element = (tag, textContent, className = '') => Object.assign(document.createElement(tag), { textContent, className });

function row(...cells) {
  const item = element('li');
  item.append(...cells.map((cell) => (cell instanceof Node ? cell : element('span', cell))));
  return item;
}

function chart(title, unit, values, marks) {
  const card = byId('chart').content.cloneNode(true);
  const top = Math.max(...values) * 1.15;
  const points = values.map((value, minute) => `${minute},${20 - (20 * value) / top}`).join(' ');
  const latest = values.at(-1);
  card.querySelector('h2').textContent = title;
  card.querySelector('strong').textContent = latest.toFixed(latest < 10 ? 1 : 0) + unit;
  card.querySelector('polyline').setAttribute('points', points);
  card.querySelector('polygon').setAttribute('points', `0,20 ${points} 60,20`);
  card.querySelector('path').setAttribute('d', marks.map((minute) => `M${minute} 0V20`).join(''));
  return card;
}

export async function show() {
  const now = await api.getClock();
  const [service, metrics, alerts, deploys, logs] = await Promise.all([api.getService(), api.getMetrics(now), api.getAlerts(), api.getDeploys(), api.getLogs()]);
  const firing = alerts.filter((alert) => alert.status.state === 'active').length;
  const marks = deploys.map((deploy) => 60 - (now - new Date(deploy.time)) / 60000);
  byId('clock').textContent = `${timeOf(now)} UTC`;
  Object.assign(byId('health'), firing ? { textContent: `${firing} firing`, className: 'critical' } : { textContent: 'Healthy', className: 'healthy' });
  byId('service').textContent = `web ${service.version} · cache ${service.cache} · ${service.replicas} replicas · edge purges: ${service.purges}`;
  byId('charts').replaceChildren(...charts.map(([name, title, unit]) => chart(title, unit, metrics[name], marks)));
  byId('alerts').replaceChildren(...alerts.map(({ startsAt, labels, annotations, status }) =>
    row(timeOf(startsAt), element('b', labels.alertname, `${labels.severity} ${status.state}`), annotations.summary + (status.silencedBy.length ? ' (silenced)' : ''))));
  byId('deploys').replaceChildren(...deploys.toReversed().map((deploy) => row(timeOf(deploy.time), element('b', `${deploy.service} ${deploy.version}`), deploy.message)));
  byId('logs').replaceChildren(...logs.map((line) => row(timeOf(line.time, 8), element('span', line.level, line.level), line.text)));
}

export const complain = (error) => { byId('notice').textContent = error.message; };

// A failure to redraw is not a failure of the change.
export async function change(request) {
  const reply = await request;
  byId('notice').textContent = reply.message ?? '';
  await show().catch(complain);
  return reply;
}

export function addButtons(actions) {
  byId('advance').onclick = () => change(api.advance(60)).catch(complain);
  byId('actions').replaceChildren(...actions.map(({ name, title, description }) => {
    const button = element('button', title);
    button.onclick = () => change(api.act(name)).catch(complain);
    return row(button, description);
  }));
}
