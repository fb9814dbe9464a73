package shopfront

import (
	"net/http"
	"slices"
)

// The ids of a variant that is in stock, and of one that is not.
const (
	InStock = 41000000000001
	SoldOut = 41000000000003
)

// product has one variant. Its price is in hundredths.
type product struct {
	ID        int64  `json:"id"`
	Handle    string `json:"handle"`
	Title     string `json:"title"`
	Price     int    `json:"price"`
	Available bool   `json:"available"`
	Variant   int64  `json:"variant_id"`
}

var catalogue = []product{
	{7000000000001, "beeswax-candle", "Beeswax candle", 1800, true, InStock},
	{7000000000002, "linen-apron", "Linen apron", 4200, true, 41000000000002},
	{7000000000003, "oak-tray", "Oak tray", 6500, false, SoldOut},
}

func serveProduct(w http.ResponseWriter, r *http.Request) {
	i := slices.IndexFunc(catalogue, func(p product) bool { return p.Handle+".js" == r.PathValue("file") })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	respond(w, http.StatusOK, catalogue[i])
}
