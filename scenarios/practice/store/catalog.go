package store

import (
	"fmt"
	"slices"
	"strings"
)

// cents is an amount of money. Its JSON is a number with two decimals.
type cents int

func (c cents) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, "%d.%02d", c/100, c%100), nil }

type product struct {
	ID          string `json:"product_id"`
	Name        string `json:"name"`
	Description string `json:"description"`
	Price       cents  `json:"price"`
}

var catalog = []product{
	{"mug-ceramic-001", "Ceramic mug", "Glazed stoneware for coffee or tea, 350 ml.", 2500},
	{"notebook-dotted-001", "Dotted notebook", "A5, 120 pages of paper that lies flat.", 1200},
	{"tote-canvas-001", "Canvas tote", "A heavy cotton bag with an inside pocket.", 1800},
}

// percentOff holds the discount codes.
var percentOff = map[string]cents{"SAVE20": 20}

// search returns the products that mention every word of query, in the singular or the plural.
func search(query string) []product {
	words := strings.Fields(strings.ToLower(query))
	return slices.DeleteFunc(slices.Clone(catalog), func(p product) bool {
		text := strings.ToLower(p.ID + " " + p.Name + " " + p.Description)
		return slices.ContainsFunc(words, func(word string) bool {
			return !strings.Contains(text, strings.TrimSuffix(word, "s"))
		})
	})
}
