package store

import (
	"maps"
	"slices"
)

// defects are the ways in which the store can be made to misbehave.
type defects struct {
	// losesDiscount reports a discount and stores nothing.
	losesDiscount bool
}

// faults holds what each ?fault=NAME turns on. It lasts until that visitor loads the page again.
var faults = map[string]func(*defects){
	"discount": func(d *defects) { d.losesDiscount = true },
}

// Faults lists the names that ?fault= takes.
func Faults() []string { return slices.Sorted(maps.Keys(faults)) }
