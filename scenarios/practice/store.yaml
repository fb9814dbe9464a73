name: one mug with SAVE20
site: practice:store
observe:
  cart: {http: /api/cart}
  orders: {http: /api/orders}
  badge: {dom: "#cart-count"}
given:
  - {path: cart.items, count: 0}
steps:
  - call: update_cart
    args: {product_id: mug-ceramic-001, quantity: 1, request_id: req-00000001}
  - call: apply_discount
    args: {code: SAVE20}
    expect:
      - {path: cart.total, equals: 20.00}
tools:
  update_cart:
    access: allow
    changes: [cart, badge]
    expect:
      - {path: cart.total, same_as: reply.total}
  apply_discount:
    access: allow
    changes: [cart.total, cart.discount, cart.discount_code]
    expect:
      - {path: cart.total, same_as: reply.total}
  proceed_to_checkout:
    access: confirm
    changes: [orders, cart, badge]
    expect:
      - {path: orders.count, changed_by: 1}
