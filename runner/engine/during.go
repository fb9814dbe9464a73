package engine

import (
	"context"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
)

// A tool may reply first and show its dialog just after, so acts go on for this long after the reply.
const actsAfterReply = 3 * time.Second

// actAndAwaitAnswer makes the acts of the step's `during`, and waits for the tool.
// If an act fails, the tool never had its answer, so nothing is held against it but a failure of its own.
func (s *Session) actAndAwaitAnswer(c *Call) browser.Answer {
	if len(c.intent.Step.During) == 0 || c.lost != nil {
		return s.awaitAnswer(c)
	}
	acting, stop := context.WithCancel(c.ctx)
	early := make(chan browser.Answer, 1)
	go func() {
		defer close(early)
		// A form says that it waits only once, and awaitAnswer must hear that.
		if c.tool.Form {
			return
		}
		if answer, err := c.invocation.Wait(acting); err == nil {
			early <- answer
			wake.Sleep(acting, actsAfterReply)
			stop()
		}
	}()
	err := s.actEach(acting, c)
	stop()
	answer, answered := <-early
	switch {
	case err == nil || c.ctx.Err() != nil:
		return s.awaitAnswer(c)
	case answered && s.interpret(c.tool.Tool, answer).Status == witness.StatusError:
		return answer
	}
	c.failedAct = err
	s.cancelInPage(c)
	return browser.Answer{Ending: browser.NoAnswer, Reply: answer.Reply, Message: "an act during the call failed"}
}

func (s *Session) actEach(ctx context.Context, c *Call) error {
	for _, act := range c.intent.Step.During {
		if err := s.act(ctx, act); err != nil {
			return err
		}
	}
	return nil
}
