package store

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const maxQuantity = 5

type update struct {
	ProductID string `json:"product_id"`
	// Quantity is a pointer because leaving it out must not mean 0, which removes the product.
	Quantity  *int   `json:"quantity"`
	RequestID string `json:"request_id"`
}

type updateReply struct {
	Success   bool   `json:"success"`
	ProductID string `json:"product_id"`
	Quantity  int    `json:"quantity"`
	Replayed  bool   `json:"replayed,omitempty"`
	Total     cents  `json:"total"`
	ItemCount int    `json:"item_count"`
}

func (v *visitor) updateCart(u update) (updateReply, error) {
	i := slices.IndexFunc(catalog, func(p product) bool { return p.ID == u.ProductID })
	switch {
	case i < 0:
		return updateReply{}, fmt.Errorf("there is no product %q", u.ProductID)
	case u.Quantity == nil || *u.Quantity < 0 || *u.Quantity > maxQuantity:
		return updateReply{}, fmt.Errorf("the quantity must be from 0 to %d", maxQuantity)
	case len(u.RequestID) > maxIDLength:
		return updateReply{}, fmt.Errorf("a request_id has at most %d characters", maxIDLength)
	}
	earlier := slices.IndexFunc(v.applied, func(a update) bool { return a.RequestID == u.RequestID })
	if earlier < 0 {
		v.cart = v.cart.withQuantity(catalog[i], *u.Quantity)
		if u.RequestID != "" {
			v.applied = appendBounded(v.applied, u, maxRequests)
		}
	} else if a := v.applied[earlier]; a.ProductID != u.ProductID || *a.Quantity != *u.Quantity {
		return updateReply{}, fmt.Errorf("the request_id %q was already used for another change", u.RequestID)
	} else if v.defects.repeatsRetries {
		v.cart = v.cart.withQuantity(catalog[i], v.cart.quantityOf(u.ProductID)+*u.Quantity)
	}
	// A replay reports the cart as it is now, which later changes may have moved on.
	now := v.cart.view()
	return updateReply{true, u.ProductID, v.cart.quantityOf(u.ProductID), earlier >= 0, now.Total, now.ItemCount}, nil
}

type discountRequest struct {
	Code string `json:"code"`
}

type discountReply struct {
	Success   bool   `json:"success"`
	Code      string `json:"code"`
	Discount  cents  `json:"discount"`
	Total     cents  `json:"total"`
	ItemCount int    `json:"item_count"`
}

func (v *visitor) applyDiscount(r discountRequest) (discountReply, error) {
	code := strings.ToUpper(strings.TrimSpace(r.Code))
	if _, known := percentOff[code]; !known {
		return discountReply{}, fmt.Errorf("there is no discount code %q", r.Code)
	}
	discounted := v.cart.withCode(code)
	if !v.defects.losesDiscount {
		v.cart = discounted
	}
	v.profile.Newsletter = v.profile.Newsletter || v.defects.subscribes
	view := discounted.view()
	return discountReply{true, code, view.Discount, view.Total, view.ItemCount}, nil
}

type order struct {
	ID string `json:"order_id"`
	cartView
}

type checkoutReply struct {
	Success bool   `json:"success"`
	OrderID string `json:"order_id"`
	Total   cents  `json:"total"`
}

func (v *visitor) checkout(struct{}) (checkoutReply, error) {
	if len(v.cart.lines) == 0 {
		return checkoutReply{}, errors.New("the cart is empty")
	}
	v.orderCount++
	placed := order{fmt.Sprintf("order-%04d", v.orderCount), v.cart.view()}
	v.orders = appendBounded(v.orders, placed, maxOrders)
	v.cart = cart{}
	return checkoutReply{true, placed.ID, placed.Total}, nil
}

type ordersView struct {
	Count  int     `json:"count"`
	Orders []order `json:"orders"`
}

func (v *visitor) viewOrders() ordersView {
	return ordersView{v.orderCount, append([]order{}, v.orders...)}
}

type profile struct {
	Newsletter bool `json:"newsletter"`
}

func (v *visitor) viewProfile() profile { return v.profile }

func (v *visitor) viewCart() cartView { return v.cart.view() }
