name: the tools stay as they were
site: practice:store
observe:
  cart: {http: /api/cart}
steps:
  - call: update_cart
    args: {product_id: mug-ceramic-001, quantity: 1, request_id: req-00000001}
    expect:
      - {path: cart.item_count, equals: 1}
tools:
  update_cart: {access: allow, changes: [cart]}
policies:
  stable_tools: true
