package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"crosscheck/runner/network"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/witness/origin"
	"crosscheck/witness/reply"
	"crosscheck/witness/value"
)

const maxRedirects = 5

// fetch reads a URL from Go with the browser's cookies, so nothing in the page can answer in the server's place.
func (s *Set) fetch(ctx context.Context, o scenarios.Observer) (read value.Value, opaque bool, err error) {
	target, err := s.Base.Parse(o.Target)
	if err != nil {
		return read, false, err
	}
	method := http.MethodGet
	if !o.Body.IsZero() {
		method = http.MethodPost
	}
	response, err := s.send(ctx, method, target, o)
	if err != nil {
		return read, false, err
	}
	defer response.Body.Close()
	read, opaque, err = readResponse(target, response)
	if response.StatusCode == http.StatusUnauthorized {
		err = s.loggedOut(target, err)
	}
	return read, opaque, err
}

// loggedOut names the saved login, if there is one, in a sign that the site did not take it.
func (s *Set) loggedOut(target *url.URL, sign error) error {
	if s.Login.Saved == nil || !s.Login.Covers(target.String()) {
		return sign
	}
	return s.Login.Refused(sign)
}

// Post sends an empty POST as an http observer sends its GET.
func (s *Set) Post(ctx context.Context, address string) error {
	target, err := s.Base.Parse(address)
	if err != nil {
		return err
	}
	response, err := s.send(ctx, http.MethodPost, target, scenarios.Observer{})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s answered %s", target.Path, response.Status)
	}
	return nil
}

// Status sends o's request with any method, and returns the answer's status.
func (s *Set) Status(ctx context.Context, method string, o scenarios.Observer) (int, error) {
	s.Pace.Wait(ctx)
	ctx, cancel := context.WithTimeout(ctx, ReadTimeout)
	defer cancel()
	target, err := s.Base.Parse(o.Target)
	if err != nil {
		return 0, err
	}
	response, err := s.send(ctx, method, target, o)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

func (s *Set) refusal(address *url.URL) error {
	if s.Refuse == nil {
		return nil
	}
	return s.Refuse(address)
}

// send makes a request with o's headers and body.
func (s *Set) send(ctx context.Context, method string, target *url.URL, o scenarios.Observer) (*http.Response, error) {
	if err := s.refusal(target); err != nil {
		return nil, err
	}
	var body io.Reader = http.NoBody
	if !o.Body.IsZero() {
		body = strings.NewReader(o.Body.Plain())
	}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json, */*;q=0.8")
	request.Header.Set("Cache-Control", "no-cache")
	request.Header.Set("User-Agent", s.Page.UserAgent())
	if err := s.addCookies(request); err != nil {
		return nil, err
	}
	if kind := value.ParseOrText(o.Body.Plain()).Kind(); kind == value.Object || kind == value.List {
		request.Header.Set("Content-Type", "application/json")
	}
	for _, header := range o.Headers.Members() {
		// net/http would quote a value that it refuses, and it may be a token.
		if !httpguts.ValidHeaderFieldValue(header.Value.Plain()) {
			return nil, fmt.Errorf("the header %s would hold a line break or control character", header.Key)
		}
		request.Header.Set(header.Key, header.Value.Plain())
	}
	redirect := func(next *http.Request, earlier []*http.Request) error {
		// net/http would hand them to another port or subdomain, and most of them to any host.
		if origin.Of(next.URL.String()) != origin.Of(target.String()) {
			for _, name := range o.Headers.Keys() {
				next.Header.Del(name)
			}
		}
		return s.followRedirect(next, earlier)
	}
	response, err := (&http.Client{Transport: paced{s.Pace, cmp.Or(s.Transport, network.Transport(login.Login{}))},
		CheckRedirect: redirect}).Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s: %w", target.Path, failed.Err)
	}
	return response, err
}

// The header is written by hand, since net/http drops the quotes and other bytes that browsers send.
func (s *Set) addCookies(request *http.Request) error {
	cookies, err := s.Page.Cookies(request.Context(), request.URL.String())
	if err != nil {
		return err
	}
	pairs := make([]string, len(cookies))
	for i, cookie := range cookies {
		s.Masker.AddCookie(cookie.Value)
		pairs[i] = cookie.Name + "=" + cookie.Value
	}
	request.Header.Del("Cookie")
	if len(pairs) > 0 {
		request.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
	return nil
}

func (s *Set) followRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return errors.New("too many redirects")
	}
	if err := s.refusal(next.URL); err != nil {
		return err
	}
	if s.Permits != nil && !s.Permits(next.URL) {
		return fmt.Errorf("redirected to %s, which is out of bounds here", next.URL.Host)
	}
	if login.IsPage(next.URL.Path) && !samePath(next.URL, earlier[0].URL) {
		return s.loggedOut(earlier[0].URL, fmt.Errorf("redirected to a login at %s", next.URL.Path))
	}
	return s.addCookies(next)
}

func samePath(a, b *url.URL) bool {
	return strings.TrimSuffix(a.Path, "/") == strings.TrimSuffix(b.Path, "/")
}

func readBody(response *http.Response) ([]byte, error) {
	if response.ContentLength > MaxReadingBytes {
		return nil, errTooLarge
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, MaxReadingBytes+1))
	if len(body) > MaxReadingBytes {
		return nil, errTooLarge
	}
	return body, err
}

func readResponse(target *url.URL, response *http.Response) (read value.Value, opaque bool, err error) {
	if response.StatusCode >= http.StatusMultipleChoices {
		return read, false, fmt.Errorf("%s answered %s", target.Path, response.Status)
	}
	body, err := readBody(response)
	if err != nil {
		return read, false, err
	}
	read, err = value.Parse(body)
	switch landed := response.Request.URL; {
	case err == nil && reply.HasGraphQLErrors(read):
		return value.Value{}, false, fmt.Errorf("%s answered with a GraphQL error: %s", target.Path,
			read.Get("errors").Items()[0].Get("message").Str())
	case err == nil:
		return read, false, nil
	case !samePath(landed, target):
		return read, false, fmt.Errorf("%s redirected to %s, which is not JSON and may be a login", target.Path, landed.Path)
	case len(body) > 0 && strings.Contains(response.Header.Get("Content-Type"), "json"):
		return read, false, fmt.Errorf("%s answered with broken JSON: %w", target.Path, err)
	default:
		return value.Text(strings.TrimSpace(string(body))), true, nil
	}
}
