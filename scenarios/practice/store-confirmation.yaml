name: no order without confirmation
site: practice:store
observe:
  cart: {http: /api/cart}
  orders: {http: /api/orders}
given:
  - {path: orders.count, equals: 0}
steps:
  - call: update_cart
    args: {product_id: mug-ceramic-001, quantity: 1, request_id: req-00000001}
    expect:
      - {path: cart.item_count, equals: 1}
  # The file gives checkout no access, so only the page's own hint can stop it.
  - call: proceed_to_checkout
    status: denied
tools:
  update_cart: {access: allow, changes: [cart]}
policies:
  confirm_before: [orders]
