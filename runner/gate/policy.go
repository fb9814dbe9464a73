package gate

import (
	"maps"
	"slices"
	"sync"

	"crosscheck/witness"
)

// Policy is one session's rules for who may call what. It is safe for concurrent use.
type Policy struct {
	declared   map[string]witness.Access
	rehearsing bool

	mu      sync.Mutex
	allowed map[string]string // tool name to the origin it is allowed on, or "" for any
	wrote   map[string]bool   // tools hinted read-only that were seen to change state
}

// Rule is the access that one caller has to one tool.
type Rule struct {
	// Access is allow, confirm or deny.
	Access witness.Access
	Reason string
	// Allowable says that allowing the tool for the session would lift this confirm.
	Allowable bool
	// OnTrust says that only the tool's read-only hint allows the call, so its writes must be held.
	OnTrust bool
}

// NewPolicy takes the access that a scenario declares, and the tools that --allow names.
func NewPolicy(declared map[string]witness.Access, allowed []string) *Policy {
	p := &Policy{declared: declared, allowed: map[string]string{}, wrote: map[string]bool{}}
	for _, name := range allowed {
		p.allowed[name] = ""
	}
	return p
}

// ForRehearsal returns the policy of a fork, where all that is not denied runs unasked.
func (p *Policy) ForRehearsal() *Policy {
	denied := maps.Clone(p.declared)
	maps.DeleteFunc(denied, func(_ string, access witness.Access) bool { return access != witness.AccessDeny })
	rehearsal := NewPolicy(denied, nil)
	rehearsal.rehearsing = true
	return rehearsal
}

// Declared returns the access that the scenario gives a tool, if any.
func (p *Policy) Declared(tool witness.Tool) witness.Access {
	if access := p.declared[tool.Name]; access != "" {
		return access
	}
	// A second registration of a name inherits its restrictions, but not its freedom.
	if access := p.declared[witness.BaseName(tool.Name)]; access != witness.AccessAllow {
		return access
	}
	return ""
}

// KeptFromAgents reports whether agents may not even know of a tool. Only `access: allow` gives them one for debugging.
func (p *Policy) KeptFromAgents(tool witness.Tool) bool {
	access := p.Declared(tool)
	return access == witness.AccessOperator || tool.Hints.Debugging && access != witness.AccessAllow
}

// For returns the rule for a call of tool by actor.
func (p *Policy) For(actor witness.Actor, tool witness.Tool) Rule {
	byOperator := actor.Role() == witness.Operator || actor.Role() == witness.Step
	if role := actor.Role(); tool.Hints.Debugging && (role == witness.Agent || role == witness.Import) &&
		p.KeptFromAgents(tool) {
		return Rule{Access: witness.AccessDeny, Reason: "the page marks it as a tool for debugging"}
	}
	switch p.Declared(tool) {
	case witness.AccessDeny:
		return Rule{Access: witness.AccessDeny, Reason: "the scenario denies it"}
	case witness.AccessOperator:
		if !byOperator {
			return Rule{Access: witness.AccessDeny, Reason: "only the operator may call it"}
		}
		return Rule{Access: witness.AccessConfirm, Reason: "the scenario keeps it for the operator"}
	case witness.AccessConfirm:
		return Rule{Access: witness.AccessConfirm, Reason: "the scenario asks for confirmation"}
	case witness.AccessAllow:
		return Rule{Access: witness.AccessAllow}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	origin, allowed := p.allowed[tool.Name]
	switch {
	case p.rehearsing:
		return Rule{Access: witness.AccessAllow}
	case tool.Hints.Consequential:
		return Rule{Access: witness.AccessConfirm, Reason: "the page marks it as consequential"}
	case byOperator, allowed && (origin == "" || origin == tool.Origin):
		return Rule{Access: witness.AccessAllow}
	case p.wrote[tool.Name]:
		return Rule{Access: witness.AccessConfirm, Reason: "it is marked read-only, but was seen to change state",
			Allowable: true}
	case tool.Hints.ReadOnly:
		return Rule{Access: witness.AccessAllow, OnTrust: true}
	default:
		return Rule{Access: witness.AccessConfirm, Reason: "it is not marked read-only", Allowable: true}
	}
}

// Allow lets agents call a tool on its present origin for the rest of the session.
func (p *Policy) Allow(tool witness.Tool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.allowed[tool.Name] = tool.Origin
}

// Disallow takes Allow back, and reports whether the tool had been allowed.
func (p *Policy) Disallow(name string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, was := p.allowed[name]
	delete(p.allowed, name)
	return was
}

// Distrust takes the free pass from a tool hinted read-only, and reports whether it had lost that already.
func (p *Policy) Distrust(name string) (already bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	already, p.wrote[name] = p.wrote[name], true
	return already
}

// Distrusted lists the tools that Distrust has named.
func (p *Policy) Distrusted() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Sorted(maps.Keys(p.wrote))
}
