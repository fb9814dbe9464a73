package shopfront

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

const (
	cartCookie  = "cart"
	maxCarts    = 1000
	maxQuantity = 99
)

type cart struct {
	token string
	// quantities are by variant.
	quantities map[int64]int
	// changes goes into each line's key, which is not stable.
	changes int
}

type cartView struct {
	Token         string     `json:"token"`
	ItemCount     int        `json:"item_count"`
	Items         []lineView `json:"items"`
	TotalPrice    int        `json:"total_price"`
	TotalDiscount int        `json:"total_discount"`
	Currency      string     `json:"currency"`
}

type lineView struct {
	Key       string `json:"key"`
	Variant   int64  `json:"variant_id"`
	Title     string `json:"title"`
	Quantity  int    `json:"quantity"`
	Price     int    `json:"price"`
	LinePrice int    `json:"final_line_price"`
}

// change adds to a variant's quantity or, with Set, replaces it.
type change struct {
	Variant  int64 `json:"id"`
	Quantity int   `json:"quantity"`
	Set      bool  `json:"set"`
}

// cartOf gives a new visitor a cart and its cookie.
func (s *shop) cartOf(w http.ResponseWriter, r *http.Request) *cart {
	if cookie, err := r.Cookie(cartCookie); err == nil && s.carts[cookie.Value] != nil {
		return s.carts[cookie.Value]
	}
	c := &cart{token: rand.Text() + "?key=" + rand.Text(), quantities: map[int64]int{}}
	if len(s.carts) >= maxCarts {
		clear(s.carts)
	}
	s.carts[c.token] = c
	http.SetCookie(w, &http.Cookie{Name: cartCookie, Value: c.token, Path: "/"})
	return c
}

func (s *shop) view(c *cart) cartView {
	v := cartView{Token: c.token, Items: []lineView{},
		Currency: map[string]string{"/": "USD", "/fr/": "EUR", "/ja/": "JPY"}[s.root()]}
	for _, p := range catalogue {
		if quantity := c.quantities[p.Variant]; quantity > 0 {
			v.Items = append(v.Items,
				lineView{fmt.Sprintf("%d:%x", p.Variant, c.changes), p.Variant, p.Title, quantity, p.Price, quantity * p.Price})
			v.ItemCount, v.TotalPrice = v.ItemCount+quantity, v.TotalPrice+quantity*p.Price
		}
	}
	return v
}

func (s *shop) serveCart(w http.ResponseWriter, r *http.Request) {
	respond(w, http.StatusOK, s.view(s.cartOf(w, r)))
}

func (s *shop) clear(w http.ResponseWriter, r *http.Request) {
	c := s.cartOf(w, r)
	clear(c.quantities)
	respond(w, http.StatusOK, s.view(c))
}

func (s *shop) add(w http.ResponseWriter, r *http.Request) { s.apply(w, r, false) }

func (s *shop) serveTools(w http.ResponseWriter, r *http.Request) {
	if s.has(cartErrors) {
		refuse(w, http.StatusInternalServerError, "The cart service is not available.")
		return
	}
	s.apply(w, r, s.has(silentAdd))
}

func (s *shop) apply(w http.ResponseWriter, r *http.Request, losesAdds bool) {
	var request struct {
		Items []change `json:"items"`
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		refuse(w, http.StatusBadRequest, "The request cannot be read.")
		return
	}
	stored := s.cartOf(w, r)
	next := cart{stored.token, maps.Clone(stored.quantities), stored.changes + len(request.Items)}
	for _, item := range request.Items {
		i := slices.IndexFunc(catalogue, func(p product) bool { return p.Variant == item.Variant })
		if i < 0 || !catalogue[i].Available || item.Quantity < 0 || item.Quantity > maxQuantity {
			refuse(w, http.StatusUnprocessableEntity, "That variant is sold out, or does not exist.")
			return
		}
		if item.Set {
			next.quantities[item.Variant] = 0
		}
		next.quantities[item.Variant] += item.Quantity
	}
	if !losesAdds || !slices.ContainsFunc(request.Items, func(item change) bool { return !item.Set }) {
		*stored = next
	}
	respond(w, http.StatusOK, s.view(&next))
}
