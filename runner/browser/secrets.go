package browser

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/runtime"

	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// This file tells the masker of the secrets that a page sends, stores and holds in its fields.

const (
	// A larger stored value or message is still masked by names and shapes, but teaches nothing.
	maxLessonBytes = 64 << 10
	// A frame that is busy for longer is passed over.
	learnLimit = 3 * time.Second
)

var fieldsJS = joinScripts("tree", "fields")

// withFields returns a function that has inpage/fields.js in scope.
func withFields(function string) string {
	return fmt.Sprintf("(...given) => {\n%sreturn (%s)(...given)}", fieldsJS, function)
}

// sentEvent is any event about what a page sends.
type sentEvent struct {
	URL     string `json:"url"`
	Request struct {
		URL     string            `json:"url"`
		Headers map[string]string `json:"headers"`
		Body    string            `json:"postData"`
		// Parts has the body where that is not plain text.
		Parts []struct {
			Bytes string `json:"bytes"`
		} `json:"postDataEntries"`
	} `json:"request"`
	messageEvent
}

// learnFrom comes before an event is handled, so that no effect is read ahead of its secrets. It takes no lock.
func (c *Context) learnFrom(message *cdproto.Message) {
	switch message.Method {
	case "Network.requestWillBeSent", "Network.webSocketCreated", "Network.webSocketWillSendHandshakeRequest",
		"Network.webSocketFrameSent":
		if event, err := decode[sentEvent](message.Params); err == nil {
			c.learnSent(event)
		}
	case "DOMStorage.domStorageItemAdded", "DOMStorage.domStorageItemUpdated":
		if event, err := decode[storedLessons](message.Params); err == nil {
			c.learnStored(storageEvent{Name: event.Name, Before: event.Before.text, After: event.After.text})
		}
	}
}

// storedLessons is a storageEvent without the texts that are too long to teach, which can be megabytes.
type storedLessons struct {
	Name   string `json:"key"`
	Before lesson `json:"oldValue"`
	After  lesson `json:"newValue"`
}

type lesson struct{ text *string }

func (l *lesson) UnmarshalJSON(data []byte) (err error) {
	if len(data) <= (maxLessonBytes+1)*len(`\u0000`) {
		l.text, err = decode[*string](data)
	}
	return err
}

func (c *Context) learnSent(event sentEvent) {
	sent := mask.Sent{URL: event.URL + event.Request.URL, Headers: event.Request.Headers, Body: event.Request.Body}
	if sent.Body == "" {
		for _, part := range event.Request.Parts {
			bytes, _ := base64.StdEncoding.DecodeString(part.Bytes) // a file's part has none
			sent.Body += string(bytes)
		}
	}
	if event.Frame.Opcode == textFrame && len(event.Frame.Data) <= maxLessonBytes {
		sent.Body = event.Frame.Data
	}
	if !strings.HasPrefix(sent.URL, "data:") {
		c.opts.Masker.LearnSent(sent)
	}
}

func (c *Context) learnStored(event storageEvent) {
	for _, text := range []*string{event.Before, event.After} {
		if text != nil && len(*text) <= maxLessonBytes && !hasHugeNumber(*text) {
			c.opts.Masker.LearnStored(event.Name, *text)
		}
	}
}

// field is what inpage/fields.js says of one.
type field struct {
	Password bool     `json:"password"`
	Names    []string `json:"names"`
	Texts    []string `json:"texts"`
}

func (f field) isSecret(text string) bool {
	return f.Password || slices.ContainsFunc(f.Names, func(name string) bool { return mask.Hides(name, text) })
}

func (c *Context) learnFields(fields []field) {
	for _, f := range fields {
		for _, text := range f.Texts {
			if f.Password {
				c.opts.Masker.AddPassword(text)
			}
			for _, name := range f.Names {
				c.opts.Masker.LearnField(name, text)
			}
		}
	}
}

// LearnSecrets reads the cookies, and the fields and storage of every frame. Its cost follows the page's size, so a
// call does without it: events and each look at the page teach what the call changes.
func (c *Context) LearnSecrets(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, learnLimit)
	defer cancel()
	var readers sync.WaitGroup
	defer readers.Wait()
	c.update(func() {
		for _, f := range c.frames {
			if !f.steady() && f != c.top() {
				continue
			}
			readers.Go(func() {
				held, _ := askFields[struct { // a frame that cannot be read shows nothing either
					Stored []storageEvent `json:"stored"`
					Fields []field        `json:"fields"`
				}](ctx, c, f, fmt.Sprintf("() => holdings(%d)", maxLessonBytes))
				c.learnFields(held.Fields)
				for _, item := range held.Stored {
					c.learnStored(item)
				}
			})
		}
	})
	cookies, _ := c.Cookies(ctx, "") // a browser that is gone has none to give
	for _, cookie := range cookies {
		c.opts.Masker.AddCookie(cookie.Value)
	}
}

// LearnArguments takes as passwords the arguments that a form's tool will put in password fields.
func (c *Context) LearnArguments(ctx context.Context, tool Tool, arguments value.Value) {
	if !tool.Form || tool.at == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, learnLimit)
	defer cancel()
	names, _ := askFields[[]string](ctx, c, tool.at.frame, "passwordNames") // their own names may still give them away
	for _, name := range names {
		if given := arguments.Get(name); given.Kind() == value.String || given.Kind() == value.Number {
			c.opts.Masker.AddPassword(given.Plain())
		}
	}
}

func askFields[T any](ctx context.Context, c *Context, f *frame, function string) (answer T, err error) {
	in, err := c.worldOf(ctx, f)
	if err != nil {
		return answer, err
	}
	result, err := evaluate(ctx, in.session, runtime.EvaluateParams{
		Expression: "(" + withFields(function) + ")()", UniqueContextID: in.unique, Silent: new(true),
	})
	if err != nil {
		return answer, err
	}
	return decode[T]([]byte(result.String()))
}

var aboutFieldScript = withFields(`(selector) => {` + pickScript + `return aboutField(element)}`)

// learnFilled waits for the field that text is about to go in, and takes the text as a secret if the field is for one.
func (c *Context) learnFilled(ctx context.Context, selector, text string) error {
	about, _, err := c.onElement(ctx, "fill", aboutFieldScript, selector)
	if err != nil {
		return err
	}
	f, err := decode[field]([]byte(about.String()))
	if f.isSecret(text) {
		c.opts.Masker.AddSecret(text)
	}
	return err
}

// IsOrdinaryField reports whether the page now has a field at selector in which text would be no secret.
func (c *Context) IsOrdinaryField(ctx context.Context, selector, text string) bool {
	ctx, cancel := context.WithTimeout(ctx, learnLimit)
	defer cancel()
	about, err := c.readSite(ctx, aboutFieldScript, value.Text(selector))
	if err != nil || about.Get("password").IsZero() {
		return false
	}
	f, err := decode[field]([]byte(about.String()))
	return err == nil && !f.isSecret(text)
}
