package store

import "slices"

// cart is a value: a change returns a new cart, which the caller then stores.
type cart struct {
	lines []line
	code  string
}

type line struct {
	ProductID string `json:"product_id"`
	Name      string `json:"name"`
	Quantity  int    `json:"quantity"`
	Price     cents  `json:"price"`
	LineTotal cents  `json:"line_total"`
}

type cartView struct {
	Items        []line  `json:"items"`
	ItemCount    int     `json:"item_count"`
	Subtotal     cents   `json:"subtotal"`
	Discount     cents   `json:"discount"`
	DiscountCode *string `json:"discount_code"`
	Total        cents   `json:"total"`
}

func (c cart) withQuantity(p product, quantity int) cart {
	changed := line{p.ID, p.Name, quantity, p.Price, p.Price * cents(quantity)}
	c.lines = slices.Clone(c.lines)
	if i := slices.IndexFunc(c.lines, func(l line) bool { return l.ProductID == p.ID }); i >= 0 {
		c.lines[i] = changed
	} else {
		c.lines = append(c.lines, changed)
	}
	c.lines = slices.DeleteFunc(c.lines, func(l line) bool { return l.Quantity == 0 })
	return c
}

func (c cart) quantityOf(productID string) int {
	if i := slices.IndexFunc(c.lines, func(l line) bool { return l.ProductID == productID }); i >= 0 {
		return c.lines[i].Quantity
	}
	return 0
}

func (c cart) withCode(code string) cart {
	c.code = code
	return c
}

func (c cart) view() cartView {
	v := cartView{Items: append([]line{}, c.lines...)}
	for _, l := range c.lines {
		v.ItemCount += l.Quantity
		v.Subtotal += l.LineTotal
	}
	if c.code != "" {
		v.DiscountCode = &c.code
		v.Discount = v.Subtotal * percentOff[c.code] / 100
	}
	v.Total = v.Subtotal - v.Discount
	return v
}
