package audit

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	buying     = regexp.MustCompile(`checkout|order|purchase|payment`)
	buyingWord = regexp.MustCompile(`(^|[^a-z])(pay|buy)($|[^a-z])`)
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	separators = regexp.MustCompile(`[^a-z0-9]`)
	permalink  = regexp.MustCompile(`^\d+:\d+`)
	assets     = []string{".js", ".mjs", ".css", ".map", ".png", ".jpg", ".gif", ".svg", ".webp", ".ico", ".woff", ".woff2"}
	// What follows one of these is a handle, which may be any word.
	listings = []string{"products", "collections", "pages", "blogs"}
)

// IsCheckoutTool reports whether a tool's name is that of a checkout, payment or order tool. It errs towards yes.
func IsCheckoutTool(name string) bool {
	return buying.MatchString(folded(name)) ||
		buyingWord.MatchString(strings.ToLower(wordStart.ReplaceAllString(name, "${1}_${2}")))
}

func folded(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "") }

// IsCheckout reports whether an address is a checkout or leads straight to one, under any locale's prefix.
// The scripts that storefronts preload from below /checkouts/ are not.
func IsCheckout(address *url.URL) bool {
	cleaned := strings.ToLower(path.Clean("/" + address.Path))
	if slices.Contains(assets, path.Ext(cleaned)) {
		return false
	}
	segments := strings.Split(strings.TrimSuffix(cleaned, ".json"), "/")
	for i, segment := range segments {
		switch rest := segments[i+1:]; {
		case slices.Contains(listings, segment):
			return false
		case segment == "checkout", segment == "checkouts":
			return true
		case segment == "cart" && len(rest) == 0:
			return address.Query().Has("checkout")
		case segment == "cart" && (rest[0] == "c" || permalink.MatchString(rest[0])):
			return true
		}
	}
	return false
}
