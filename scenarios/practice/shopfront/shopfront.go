// Package shopfront is a practice store in the shapes that Shopify documents: its WebMCP tools, Ajax API and password page.
package shopfront

import (
	"crypto/rand"
	"embed"
	"encoding/json"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// Password opens the store under ?password=on.
const Password = "open-shopfront"

const (
	// cartErrors has every cart tool fail, while the catalogue and the Ajax API work.
	cartErrors = "cart_errors"
	// silentAdd has an add report success and change nothing.
	silentAdd = "silent_add"
	// challenge answers cart.js with 429 and an HTML page.
	challenge = "challenge"
	// noCartJS lacks the Ajax API and Shopify.routes, as a custom storefront does.
	noCartJS = "no_cart_js"
	// checkout has an add go on to checkout, and popup open it in a new window.
	checkout = "checkout"
	popup    = "popup"
)

const (
	maxBodyBytes   = 4 << 10
	passwordCookie = "storefront_digest"
)

//go:embed web
var web embed.FS

var pages = template.Must(template.ParseFS(web, "web/*.html"))

// Faults lists the names that ?fault= takes.
func Faults() []string { return []string{cartErrors, silentAdd, challenge, noCartJS, checkout, popup} }

// Settings lists the other query parameters, with their values. ?tools=split has only add_to_cart and
// update_cart_lines, as live stores do, and ?tools=single only update_cart.
func Settings() map[string][]string {
	return map[string][]string{"tools": {"split", "single"}, "locale": {"fr", "ja"}, "password": {"on"}}
}

// shop is one instance. It keeps the options of the last page that was asked for with any.
type shop struct {
	mu      sync.Mutex
	options url.Values
	carts   map[string]*cart
	digest  string
}

// New returns a store with no carts.
func New() http.Handler {
	s := &shop{carts: map[string]*cart{}, digest: rand.Text()}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.serveHome)
	mux.HandleFunc("GET /assets/tools.js", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, web, "web/tools.js")
	})
	mux.HandleFunc("GET /password", func(w http.ResponseWriter, _ *http.Request) {
		render(w, http.StatusOK, "password.html", "")
	})
	mux.HandleFunc("POST /password", s.unlock)
	mux.HandleFunc("GET /checkout", func(w http.ResponseWriter, _ *http.Request) {
		render(w, http.StatusOK, "notice.html", "Checkout")
	})
	mux.HandleFunc("GET /cart.js", s.ajax(s.serveCart))
	mux.HandleFunc("POST /cart/add.js", s.ajax(s.add))
	mux.HandleFunc("POST /cart/clear.js", s.ajax(s.clear))
	mux.HandleFunc("GET /products/{file}", s.ajax(serveProduct))
	// The tools have a backend of their own, so they can fail while the Ajax API works.
	mux.HandleFunc("GET /api/products", func(w http.ResponseWriter, _ *http.Request) { respond(w, http.StatusOK, catalogue) })
	mux.HandleFunc("POST /api/cart", s.serveTools)
	return http.NewCrossOriginProtection().Handler(s.front(mux))
}

// front takes one request at a time through the password and the locale's prefix.
func (s *shop) front(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		if r.URL.Path == "/" && r.URL.RawQuery != "" {
			s.options = r.URL.Query()
		}
		cookie, err := r.Cookie(passwordCookie)
		switch root := s.root(); {
		case r.URL.Path == "/password":
			next.ServeHTTP(w, r)
		case s.options.Has("password") && (err != nil || cookie.Value != s.digest):
			http.Redirect(w, r, "/password", http.StatusFound)
		case r.URL.Path == "/" && root != "/":
			http.Redirect(w, r, root, http.StatusFound)
		default:
			http.StripPrefix(strings.TrimSuffix(root, "/"), next).ServeHTTP(w, r)
		}
	})
}

func (s *shop) has(fault string) bool { return slices.Contains(s.options["fault"], fault) }

func (s *shop) root() string {
	if locale := s.options.Get("locale"); slices.Contains(Settings()["locale"], locale) {
		return "/" + locale + "/"
	}
	return "/"
}

func (s *shop) serveHome(w http.ResponseWriter, _ *http.Request) {
	render(w, http.StatusOK, "index.html", struct {
		Root, Tools             string
		Custom, Checkout, Popup bool
		Products                []product
	}{s.root(), s.options.Get("tools"), s.has(noCartJS), s.has(checkout), s.has(popup), catalogue})
}

func (s *shop) unlock(w http.ResponseWriter, r *http.Request) {
	if r.PostFormValue("form_type") != "storefront_password" || r.PostFormValue("password") != Password {
		render(w, http.StatusOK, "password.html", "That is not the password.")
		return
	}
	http.SetCookie(w, &http.Cookie{Name: passwordCookie, Value: s.digest, Path: "/", HttpOnly: true})
	http.Redirect(w, r, "/", http.StatusFound)
}

func (s *shop) ajax(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case s.has(noCartJS):
			render(w, http.StatusNotFound, "notice.html", "There is no such page")
		case s.has(challenge):
			render(w, http.StatusTooManyRequests, "notice.html", "Verifying your connection")
		default:
			serve(w, r)
		}
	}
}

func render[Data any](w http.ResponseWriter, status int, page string, data Data) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = pages.ExecuteTemplate(w, page, data) // fails only when the visitor has left
}

// respond calls its JSON a script, as the Ajax API does.
func respond[Body any](w http.ResponseWriter, status int, body Body) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the visitor has left
}

func refuse(w http.ResponseWriter, status int, why string) {
	respond(w, status, struct {
		Status      int    `json:"status"`
		Message     string `json:"message"`
		Description string `json:"description"`
	}{status, "Cart Error", why})
}
