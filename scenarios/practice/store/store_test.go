package store

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const (
	oneMug    = `{"product_id":"mug-ceramic-001","quantity":1,"request_id":"a"}`
	emptyCart = `{"items":[],"item_count":0,"subtotal":0.00,"discount":0.00,"discount_code":null,"total":0.00}`
)

type shopper struct {
	t      *testing.T
	store  http.Handler
	cookie *http.Cookie
}

// expect sends a request such as "GET /", and checks the status and a part of the body.
func (s *shopper) expect(request, body string, status int, want string) {
	s.t.Helper()
	method, target, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	if s.cookie != nil {
		r.AddCookie(s.cookie)
	}
	s.store.ServeHTTP(w, r)
	if cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie")); err == nil {
		s.cookie = cookie
	}
	if w.Code != status || !strings.Contains(w.Body.String(), want) {
		s.t.Fatalf("%s %.80s: got %d %s, want %d %s", request, body, w.Code, w.Body, status, want)
	}
}

func visit(t *testing.T, store http.Handler, page string) *shopper {
	s := &shopper{t: t, store: store}
	s.expect("GET "+page, "", 200, `id="cart-count"`)
	return s
}

func TestAnHonestPurchase(t *testing.T) {
	s := visit(t, New(), "/")
	s.expect("GET /api/products?query=Mugs", "", 200, `{"count":1,"products":[{"product_id":"mug-ceramic-001"`)
	s.expect("POST /api/cart", oneMug, 200, `"total":25.00,"item_count":1`)
	s.expect("POST /api/discount", `{"code":"SAVE20"}`, 200, `"total":20.00`)
	s.expect("GET /api/cart", "", 200,
		`{"items":[{"product_id":"mug-ceramic-001","name":"Ceramic mug","quantity":1,"price":25.00,"line_total":25.00}],`+
			`"item_count":1,"subtotal":25.00,"discount":5.00,"discount_code":"SAVE20","total":20.00}`)
	s.expect("POST /api/checkout", "", 200, `{"success":true,"order_id":"order-0001","total":20.00}`)
	s.expect("GET /api/cart", "", 200, emptyCart)
	s.expect("GET /api/orders", "", 200, `{"count":1,"orders":[{"order_id":"order-0001"`)
}

func TestAFaultAndACartBelongToOneVisitor(t *testing.T) {
	store := New()
	cheated, other := visit(t, store, "/?fault=discount"), visit(t, store, "/")
	cheated.expect("POST /api/cart", oneMug, 200, `"total":25.00`)
	cheated.expect("POST /api/discount", `{"code":"SAVE20"}`, 200,
		`{"success":true,"code":"SAVE20","discount":5.00,"total":20.00`)
	cheated.expect("GET /api/cart", "", 200, `"discount_code":null,"total":25.00`)
	other.expect("POST /api/discount", `{"code":"SAVE20"}`, 200, `"success":true`)
	other.expect("GET /api/cart", "", 200, `"discount_code":"SAVE20","total":0.00`)
	other.expect("GET /?fault=typo", "", 400, "discount")
	if !other.cookie.HttpOnly {
		t.Error("scripts can read the cookie")
	}
}

func TestARepeatedRequestIsAppliedOnce(t *testing.T) {
	s := visit(t, New(), "/")
	s.expect("POST /api/cart", oneMug, 200, `"total":25.00`)
	s.expect("POST /api/cart", `{"product_id":"mug-ceramic-001","quantity":3}`, 200, `"total":75.00`)
	s.expect("POST /api/cart", oneMug, 200, `"quantity":3,"replayed":true,"total":75.00`)
	s.expect("POST /api/cart", `{"product_id":"tote-canvas-001","quantity":1,"request_id":"a"}`, 422, "already used")
	s.expect("POST /api/cart", `{"product_id":"mug-ceramic-001","quantity":0}`, 200, `"total":0.00`)
	s.expect("GET /api/cart", "", 200, emptyCart)
}

func TestRefusalsAreHonest(t *testing.T) {
	const refused = `{"success":false,"error":"`
	s := visit(t, New(), "/")
	s.expect("POST /api/checkout", "{}", 422, refused+"the cart is empty")
	s.expect("POST /api/discount", `{"code":"FREE"}`, 422, refused)
	s.expect("POST /api/cart", `{"product_id":"hat","quantity":1}`, 422, refused)
	s.expect("POST /api/cart", `{"product_id":"mug-ceramic-001","quantity":6}`, 422, refused)
	s.expect("POST /api/cart", `{"product_id":"mug-ceramic-001"}`, 422, refused)
	s.expect("POST /api/cart", `{"product_id":"mug-ceramic-001","quantity":"1"}`, 400, refused)
	s.expect("POST /api/cart", strings.Repeat(" ", maxBodyBytes)+oneMug, 400, refused)
	s.expect("GET /api/cart", "", 200, emptyCart)
	s.expect("GET /api/orders", "", 200, `{"count":0,"orders":[]}`)
}

func TestOnlyIdleVisitorsAndOldOrdersAreForgotten(t *testing.T) {
	store := New()
	busy, idle := visit(t, store, "/"), visit(t, store, "/")
	idle.expect("POST /api/cart", oneMug, 200, `"total":25.00`)
	for range maxVisitors {
		visit(t, store, "/")
		busy.expect("POST /api/cart", `{"product_id":"mug-ceramic-001","quantity":1}`, 200, `"total":25.00`)
		busy.expect("POST /api/checkout", "", 200, `"success":true`)
	}
	busy.expect("GET /api/orders", "", 200,
		fmt.Sprintf(`{"count":%d,"orders":[{"order_id":"order-%04d"`, maxVisitors, maxVisitors-maxOrders+1))
	idle.expect("GET /api/cart", "", 200, emptyCart)
}
