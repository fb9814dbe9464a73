// Package model speaks to language models, over OpenAI's Responses API, chat completions or Anthropic's messages.
// Start with Parse, which turns PROVIDER:MODEL into a Client. Then call Client.Ask for one answer, or Client.Chat for a
// conversation with tools.
package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"crosscheck/witness/escape"
	"crosscheck/witness/origin"
	"crosscheck/witness/problem"
)

// provider is where a spec's prefix leads by default.
type provider struct{ base, baseVariable, keyVariable string }

const (
	openAI    = "openai"
	anthropic = "anthropic"
	gemini    = "gemini"
	ollama    = "ollama"
)

var providers = map[string]provider{
	openAI:     {"https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY"},
	anthropic:  {"https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"},
	gemini:     {"https://generativelanguage.googleapis.com/v1beta/openai", "", "GEMINI_API_KEY"},
	ollama:     {"http://127.0.0.1:11434/v1", "OLLAMA_HOST", ""},
	"llamacpp": {"http://127.0.0.1:8080/v1", "", ""},
}

// Client is one model at one endpoint. It is safe for concurrent use.
type Client struct {
	name, provider, model string
	base, key             string
	// newTokenField says that the endpoint takes max_completion_tokens. Local servers ignore that field.
	newTokenField atomic.Bool
	// responses says that the endpoint has asked for the Responses API, and noReasoning that the model has none to return.
	responses, noReasoning atomic.Bool
}

var baseURLMark = regexp.MustCompile(`@https?://`)

// Parse reads PROVIDER:MODEL or PROVIDER:MODEL@BASE_URL. A nil env is the process's environment.
func Parse(spec string, env func(string) (string, bool)) (*Client, error) {
	if env == nil {
		env = os.LookupEnv
	}
	variable := func(name string) string {
		text, _ := env(name)
		return strings.TrimSpace(text)
	}
	c := &Client{name: spec}
	c.provider, c.model, _ = strings.Cut(spec, ":")
	p, known := providers[c.provider]
	if !known {
		return nil, problem.New(fmt.Errorf("there is no model provider %q", escape.Clip(c.provider, 20)),
			"write PROVIDER:MODEL, with one of "+strings.Join(slices.Sorted(maps.Keys(providers)), ", "))
	}
	base := variable(p.baseVariable)
	if at := baseURLMark.FindStringIndex(c.model); at != nil {
		c.model, base = c.model[:at[0]], c.model[at[0]+1:]
	} else if strings.Contains(c.model, "@") {
		return nil, problem.New(errors.New("what follows the @ is not an http or https URL"),
			"write MODEL@http://HOST:PORT/v1")
	} else if c.provider == ollama && base != "" {
		base = ollamaURL(base)
	}
	if strings.TrimSpace(c.model) == "" {
		return nil, problem.New(errors.New("no model is named"), "write "+c.provider+":MODEL")
	}
	var err error
	if c.base, err = c.baseOf(cmp.Or(base, p.base)); err != nil {
		return nil, err
	}
	if p.keyVariable != "" {
		c.key = variable(p.keyVariable)
		if c.key == "" && c.base == p.base {
			return nil, problem.New(fmt.Errorf("%s is not set", p.keyVariable),
				"export it, or name another server with @BASE_URL")
		}
		if strings.ContainsFunc(c.key, func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil, problem.New(fmt.Errorf("%s holds a character that no key has", p.keyVariable),
				"copy the key again")
		}
		if c.key != "" && strings.HasPrefix(c.base, "http:") && !origin.OnLoopback(c.base) {
			return nil, problem.New(fmt.Errorf("%s would go to another machine in the clear", p.keyVariable),
				"use https or a tunnel to localhost, or unset the key if the server needs none")
		}
	}
	return c, nil
}

// atOpenAI reports whether the endpoint is OpenAI's own, in any region.
func (c *Client) atOpenAI() bool {
	u, err := url.Parse(c.base)
	return err == nil && strings.HasSuffix("."+strings.ToLower(u.Hostname()), ".api.openai.com")
}

// baseOf checks a base URL. Its errors leave the URL out, since it may hold a password.
func (c *Client) baseOf(text string) (string, error) {
	if err := origin.CheckPort(text, "the base URL for "+c.provider); err != nil {
		return "", err
	}
	u, err := url.Parse(strings.TrimRight(text, "/"))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return "", problem.New(fmt.Errorf("the base URL for %s is not an http or https URL", c.provider),
			"write it as http://HOST:PORT/v1")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return "", problem.New(fmt.Errorf("the base URL for %s has a login, a query or a fragment", c.provider),
			"keys belong in the environment")
	case c.provider == anthropic:
		return strings.TrimSuffix(u.String(), "/v1"), nil
	case u.Path == "":
		u.Path = "/v1"
	}
	return u.String(), nil
}

// ollamaURL reads OLLAMA_HOST, which may lack a scheme, a host or a port, or be the address that Ollama listens on.
func ollamaURL(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	address = strings.TrimRight(address, "/")
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = strings.Trim(address, "[]"), "11434"
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// Compatible returns a client for the model of that name at an OpenAI-compatible endpoint. The key may be empty.
func Compatible(baseURL, name, key string) *Client {
	return &Client{name: name, provider: openAI, model: name, base: strings.TrimRight(baseURL, "/"), key: key}
}

// Name is the model as the operator named it.
func (c *Client) Name() string { return c.name }

// Secret is the key, for the masker. It is empty when none is sent.
func (c *Client) Secret() string { return c.key }

// Ask gets one whole answer, with no tools.
func (c *Client) Ask(ctx context.Context, system, prompt string) (string, Usage, error) {
	reply, err := c.Chat(system, prompt).Next(ctx, nil, MaxReplyTokens)
	switch {
	case err != nil:
	case reply.Ending == CutOff:
		err = c.failure("ask for less", errors.New("its answer was cut off"))
	case reply.Ending == Refused:
		err = c.failure("try another model", errors.New("it refused to answer"))
	case reply.Text == "":
		err = c.failure("try again, or try another model", errors.New("its answer is empty"))
	default:
		return reply.Text, reply.Usage, nil
	}
	return "", reply.Usage, err
}
