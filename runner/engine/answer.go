package engine

import (
	"context"
	"fmt"
	"time"

	"crosscheck/runner/browser"
	"crosscheck/runner/engine/wake"
	"crosscheck/witness"
)

// invocation is a call in flight: in the page, or a command.
type invocation interface {
	Wait(context.Context) (browser.Answer, error)
	Cancel(context.Context) error
	Settle(context.Context)
	Effects() witness.Effects
	Answered()
	Busy() bool
	Release()
}

const cancelTimeout = time.Second

// awaitAnswer waits for the tool. A call that gets no answer is cancelled in the page, and never sent again.
func (c *Call) awaitAnswer() browser.Answer {
	s := c.session
	if c.lost != nil {
		return browser.Answer{Ending: browser.NoAnswer, Message: c.lost.Error()}
	}
	for patience := timeoutOf(s.Scenario); patience > 0 &&
		c.ctx.Err() == nil; patience = c.timeLeftAfterDialog(timeoutOf(s.Scenario)) {
		waiting, cancel := context.WithTimeout(c.ctx, patience)
		answer, err := c.invocation.Wait(waiting)
		cancel()
		if err == nil {
			return answer
		}
	}
	why := fmt.Sprintf("none came within %s", timeoutOf(s.Scenario))
	if c.ctx.Err() != nil {
		why = "it was cancelled"
	}
	c.cancelInPage()
	return browser.Answer{Ending: browser.NoAnswer, Message: why}
}

func (c *Call) cancelInPage() {
	cancelling, cancel := context.WithTimeout(context.Background(), cancelTimeout)
	defer cancel()
	_ = c.invocation.Cancel(cancelling) // the outcome is unknown either way
}

// A tool may reply first and show its dialog just after, so acts go on for this long after the reply.
const actsAfterReply = 3 * time.Second

// actAndAwaitAnswer makes the acts of the step's `during`, and waits for the tool.
// If an act fails, the tool never had its answer, so nothing is held against it but a failure of its own.
func (c *Call) actAndAwaitAnswer() browser.Answer {
	if len(c.intent.Step.During) == 0 || c.lost != nil {
		return c.awaitAnswer()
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
	err := c.actEach(acting)
	stop()
	answer, answered := <-early
	switch {
	case err == nil || c.ctx.Err() != nil:
		return c.awaitAnswer()
	case answered && c.session.replies.interpret(c.tool.Tool, answer).Status == witness.StatusError:
		return answer
	}
	c.failedAct = err
	c.cancelInPage()
	return browser.Answer{Ending: browser.NoAnswer, Reply: answer.Reply, Message: "an act during the call failed"}
}

func (c *Call) actEach(ctx context.Context) error {
	for _, act := range c.intent.Step.During {
		if err := c.session.acts.makeOne(ctx, act); err != nil {
			return err
		}
	}
	return nil
}
