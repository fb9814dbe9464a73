package engine

import (
	"slices"
	"sync"
	"time"

	"crosscheck/runner/gate"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

// mode is what drives a session and what it can reach. It is decided when the session is made.
type mode uint8

const (
	// stepsMode is one run of a scenario, by its steps or by an agent on trial.
	stepsMode mode = iota
	// liveMode stays open for agents and operators to work in.
	liveMode
	// twinMode is a fork on a copy of the site, and sealedMode one that reaches no server.
	twinMode
	sealedMode
)

func (m mode) isFork() bool { return m == twinMode || m == sealedMode }

// Session is one isolated browser context open on a site, for one run. It starts calls, and begins and ends the run.
// Its other jobs belong to its parts.
type Session struct {
	Scope    record.Scope
	Scenario *scenarios.Scenario

	engine *Engine
	policy *gate.Policy
	gate   *gate.Gate
	mode   mode
	// attended says that an operator can be asked.
	attended bool
	// fork is nil but in a fork, whose live session is parent.
	fork     *Fork
	parent   string
	created  time.Time
	hooks    Hooks
	ending   sync.Once
	handover handover

	// What every part stands on.
	life    *lifetime
	log     *runLog
	history *history
	writes  *writes
	tab     *Tab
	turn    *turn

	// The page and its state.
	spin      *spinWatch
	login     *Login
	tools     *Tools
	variables *Variables
	sources   *Sources
	state     *State
	acts      *acts
	pageCalls *pageCalls

	// Who may do what.
	access    *access
	approvals *Approvals
	proposals *Proposals
	dialogs   *dialogs

	// Judging and reporting.
	replies     *replyReader
	retries     *retries
	contract    *Contract
	followUps   *followUps
	reporter    *reporter
	screenshots *screenshots
	stored      *storedScenario
}

func (e *Engine) newSession(scenario *scenarios.Scenario, id string, mode mode, allow ...string) *Session {
	declared := map[string]witness.Access{}
	for name, tool := range scenario.Tools {
		declared[name] = tool.Access
	}
	s := &Session{Scope: record.Scope{Session: id, Run: newID()}, Scenario: scenario, engine: e, mode: mode,
		policy: gate.NewPolicy(declared, slices.Concat(e.options.Allow, allow)), gate: e.gate, attended: e.options.Attended}
	s.assemble()
	return s
}

// assemble makes the session's parts. Each is given only what it uses, and only parts that were made before it.
// The masker learns the scenario's secrets here, before any part can record them.
func (s *Session) assemble() {
	e := s.engine
	for _, secret := range s.Scenario.Secrets {
		e.masker.AddSecret(secret)
	}
	s.created, s.life, s.history, s.writes = time.Now(), newLifetime(), &history{}, &writes{}
	s.log = &runLog{scope: s.Scope, journal: e.journal}
	s.tab = &Tab{attended: s.attended, masker: e.masker, life: s.life, ready: make(chan struct{})}
	s.turn = &turn{tab: s.tab, held: make(chan struct{}, 1), taken: make(chan struct{}, 1)}
	s.spin = &spinWatch{scenario: s.Scenario, life: s.life, log: s.log, tab: s.tab, turn: s.turn}
	s.login = &Login{scenario: s.Scenario, mode: s.mode, masker: e.masker, tab: s.tab}
	s.tools = &Tools{scenario: s.Scenario, masker: e.masker, policy: s.policy, life: s.life, log: s.log,
		tab: s.tab, login: s.login, anyChanged: &e.toolsChanged}
	s.access = &access{scenario: s.Scenario, mode: s.mode, masker: e.masker, policy: s.policy, log: s.log,
		writes: s.writes, tools: s.tools, sites: e}
	s.variables = &Variables{scenario: s.Scenario, scope: s.Scope, created: s.created, masker: e.masker,
		life: s.life, history: s.history, tab: s.tab}
	s.replies = &replyReader{scenario: s.Scenario, variables: s.variables}
	s.sources = &Sources{log: s.log, tab: s.tab, access: s.access, replies: s.replies}
	s.state = &State{scenario: s.Scenario, mode: s.mode, attended: s.attended, masker: e.masker, life: s.life,
		history: s.history, log: s.log, tab: s.tab, turn: s.turn, tools: s.tools}
	s.reporter = &reporter{scenario: s.Scenario, life: s.life, history: s.history, log: s.log,
		strict: e.options.Strict}
	s.screenshots = &screenshots{scenario: s.Scenario, history: s.history, tab: s.tab, variables: s.variables}
	s.acts = &acts{scenario: s.Scenario, mode: s.mode, log: s.log, tab: s.tab, turn: s.turn, login: s.login,
		variables: s.variables, reporter: s.reporter}
	s.approvals = &Approvals{scope: s.Scope, policy: s.policy, gate: s.gate, life: s.life, history: s.history,
		writes: s.writes, tab: s.tab, tools: s.tools, access: s.access, preAllowed: e.options.Allow}
	s.proposals = &Proposals{scenario: s.Scenario, life: s.life, tab: s.tab, turn: s.turn, tools: s.tools,
		access: s.access, approvals: s.approvals, makeCall: s.Make}
	s.dialogs = &dialogs{gate: s.gate, life: s.life, history: s.history, log: s.log, tab: s.tab, turn: s.turn,
		approvals: s.approvals}
	s.pageCalls = &pageCalls{scenario: s.Scenario, policy: s.policy, life: s.life, history: s.history, log: s.log,
		tab: s.tab, turn: s.turn, replies: s.replies, state: s.state, reporter: s.reporter,
		slots: make(chan struct{}, witnessedPageCalls)}
	s.retries = &retries{scenario: s.Scenario, history: s.history, tab: s.tab}
	s.contract = &Contract{scenario: s.Scenario, mode: s.mode, attended: s.attended, masker: e.masker,
		history: s.history, log: s.log, tab: s.tab, turn: s.turn, login: s.login, tools: s.tools,
		variables: s.variables, state: s.state, reporter: s.reporter, retries: s.retries}
	s.stored = &storedScenario{scenario: s.Scenario, mode: s.mode, masker: e.masker, log: s.log, tab: s.tab,
		tools: s.tools, acts: s.acts}
	s.followUps = &followUps{scenario: s.Scenario, mode: s.mode, attended: s.attended, life: s.life,
		history: s.history, log: s.log, tab: s.tab, turn: s.turn, access: s.access, state: s.state,
		reporter: s.reporter, screenshots: s.screenshots, released: e.dropBulk, mayChange: make(chan struct{}, 1),
		overdue: map[witness.Actor][]witness.Finding{}}
}
