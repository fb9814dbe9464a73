package httpapi

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"crosscheck/runner/engine"
	"crosscheck/witness"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// Transport returns the way to a server's MCP endpoint. It never sends the credential over a network in the clear.
func Transport(address, secret, session string, toolsets []string) (mcp.Transport, error) {
	endpoint, err := endpointOf(address, secret, session, toolsets)
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: bearer(strings.TrimSpace(secret)),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &mcp.StreamableClientTransport{Endpoint: endpoint.String(), HTTPClient: client}, nil
}

// PageURL returns the agents' page of the server that has that address, MCP endpoint or page. It refuses what Transport does.
func PageURL(address, secret, session string) (string, error) {
	page, err := endpointOf(address, secret, session, nil)
	if err != nil {
		return "", err
	}
	root := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(page.Path, "/"), "/mcp"), "/page")
	page.Path, page.Fragment = root+"/page/", ""
	return page.String(), nil
}

func endpointOf(address, secret, session string, toolsets []string) (*url.URL, error) {
	if err := origin.CheckPort(address, "--url"); err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(address)
	switch {
	case err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https":
		return nil, problem.New(errors.New("--url is not a URL"), "write it like https://box.example.com/mcp")
	case endpoint.Scheme == "http" && !origin.IsLoopback(endpoint.Hostname()):
		return nil, problem.New(errors.New("the credential would cross the network in the clear"),
			"use https, or an SSH tunnel to loopback")
	case strings.TrimSpace(secret) == "":
		return nil, problem.New(errors.New("there is no credential"),
			"ask an operator for one, and put it in CROSSCHECK_TOKEN")
	}
	query := endpoint.Query()
	for key, text := range map[string]string{"session": session, "tools": strings.Join(toolsets, ",")} {
		if text != "" {
			query.Set(key, text)
		}
	}
	endpoint.RawQuery = query.Encode()
	return endpoint, nil
}

type bearer string

// RoundTrip turns the server's refusal of a credential into an error that keeps its reason.
func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+string(b))
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, MaxBodyBytes)) // the status says enough
	why := value.ParseOrText(string(body))
	return nil, problem.New(engine.Refuse(witness.CodeUnauthorized, "the box answered %d: %s",
		response.StatusCode, why.Get("error").Str()),
		why.Get("hint").Str())
}
