# Zoë’s first scenario
name: Zoë’s mug with SAVE20
site: practice:store?fault=discount    # the store loses the discount
timeout: 30s
observe:
  cart: {http: /api/cart}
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
expect:
  - {path: badge, equals: "1", severity: warning}
tools:
  apply_discount: {changes: [cart.total, cart.discount]}
  proceed_to_checkout: {access: confirm}
