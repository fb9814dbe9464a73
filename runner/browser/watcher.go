package browser

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/runtime"
)

// This file calls the methods of inpage/watch.js.

var evaluateInPage = returning[evaluation](runtime.Evaluate)

// watcherCall calls a method of the watcher in a world of f's, where it is installed on first use. The lock is held.
func watcherCall(f *frame, in world, method string) runtime.EvaluateParams {
	watcher := `document[Symbol.for('watcher')]`
	if !in.doc.watched {
		watcher = fmt.Sprintf("(%s ??= %s)", watcher, watcherSource(f.id))
	}
	return runtime.EvaluateParams{Expression: watcher + "." + method, UniqueContextID: in.unique,
		ReturnByValue: new(true), AwaitPromise: new(true)}
}

// watcherAnswer decodes what a method has returned. That is JSON in a string, which the browser passes on quickest.
func watcherAnswer[T any](result evaluation) (answer T, err error) {
	switch {
	case result.Exception != nil:
		return answer, result.Exception
	case len(result.Result.Value) == 0:
		return answer, nil
	}
	text, err := decode[string](result.Result.Value)
	if err != nil {
		return answer, err
	}
	return decode[T]([]byte(text))
}

// askWatcher calls a method in f's document, and waits for its answer.
func askWatcher[T any](ctx context.Context, c *Context, f *frame, method string) (answer T, err error) {
	in, err := c.worldOf(ctx, f)
	if err != nil {
		return answer, err
	}
	var call runtime.EvaluateParams
	c.update(func() { call = watcherCall(f, in, method) })
	result, err := command(ctx, in.session, evaluateInPage, call)
	if err != nil {
		return answer, err
	}
	return watcherAnswer[T](result)
}

// tellWatchers calls a method in each document that has a watcher, and reports whether any answered true.
func (c *Context) tellWatchers(ctx context.Context, method string) bool {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	var told sync.WaitGroup
	var agreed atomic.Bool
	c.update(func() {
		for _, f := range c.frames {
			if f.doc.watched && f.steady() {
				told.Go(func() {
					// A document that has gone meanwhile has nothing left to do.
					if yes, _ := askWatcher[bool](ctx, c, f, method); yes {
						agreed.Store(true)
					}
				})
			}
		}
	})
	told.Wait()
	return agreed.Load()
}
