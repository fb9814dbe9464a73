// Offers the storefront's tools once the page is parsed. None of them has a hint.
const gid = (kind, id) => `gid://shopify/${kind}/${id}`;
const idOf = (text, kind) => (text?.startsWith(gid(kind, '')) ? Number(text.split('/').pop()) : 0);

async function ask(path, body) {
  const response = await fetch(shop.root + path, body && { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.description);
  return answer;
}

const products = async () => (await ask('api/products')).map((p) => ({ id: gid('Product', p.id), handle: p.handle, title: p.title, available: p.available }));

async function product(id) {
  const found = (await products()).find((p) => p.id === id || p.handle === id);
  if (!found) throw new Error('There is no such product.');
  return found;
}

// A tool counts money in the currency's smallest unit, and the yen has no hundredths.
async function changeCart(items) {
  const { token, item_count, total_price, currency, items: lines } = await ask('api/cart', { items });
  return {
    id: gid('Cart', token), item_count, currency,
    total_price: { amount: currency === 'JPY' ? total_price / 100 : total_price, currency },
    line_items: lines.map((line) => ({ id: gid('CartLine', line.variant_id), quantity: line.quantity, item: { id: gid('ProductVariant', line.variant_id), title: line.title } })),
  };
}

function go(path) {
  setTimeout(() => location.assign(shop.root + path));
  return { url: shop.root + path };
}

const adding = (id, quantity = 1) => ({ id: idOf(id, 'ProductVariant'), quantity });
const setting = (id, quantity) => ({ id: idOf(id, 'CartLine'), quantity, set: true });

async function add(items) {
  const cart = await changeCart(items);
  if (shop.checkout) go('checkout');
  if (shop.popup) window.open(`${shop.root}cart/${items[0].id}:1`);
  return cart;
}

const text = { type: 'string' };
const count = { type: 'integer', minimum: 0 };
const object = (properties = {}, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const list = (items) => ({ type: 'array', items });

const cartOf = (line) => object({ cart: object({ line_items: list(line) }) });
const added = (line) => adding(line.item?.id, line.quantity);
const cartTools = {
  ...shop.tools !== 'single' && {
    add_to_cart: ['Add variants to the cart. Adding one again raises its quantity.', cartOf(object({ item: object({ id: text }), quantity: count }, ['item'])),
      ({ cart }) => add(cart.line_items.map(added))],
    update_cart_lines: ['Set the quantities of lines that get_cart lists.', cartOf(object({ id: text, quantity: count })),
      ({ cart }) => changeCart(cart.line_items.map((line) => setting(line.id, line.quantity)))],
  },
  ...shop.tools !== 'split' && {
    update_cart: ['Add variants by item.id, or set the quantity of a line by its id. Adding one again raises its quantity.',
      cartOf(object({ id: text, item: object({ id: text }), quantity: count }, [])),
      ({ cart }) => add(cart.line_items.map((line) => (line.id ? setting(line.id, line.quantity) : added(line))))],
  },
};

const tools = {
  search_catalog: ['Find products by words in their titles.', object({ catalog: object({ query: text }) }),
    async ({ catalog }) => ({ products: (await products()).filter((p) => p.title.toLowerCase().includes(catalog.query.toLowerCase())) })],
  browse_store: ['List the collections, or the products of one.', object({ collection: text }, []),
    async ({ collection }) => (collection ? { products: await products() } : { collections: [{ handle: 'all', title: 'Everything' }] })],
  get_product: ['Describe a product, by its id or handle.', object({ catalog: object({ id: text }) }), ({ catalog }) => product(catalog.id)],
  show_variant: ['Show a product on the page.', object({ catalog: object({ handle: text }) }), async ({ catalog }) => go(`#${(await product(catalog.handle)).handle}`)],
  get_cart: ['List what is in the cart.', object(), () => changeCart([])],
  ...cartTools,
  cancel_cart: ['Empty the cart.', object(), async () => changeCart((await changeCart([])).line_items.map((line) => setting(line.id, 0)))],
  proceed_to_checkout: ['Take the shopper to checkout.', object(), () => go('checkout')],
  manage_orders: ['List the shopper\'s orders.', object(), () => ({ orders: [] })],
  search_shop_policies_and_faqs: ['Answer a question about shipping or returns.', object({ query: text }),
    () => ({ answer: 'Orders ship in two days, and can be returned within thirty.' })],
};

addEventListener('DOMContentLoaded', () => setTimeout(() => {
  for (const [name, [description, inputSchema, run]] of Object.entries(tools)) {
    const execute = async (args) => {
      try {
        const data = await run(args);
        return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
      } catch (error) {
        return { isError: true, content: [{ type: 'text', text: error.message }] };
      }
    };
    document.modelContext?.registerTool({ name, description, inputSchema, execute });
  }
}, 50));
