// Draws the page from what the server holds, and wires its buttons to the API.
import * as api from './api.js';

const $ = (selector, within = document) => within.querySelector(selector);
const dollars = (amount) => `$${amount.toFixed(2)}`;

let items = [];
let latestRefresh = 0;

function fromTemplate(id, texts) {
  const element = $(id).content.firstElementChild.cloneNode(true);
  for (const [selector, text] of Object.entries(texts)) $(selector, element).textContent = text;
  return element;
}

function add(product_id, more) {
  const quantity = (items.find((item) => item.product_id === product_id)?.quantity ?? 0) + more;
  return change(api.updateCart({ product_id, quantity, request_id: crypto.randomUUID() }));
}

function productCard(product) {
  const card = fromTemplate('#product', { h3: product.name, p: product.description, b: dollars(product.price) });
  $('use', card).setAttribute('href', `#${product.product_id.split('-')[0]}`);
  $('button', card).onclick = () => add(product.product_id, 1);
  return card;
}

function cartRow(item) {
  const row = fromTemplate('#cart-item', { '.name': item.name, '.quantity': item.quantity, b: dollars(item.line_total) });
  $('.less', row).onclick = () => add(item.product_id, -1);
  $('.more', row).onclick = () => add(item.product_id, 1);
  $('.more', row).disabled = item.quantity >= api.maxQuantity;
  return row;
}

const orderRow = (order) => fromTemplate('#order', { '.name': order.order_id, b: dollars(order.total) });

async function refresh() {
  const thisRefresh = ++latestRefresh;
  const [cart, { orders }] = await Promise.all([api.getCart(), api.getOrders()]);
  if (thisRefresh !== latestRefresh) return;
  items = cart.items;
  $('#cart-count').textContent = cart.item_count;
  $('#cart-items').replaceChildren(...items.map(cartRow));
  $('#cart-subtotal').textContent = dollars(cart.subtotal);
  $('#cart-code').textContent = cart.discount_code;
  $('#cart-discount').textContent = (cart.discount ? '−' : '') + dollars(cart.discount);
  $('#cart-total').textContent = dollars(cart.total);
  $('#checkout').disabled = items.length === 0;
  $('#orders').replaceChildren(...orders.map(orderRow));
}

function notice(reply) {
  if (!reply.success) return `${reply.error}.`;
  if (reply.order_id) return `Thank you. We have placed ${reply.order_id}.`;
  return reply.code ? `${reply.code} applied.` : '';
}

/** Waits for a write, shows its result, and resolves to its reply. */
export async function change(write) {
  const reply = await write;
  $('#notice').textContent = notice(reply);
  await refresh();
  return reply;
}

/** Draws the page for the first time, and resolves to the products. */
export async function show() {
  const [{ products }] = await Promise.all([api.searchCatalog(), refresh()]);
  $('#products').replaceChildren(...products.map(productCard));
  $('#checkout').onclick = () => change(api.checkout());
  $('#discount-form').onsubmit = (event) => {
    event.preventDefault();
    change(api.applyDiscount(event.target.elements.code.value));
  };
  return products;
}
