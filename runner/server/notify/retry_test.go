package notify_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"crosscheck/runner/browser/browsertest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/server/notify"
)

func TestANoticeThatFailedIsSentAgain(t *testing.T) {
	var tries atomic.Int64
	taken := make(chan string, 1)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if tries.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		taken <- string(body)
	}))
	defer hook.Close()
	site := enginetest.NewSite(t, enginetest.Pages{"/": browsertest.Tool("add", enginetest.Add)}, nil)
	e := enginetest.New(t, engine.Options{Attended: true})
	live, ctx := e.Open(t, site.Scenario(t, "")), enginetest.Context(t)
	go notify.Run(ctx, e.Engine, hook.URL, "ssh box")
	live.Start("add", `{}`)
	select {
	case body := <-taken:
		if !strings.Contains(body, `"request":"`+string(live.Request().ID)+`"`) {
			t.Errorf("the webhook got %s", body)
		}
	case <-ctx.Done():
		t.Fatal("the notice was lost")
	}
}
