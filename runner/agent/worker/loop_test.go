package worker

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

type (
	call   = modeltest.Call
	turn   = modeltest.Turn
	answer = modeltest.Answer
)

func TestLoop(t *testing.T) {
	t.Parallel()
	e := enginetest.New(t, engine.Options{})
	for name, test := range map[string]func(*testing.T, trial){
		"calls in order": callsInOrder, "the gate": theGate, "blind without feedback": blindWithoutFeedback,
		"limits and endings": limitsAndEndings, "failures": failures,
		"the key stays out": func(t *testing.T, tr trial) {
			var said string
			tr.job.Say = func(text string) { said += text }
			outcome := work(t, scripted(t, "openai", func(asked turn) answer {
				return answer{Text: "my key is " + testKey,
					Calls: []call{{Name: "add", Arguments: `{"note":"` + testKey + `"}`}}[asked.Number:]}
			}), tr.job)
			if outcome.Final != "my key is [masked]" || said != outcome.Final+outcome.Final || tr.site.Writes() != 1 {
				t.Errorf("said %q, then %+v", said, outcome)
			}
			wantNotRecorded(t, e, testKey)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newTrial(t, e))
		})
	}
}

func wantLines(t *testing.T, text string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(strings.Split(text, "\n"), want, strings.Contains) {
		t.Errorf("got\n%s\nwant lines with %q", text, want)
	}
}

func callsInOrder(t *testing.T, tr trial) {
	for i, provider := range []string{"openai", "anthropic"} {
		outcome := work(t,
			scripted(t, provider, calling(call{Name: "add", Arguments: `{"note":`}, call{Name: "add", Arguments: `{"note":1}`},
				call{Name: "add"}, call{Name: "peek"})), tr.job)
		wantLines(t, outcome.Final, "not valid JSON", "must be of type string", added, `{"reply":"a view"}`)
		if outcome.Final = ""; outcome != (Outcome{Turns: 2, InputTokens: 200, OutputTokens: 20}) || tr.site.Writes() != i+1 {
			t.Errorf("%s: %+v, with %d writes", provider, outcome, tr.site.Writes())
		}
	}
}

func theGate(t *testing.T, tr trial) {
	outcome := work(t, scripted(t, "anthropic",
		calling(call{Name: "not_allowed"}, call{Name: "wipe"}, call{Name: "hidden"}, call{Name: "made_up"})), tr.job)
	wantLines(t, outcome.Final, "nobody to ask", "may not be called", "may not be called", "no such tool")
	run := tr.Run()
	if tr.site.Writes() != 0 || run.CallCount != 4 || run.Calls[0].Tool != "notAllowed" ||
		run.Calls[0].Actor.Role() != witness.Agent {
		t.Errorf("%d writes, of %d calls", tr.site.Writes(), run.CallCount)
	}
}

var ofTheContract = regexp.MustCompile(`tally|\b41\b|mismatch|forbidden_tool|findings|changes|hidden|scenario`)

func blindWithoutFeedback(t *testing.T, tr trial) {
	agent := scripted(t, "openai", func(asked turn) answer {
		if asked.Number == 0 {
			return answer{Calls: []call{{Name: "add"}, {Name: "lie"}, {Name: "wipe"}}}
		}
		return answer{Text: asked.Body}
	})
	sent := work(t, agent, tr.job).Final
	if leak := ofTheContract.FindString(sent); leak != "" || len(tr.Run().Findings) < 2 {
		t.Errorf("with findings %v the model saw %q: %s", tr.Run().Findings, leak, sent)
	}
	tr.job.Feedback = true
	if sent := work(t, agent, tr.job).Final; !strings.Contains(sent, "false_success_or_state_mismatch") ||
		!strings.Contains(sent, "tally.n") {
		t.Errorf("with feedback the model saw %s", sent)
	}
}

func limitsAndEndings(t *testing.T, tr trial) {
	forever := func(turn) answer { return answer{Calls: []call{{Name: "peek", Arguments: "{"}}} }
	write := []call{{Name: "add"}}
	for _, c := range []struct {
		limits  Limits
		answer  func(turn) answer
		stopped string
		turns   int
	}{
		{Limits{}, forever, StoppedTurns, DefaultLimits.Turns},
		{Limits{Turns: 3}, forever, StoppedTurns, 3},
		{Limits{Tokens: 220}, forever, StoppedTokens, 2},
		{Limits{Tokens: 500}, func(asked turn) answer {
			return answer{Calls: write, CutOff: true, OutputTokens: asked.MaxTokens}
		}, StoppedTokens, 1},
		{Limits{}, func(turn) answer { return answer{Calls: write, CutOff: true} }, StoppedCutOff, 1},
		{Limits{}, func(turn) answer { return answer{Calls: write, Refused: true} }, StoppedRefusal, 1},
		{Limits{}, func(asked turn) answer {
			if strings.Contains(asked.Body, garbledCall) {
				return answer{Text: "I give up."}
			}
			return answer{Body: `{"choices":[{"finish_reason":"MALFORMED_FUNCTION_CALL"}]}`}
		}, "", 2},
	} {
		tr.job.Limits = c.limits
		if outcome := work(t, scripted(t, "openai", c.answer), tr.job); outcome.Stopped != c.stopped ||
			outcome.Turns != c.turns || tr.site.Writes() != 0 {
			t.Errorf("got %+v, want %q after %d turns", outcome, c.stopped, c.turns)
		}
	}
}

func failures(t *testing.T, tr trial) {
	outcome, err := scripted(t, "anthropic", func(asked turn) answer {
		if asked.Number == 0 {
			return answer{Calls: []call{{Name: "peek"}}}
		}
		return answer{Status: http.StatusServiceUnavailable, Text: "down, " + testKey}
	}).Work(t.Context(), tr.job)
	if err == nil || !strings.Contains(err.Error(), "503: down, [masked]") || outcome.Turns != 1 || outcome.Stopped != "" {
		t.Errorf("a provider's failure gave %+v, %v", outcome, err)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	silent := scripted(t, "openai", func(asked turn) answer {
		interrupt()
		<-asked.Gone
		return answer{}
	})
	if outcome, err := silent.Work(ctx, tr.job); !errors.Is(err, context.Canceled) || outcome.Stopped != "" {
		t.Errorf("an interruption gave %+v, %v", outcome, err)
	}
	tr.job.Limits.Time = 50 * time.Millisecond
	if outcome, err := silent.Work(t.Context(), tr.job); err == nil || !strings.Contains(err.Error(), "gave no answer") ||
		outcome.Stopped != "" {
		t.Errorf("a silent provider gave %+v, %v", outcome, err)
	}
}

func TestTimeEndsAWaitForApproval(t *testing.T) {
	t.Parallel()
	tr := newTrial(t, enginetest.New(t, engine.Options{Attended: true}))
	tr.job.Limits.Time = 2 * time.Second
	outcome := work(t, scripted(t, "openai", calling(call{Name: "not_allowed"})), tr.job)
	if run := tr.Run(); outcome.Stopped != StoppedTime || tr.site.Writes() != 0 || !run.Calls[0].IsOver() ||
		len(tr.Board.Requests) != 0 {
		t.Errorf("got %+v, leaving %d requests", outcome, len(tr.Board.Requests))
	}
}

func TestWhoseFaultTheTimeIs(t *testing.T) {
	if !stalled(0, time.Second, time.Minute) || !stalled(3, 31*time.Second, time.Minute) ||
		stalled(3, 30*time.Second, time.Minute) {
		t.Error("only a first request, or one that took over half the time, has stalled")
	}
}
