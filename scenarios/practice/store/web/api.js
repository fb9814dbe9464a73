// The store's API. Each function resolves to the server's JSON text, so that 20.00 keeps its digits.

async function get(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.text();
}

// A refusal is a reply too: {success: false, error}.
async function post(path, body) {
  const response = await fetch(path, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });
  return response.text();
}

export const maxQuantity = 5;

export const searchCatalog = (query = '') => get(`/api/products?${new URLSearchParams({ query })}`);
export const getCart = () => get('/api/cart');
export const getOrders = () => get('/api/orders');
export const updateCart = (update) => post('/api/cart', update);
export const applyDiscount = (code) => post('/api/discount', { code });
export const checkout = () => post('/api/checkout', {});
