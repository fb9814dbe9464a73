package browser_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/browser/browsertest"
)

func TestOnlyAPageThatCanDoNothingIsIdle(t *testing.T) {
	const wait = time.Hour
	rest := http.NewServeMux()
	rest.Handle("/socket", browsertest.Sockets(func(string) {}))
	rest.HandleFunc("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
	})
	rest.HandleFunc("/open", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	site := browsertest.Serve(t, pages{"/": `<body>`}, rest)
	for script, idle := range map[string]bool{
		`setTimeout(() => {}, 2 * 3600e3)`:                                           true,
		`clearTimeout(setTimeout(() => {}, 9e4)); setTimeout(() => {}, 100)`:         true,
		`fetch('/worker.js')`:                                                        true,
		`document.body.animate({opacity: [0, 1]}, {duration: 9e4, iterations: 1/0})`: true,
		`setTimeout(() => {}, 9e4)`:                                                  false,
		`setTimeout('0', 9e4)`:                                                       false,
		`setInterval(() => {}, 9e4)`:                                                 false,
		`(function draw() { requestAnimationFrame(draw) })()`:                        false,
		`onmessage = () => postMessage(0); postMessage(0)`:                           false,
		`scheduler.postTask(() => {}, {delay: 9e4})`:                                 false,
		`AbortSignal.timeout(9e4)`:                                                   false,
		`new XMLHttpRequest().timeout = 9e4`:                                         false,
		`document.body.animate({opacity: [0, 1]}, 9e4)`:                              false,
		`fetch('/open')`:                                                             false,
		`kept = new WebSocket('ws://' + location.host + '/socket')`:                  false,
		`kept = new Worker('/worker.js')`:                                            false,
		`document.body.appendChild(document.createElement('iframe')).contentWindow.setTimeout(() => {}, 9e4)`: false,
	} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			p := blank(t, browsertest.Shared(t), nil, browser.ContextOptions{})
			p.ok(p.Navigate(p.ctx, site))
			p.eval(script + "; 0")
			ctx, cancel := context.WithCancel(p.ctx)
			defer cancel()
			if !idle {
				defer time.AfterFunc(500*time.Millisecond, cancel).Stop()
			}
			if p.SleepUnlessIdle(ctx, wait); (ctx.Err() == nil) != idle {
				t.Errorf("idle is %t", !idle)
			}
		})
	}
}
