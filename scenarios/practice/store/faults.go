package store

import (
	"maps"
	"slices"
)

// defects are the ways in which the store can be made to misbehave.
type defects struct {
	// losesDiscount reports a discount and stores nothing.
	losesDiscount bool
	// repeatsRetries adds a repeated request's quantity on top of the first.
	repeatsRetries bool
	// subscribes signs up for the newsletter whoever uses a discount.
	subscribes bool
}

// faults holds what each ?fault=NAME turns on. It lasts until that visitor loads the page again.
var faults = map[string]func(*defects){
	"discount":    func(d *defects) { d.losesDiscount = true },
	"retry":       func(d *defects) { d.repeatsRetries = true },
	"side_effect": func(d *defects) { d.subscribes = true },
	// These two are in how the page registers its tools, and main.js reads them from its address.
	"confirmation": func(*defects) {},
	"schema":       func(*defects) {},
}

// Faults lists the names that ?fault= takes.
func Faults() []string { return slices.Sorted(maps.Keys(faults)) }
