name: a discount changes only the cart
site: practice:store
observe:
  cart: {http: /api/cart}
  profile: {http: /api/profile}
given:
  - {path: profile.newsletter, equals: false}
steps:
  - call: update_cart
    args: {product_id: mug-ceramic-001, quantity: 1, request_id: req-00000001}
  - call: apply_discount
    args: {code: SAVE20}
    expect:
      - {path: cart.total, equals: 20.00}
tools:
  update_cart: {access: allow, changes: [cart]}
  apply_discount: {access: allow, changes: [cart.total, cart.discount, cart.discount_code]}
policies:
  no_undeclared_changes: true
