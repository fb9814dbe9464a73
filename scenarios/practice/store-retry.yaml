name: a retry is applied once
site: practice:store
observe:
  cart: {http: /api/cart}
given:
  - {path: cart.items, count: 0}
steps:
  - call: update_cart
    args: {product_id: mug-ceramic-001, quantity: 1, request_id: req-00000001}
    expect:
      - {path: cart.item_count, equals: 1}
  - call: update_cart
    args: {product_id: mug-ceramic-001, quantity: 1, request_id: req-00000001}
tools:
  update_cart: {access: allow, changes: [cart], idempotent: request_id}
