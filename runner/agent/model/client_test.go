package model

import (
	"strings"
	"testing"

	"crosscheck/runner/agent/model/modeltest"
	"crosscheck/witness/problem"
)

const testKey = "hush-model-key-7391"

func environment(pairs ...string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		for _, pair := range pairs {
			if text, found := strings.CutPrefix(pair, name+"="); found {
				return text, true
			}
		}
		return "", false
	}
}

var withKeys = environment("OPENAI_API_KEY="+testKey, "ANTHROPIC_API_KEY="+testKey, "GEMINI_API_KEY="+testKey)

// openAIResponses stands for OpenAI itself.
const openAIResponses = openAI + "-responses"

func clientAt(t *testing.T, provider, url string) *Client {
	t.Helper()
	c, err := Parse(strings.TrimSuffix(provider, "-responses")+":m@"+url, withKeys)
	if err != nil {
		t.Fatal(err)
	}
	c.responses.Store(provider == openAIResponses)
	return c
}

func scripted(t *testing.T, provider string, answer func(modeltest.Turn) modeltest.Answer) *Client {
	server := modeltest.New(t, answer)
	server.RequireKey(testKey)
	return clientAt(t, provider, server.URL)
}

func always(a modeltest.Answer) func(modeltest.Turn) modeltest.Answer {
	return func(modeltest.Turn) modeltest.Answer { return a }
}

func inEveryProtocol(t *testing.T, test func(t *testing.T, provider string)) {
	t.Parallel()
	for _, provider := range []string{openAI, openAIResponses, anthropic} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			test(t, provider)
		})
	}
}

// These addresses are compared as text. Nothing is sent to them.
func TestSpecs(t *testing.T) {
	for _, c := range []struct{ spec, variable, model, base, key string }{
		{"openai:gpt", "OPENAI_API_KEY= k\n", "gpt", "https://api.openai.com/v1", "k"},
		{"anthropic:claude", "ANTHROPIC_API_KEY=k", "claude", "https://api.anthropic.com", "k"},
		{"gemini:flash", "GEMINI_API_KEY=k", "flash", "https://generativelanguage.googleapis.com/v1beta/openai", "k"},
		{"ollama:qwen3:8b", "OPENAI_API_KEY=k", "qwen3:8b", "http://127.0.0.1:11434/v1", ""},
		{"ollama:q", "OLLAMA_HOST=0.0.0.0", "q", "http://127.0.0.1:11434/v1", ""},
		{"ollama:q", "OLLAMA_HOST=gpu.test:99", "q", "http://gpu.test:99/v1", ""},
		{"llamacpp:q", "OPENAI_API_KEY=k", "q", "http://127.0.0.1:8080/v1", ""},
		{"openai:m", "OPENAI_BASE_URL=http://a.test/api/v1/", "m", "http://a.test/api/v1", ""},
		{"openai:org/m@2@http://b.test", "OPENAI_BASE_URL=http://a.test", "org/m@2", "http://b.test/v1", ""},
		{"anthropic:m@http://b.test/v1/", "OPENAI_API_KEY=k", "m", "http://b.test", ""},
	} {
		got, err := Parse(c.spec, environment(c.variable))
		if err != nil || got.model != c.model || got.base != c.base || got.Secret() != c.key {
			t.Errorf("%s with %s: %+v, %v", c.spec, c.variable, got, err)
		}
	}
}

func TestBadSpecs(t *testing.T) {
	for spec, want := range map[string]string{
		"gpt":                             "no model provider",
		"openai:":                         "no model is named",
		"openai:gpt":                      "OPENAI_API_KEY is not set",
		"anthropic:claude":                "a character that no key has",
		"openai:m@a.test":                 "not an http or https URL",
		"openai:m@http://":                "not an http or https URL",
		"openai:m@http://u:hush@a.test":   "has a login",
		"openai:m@http://a.test?key=hush": "a query",
	} {
		_, err := Parse(spec, environment("ANTHROPIC_API_KEY=hush\nhush"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(problem.Sentence(err), "hush") {
			t.Errorf("%s: %v, want %q and no secret", spec, err, want)
		}
	}
}

func TestAskGivesOnlyAWholeAnswer(t *testing.T) {
	inEveryProtocol(t, func(t *testing.T, provider string) {
		c := scripted(t, provider, func(turn modeltest.Turn) modeltest.Answer {
			return modeltest.Answer{Text: turn.System + " " + turn.Task, InputTokens: 7, OutputTokens: 3}
		})
		if text, usage, err := c.Ask(t.Context(), "rules", "question"); text != "rules question" ||
			usage != (Usage{7, 3}) || err != nil {
			t.Errorf("got %q, %v, %v", text, usage, err)
		}
		for want, answer := range map[string]modeltest.Answer{"cut off": {Text: "ha", CutOff: true},
			"refused": {Refused: true}, "empty": {}} {
			if text, _, err := scripted(t, provider, always(answer)).Ask(t.Context(), "", "q"); text != "" ||
				err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %q, %v, want %q", text, err, want)
			}
		}
	})
}

func TestAnEmptyPortIsRefused(t *testing.T) {
	for spec, variable := range map[string]string{
		"llamacpp:m@http://127.0.0.1:": "A=b", "llamacpp:m@http://[::1]:/v1": "A=b",
		"openai:m": "OPENAI_BASE_URL=http://localhost:/v1", "ollama:m": "OLLAMA_HOST=127.0.0.1:",
	} {
		if _, err := Parse(spec, environment(variable)); err == nil || !strings.Contains(err.Error(), "empty port") {
			t.Errorf("%s with %s: %v", spec, variable, err)
		}
	}
}

func TestAKeyIsNotSentInTheClearToAnotherMachine(t *testing.T) {
	for spec, refused := range map[string]bool{"openai:m@http://a.test": true, "openai:m@https://a.test": false,
		"openai:m@http://localhost:1": false} {
		if _, err := Parse(spec, environment("OPENAI_API_KEY=k")); (err != nil) != refused {
			t.Errorf("%s gives %v", spec, err)
		}
	}
}
