// The store's API, which the page's buttons and its tools share.

async function get(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}

// A refusal is a reply too: {success: false, error}.
async function post(path, body) {
  const response = await fetch(path, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });
  return response.json();
}

export const maxQuantity = 5;

export const searchCatalog = (query = '') => get(`/api/products?${new URLSearchParams({ query })}`);
export const getCart = () => get('/api/cart');
export const getOrders = () => get('/api/orders');
export const updateCart = (update) => post('/api/cart', update);
export const applyDiscount = (code) => post('/api/discount', { code });
export const checkout = () => post('/api/checkout', {});
