package engine

import (
	"fmt"
	"sync"

	"crosscheck/runner/browser"
	"crosscheck/runner/gate"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/mask"
	"crosscheck/witness/preflight"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// access applies the policy on who may call what, and records each change to it.
type access struct {
	scenario *scenarios.Scenario
	mode     mode
	masker   *mask.Masker
	policy   *gate.Policy
	log      *runLog
	writes   *writes
	tools    *Tools

	sites   distrustedTools
	schemas schemas
}

// admit is the preflight and the gate's rule for a call of a registered tool.
func (a *access) admit(call Intent, tool browser.Tool) (gate.Rule, *Refusal) {
	rule := a.policy.For(call.Actor, tool.Tool)
	if rule.Access == witness.AccessDeny {
		return rule, Refuse(witness.CodeForbidden, "%s is forbidden: %s", call.Tool, rule.Reason)
	}
	if call.Step.SkipPreflight || call.checkedFor != 0 && call.checkedFor == tool.Registration {
		return rule, nil
	}
	if err := a.schemas.of(tool).Check(call.Arguments); err != nil {
		return rule, Refuse(witness.CodeInvalidArguments, "%s: %v", call.Tool, err)
	}
	return rule, nil
}

// onTrust reports whether nothing but the tool's read-only hint lets the call through. It fails closed for a tool that
// has lost its access since the gate was passed.
func (a *access) onTrust(actor witness.Actor, tool witness.Tool) bool {
	rule := a.policy.For(actor, tool)
	return rule.OnTrust || rule.Access != witness.AccessAllow
}

// allow lets agents call a tool unasked, once that is in the ledger.
func (a *access) allow(by witness.Actor, tool witness.Tool) {
	if _, err := a.log.Record(by, record.ToolAllowed{Tool: tool.Name, Allowed: true}); err == nil {
		a.policy.Allow(tool)
		a.tools.recordList()
	}
}

func (a *access) disallow(by witness.Actor, name string) error {
	if !a.policy.Disallow(name) {
		return problem.New(fmt.Errorf("%s was not allowed for this session", name),
			"its access comes from the scenario or the page's hints")
	}
	_, err := a.log.Record(by, record.ToolAllowed{Tool: name})
	a.tools.recordList()
	return err
}

// schemas has the compiled schema of each tool's latest registration.
type schemas struct {
	mu       sync.Mutex
	compiled map[string]compiledSchema
}

type compiledSchema struct {
	registration uint64
	schema       preflight.Schema
}

func (s *schemas) of(tool browser.Tool) preflight.Schema {
	const keptSchemas = 512
	s.mu.Lock()
	defer s.mu.Unlock()
	if known, ok := s.compiled[tool.Name]; ok && known.registration == tool.Registration {
		return known.schema
	}
	if s.compiled == nil || len(s.compiled) >= keptSchemas {
		s.compiled = map[string]compiledSchema{}
	}
	schema, _ := preflight.Compile(tool.Schema) // a broken schema is no reason to refuse a call
	s.compiled[tool.Name] = compiledSchema{tool.Registration, schema}
	return schema
}
