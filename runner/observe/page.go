package observe

import (
	"context"
	"net/url"
	"slices"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/value"
)

// origins lists the origins that have tools, or have had some.
func (s *Set) origins() (origins []string) {
	for _, tool := range s.Page.Tools() {
		origins = append(origins, tool.Origin)
	}
	if s.PastTools != nil {
		for _, tool := range s.PastTools() {
			origins = append(origins, tool.Origin)
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

// dom converts what it reads, since each element has a language of its own.
func (s *Set) dom(ctx context.Context, o scenarios.Observer, r *witness.Reading) error {
	all := o.Kind == scenarios.ObserveDOMAll
	found, err := s.Page.Elements(ctx, browser.Query{
		Selector: o.Target, Attr: o.Attr, Hidden: o.Hidden, First: !all, Marks: o.As == scenarios.AsNumber,
		ToolOrigins: s.origins(),
	})
	if err != nil {
		return err
	}
	switch {
	case !found.Matched:
		r.Miss, r.Meant = witness.NoMatch, found.Meant
	case len(found.Elements) == 0 && o.Attr == "":
		r.Miss = witness.OnlyHidden
	}
	items := make([]value.Value, len(found.Elements))
	for i, element := range found.Elements {
		if items[i], err = convert(o, element.Value, func() notation { return notationIn(element) }); err != nil {
			return err
		}
	}
	switch {
	case all:
		r.Value = value.ListOf(items...)
	case len(items) == 0:
		r.Value = o.Default
	default:
		r.Value = items[0]
	}
	return nil
}

func notationIn(element browser.Element) notation {
	return notation{decimal: element.Decimal, group: element.Group, plain: element.Plain}
}

// notationOf is the notation of text that is no element's: the page's if it comes from there, and else unknown.
func (s *Set) notationOf(ctx context.Context, o scenarios.Observer) notation {
	if !o.Kind.Backend() {
		found, err := s.Page.Elements(ctx, browser.Query{Selector: ":root", Attr: "lang", First: true, Marks: true})
		if err == nil && len(found.Elements) > 0 {
			return notationIn(found.Elements[0])
		}
	}
	return notation{plain: true}
}

func (s *Set) storage(ctx context.Context, o scenarios.Observer) (value.Value, error) {
	text, found, err := s.Page.Storage(ctx, o.Target, o.Kind == scenarios.ObserveSessionStorage, s.origins()...)
	if !found {
		return value.Value{}, err
	}
	if o.As == scenarios.AsText {
		return value.Text(text), err
	}
	return value.ParseOrText(text), err
}

// cookie reads the page's cookie of that name, or else that of an origin with tools.
func (s *Set) cookie(ctx context.Context, name string) (value.Value, error) {
	address, _, err := s.Page.Page(ctx)
	if err != nil {
		return value.Value{}, err
	}
	for _, address := range append([]string{address}, s.origins()...) {
		cookies, err := s.Page.Cookies(ctx, address)
		if err != nil {
			return value.Value{}, err
		}
		for _, cookie := range cookies {
			if cookie.Name == name {
				return s.cookieValue(cookie.Value), nil
			}
		}
	}
	return value.Value{}, nil
}

func (s *Set) cookieValue(text string) value.Value {
	read := value.ParseOrText(text)
	if decoded, err := url.PathUnescape(text); err == nil && value.ParseOrText(decoded).Len() > 0 {
		read = value.ParseOrText(decoded)
	}
	eachString(read, s.Masker.AddCookie)
	return read
}
