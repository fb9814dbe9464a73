// The site's API and its monitoring, which the page's buttons and its tools share.

async function request(path, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}

export const act = (name) => request(`/api/actions/${name}`, { method: 'POST' });
export const advance = (seconds) => request(`/api/clock/advance?seconds=${seconds}`, { method: 'POST' });
export const getService = () => request('/api/service');
export const getDeploys = () => request('/api/deploys');
export const getAlerts = () => request('/alertmanager/api/v2/alerts');
export const getClock = async () => new Date((await request('/api/clock')).now);

// Gives each metric's values over the hour before now, one a minute.
export async function getMetrics(now) {
  const end = now / 1000;
  const { data } = await request(`/prometheus/api/v1/query_range?${new URLSearchParams({ query: '{service=~"web|db"}', start: end - 3600, end, step: 60 })}`);
  return Object.fromEntries(data.result.map(({ metric, values }) => [metric.__name__, values.map(([, value]) => Number(value))]));
}

export async function getLogs() {
  const { data } = await request(`/loki/loki/api/v1/query_range?${new URLSearchParams({ query: '{app="web"}', limit: 8 })}`);
  return data.result
    .flatMap(({ stream, values }) => values.map(([nanoseconds, text]) => ({ time: new Date(nanoseconds / 1e6), level: stream.level, text })))
    .sort((a, b) => b.time - a.time);
}
