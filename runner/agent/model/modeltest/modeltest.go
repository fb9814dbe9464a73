// Package modeltest is a scripted model on a loopback port. It speaks OpenAI's Responses API, chat completions and
// Anthropic's messages, and refuses what those are documented or reported to refuse. It shares no code with the clients.
package modeltest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

// Turn is a valid request for the model's next reply.
type Turn struct {
	// Task is the first user message.
	Model, System, Task string
	// Number counts the model's earlier replies, so it is 0 for a conversation's first.
	Number int
	Tools  []string
	// Results are all tool results so far.
	Results   []string
	MaxTokens int
	// Body is the whole request.
	Body string
	// Gone is closed when the client hangs up.
	Gone <-chan struct{}

	signature  string
	namespaces map[string]string
}

// Call is a tool call. Its arguments need not be JSON, and are {} when empty.
type Call struct{ Name, Arguments string }

// Answer is the model's reply.
type Answer struct {
	Text            string
	Calls           []Call
	CutOff, Refused bool
	// Thinks starts the reply with signed reasoning, which chat completions lack.
	Thinks bool
	// A count of zero stands for DefaultInputTokens or DefaultOutputTokens.
	InputTokens, OutputTokens int
	// Status makes the answer an HTTP failure with Text as its message. The client retries a 429 or a 5xx;
	// when Header is nil, it is told to do so at once.
	Status int
	Header http.Header
	// Body, if set, is sent as it is, in place of the protocol's.
	Body string
}

// The usage that a reply reports unless its Answer says otherwise.
const (
	DefaultInputTokens  = 100
	DefaultOutputTokens = 10
)

// Server keeps nothing of a conversation, so parallel ones can share it.
type Server struct {
	// URL is the base URL for openai:NAME@URL and anthropic:NAME@URL.
	URL string
	key atomic.Pointer[string]
}

// protocol is one API's wire format.
type protocol interface {
	key(http.Header) string
	read(header http.Header, body []byte) (Turn, error)
	reply(Turn, Answer) object
	// events is a reply as a stream, which command-line agents ask for.
	events(Turn, Answer) string
	failure(status int, message string) object
}

type object = map[string]any

// New starts a server that ends with the test. answer may be called concurrently. An invalid request fails the test.
func New(t testing.TB, answer func(Turn) Answer) *Server {
	s, mux := &Server{}, http.NewServeMux()
	for path, p := range map[string]protocol{"/v1/chat/completions": completions{}, "/v1/responses": responses{},
		"/v1/messages": messages{}} {
		mux.HandleFunc("POST "+path, func(w http.ResponseWriter, r *http.Request) {
			if key := s.key.Load(); key != nil && p.key(r.Header) != *key {
				send(w, http.StatusUnauthorized,
					encode(p.failure(http.StatusUnauthorized, "incorrect API key: "+p.key(r.Header))))
				return
			}
			body, err := io.ReadAll(r.Body)
			if err != nil {
				return // the client has gone
			}
			turn, err := p.read(r.Header, body)
			if err = cmp.Or(err, checkCommon(r.Header, turn)); err != nil {
				if !errors.Is(err, errUseResponses) {
					t.Errorf("modeltest: invalid request to %s: %v", path, err)
				}
				send(w, http.StatusBadRequest, encode(p.failure(http.StatusBadRequest, err.Error())))
				return
			}
			turn.Body, turn.Gone = string(body), r.Context().Done()
			respond(w, p, turn, answer(turn))
		})
	}
	server := httptest.NewServer(mux)
	context.AfterFunc(t.Context(), server.CloseClientConnections)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// RequireKey has the server answer 401 without that key. Until then it wants none, as a local server does.
func (s *Server) RequireKey(key string) { s.key.Store(&key) }

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

func checkCommon(header http.Header, turn Turn) error {
	if !strings.HasPrefix(header.Get("Content-Type"), "application/json") {
		return errors.New("the content type is not application/json")
	}
	if turn.Model == "" {
		return errors.New("model is required")
	}
	for i, name := range turn.Tools {
		if !toolName.MatchString(name) || slices.Index(turn.Tools, name) != i {
			return fmt.Errorf("tool name %q is invalid or repeated", name)
		}
	}
	return nil
}

func respond(w http.ResponseWriter, p protocol, turn Turn, a Answer) {
	a.InputTokens, a.OutputTokens = cmp.Or(a.InputTokens, DefaultInputTokens), cmp.Or(a.OutputTokens, DefaultOutputTokens)
	if a.Status != 0 && a.Header == nil {
		a.Header = http.Header{"Retry-After": {"0"}}
	}
	maps.Copy(w.Header(), a.Header)
	var wants struct{ Stream bool }
	switch {
	case a.Body != "":
		send(w, cmp.Or(a.Status, http.StatusOK), a.Body)
	case a.Status != 0:
		send(w, a.Status, encode(p.failure(a.Status, cmp.Or(a.Text, http.StatusText(a.Status), "Overloaded"))))
	case json.Unmarshal([]byte(turn.Body), &wants) == nil && wants.Stream:
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, p.events(turn, a))
	default:
		send(w, http.StatusOK, encode(p.reply(turn, a)))
	}
}

func send(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

func encode(o object) string {
	data, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return string(data)
}

func event(kind string, data object) string {
	data["type"] = kind
	return fmt.Sprintf("event: %s\ndata: %s\n\n", kind, encode(data))
}

// callID says where a call was made, so that an id can be checked with no memory of it.
func callID(prefix string, turn, place int) string {
	return fmt.Sprintf("%s_t%dn%d", prefix, turn, place)
}

// unanswered holds the ids of the calls that still need a result.
type unanswered []string

func (u *unanswered) answer(id string) error {
	at := slices.Index(*u, id)
	if at < 0 {
		return fmt.Errorf("the result for %q answers no call of the message before", id)
	}
	*u = slices.Delete(*u, at, at+1)
	return nil
}

func (u *unanswered) check() error {
	if len(*u) > 0 {
		return fmt.Errorf("the calls %v are not followed at once by their results", *u)
	}
	return nil
}
