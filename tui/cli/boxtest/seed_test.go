//go:build linux

package boxtest

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"crosscheck/data/ledger"
	agenttools "crosscheck/runner/agent"
	"crosscheck/runner/claims"
	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/server/credentials"
	"crosscheck/tui/cli/clitest"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

func TestMain(m *testing.M) { clitest.Main(m) }

var must = enginetest.Must

// crowd is how many agents, and how many consoles, a load has.
const crowd = 20

func worker(i int) string { return fmt.Sprintf("worker-%d", i) }

// seed is a home in which an operator has issued credentials and turned backups on. Each box starts from a copy.
var seed struct {
	once        sync.Once
	files       map[string][]byte
	secrets     map[string]string
	credentials map[string]agenttools.Credential
}

func grants() []record.Grant {
	page := []string{"page"}
	list := []record.Grant{
		{Agent: "expired", Toolsets: page, LifetimeSeconds: 1},
		{Agent: "ada", Toolsets: []string{"page", "incident"}},
		{Agent: "cashier", Toolsets: page, Sessions: []string{"till"}},
		{Agent: "analyst", Toolsets: []string{"incident"}},
	}
	for i := range crowd {
		list = append(list, record.Grant{Agent: worker(i), Toolsets: page})
	}
	return list
}

func seededHome(t *testing.T) clitest.Home {
	seed.once.Do(func() { sow(t) })
	if seed.files == nil {
		t.Fatal("the home could not be seeded")
	}
	home := clitest.NewHome(t)
	for name, content := range seed.files {
		must(t, os.WriteFile(filepath.Join(home.Dir, name), content, 0o600))
	}
	return home
}

// sow types the code of each request, as an operator does.
func sow(t *testing.T) {
	e := enginetest.New(t, engine.Options{Attended: true})
	live := e.Open(t, enginetest.NewSite(t, enginetest.Pages{"/": page}, nil).Scenario(t, ""))
	approve := func(ask func() error) {
		answer := make(chan error, 1)
		go func() { answer <- ask() }()
		live.Approve(live.Request())
		must(t, <-answer)
	}
	store := credentials.NewStore(e.Engine)
	seed.secrets, seed.credentials = map[string]string{}, map[string]agenttools.Credential{}
	for _, grant := range grants() {
		approve(func() (err error) {
			seed.secrets[grant.Agent], err = credentials.Controls{Store: store,
				Operator: witness.Operator}.Issue(t.Context(), live.ID, grant)
			return err
		})
	}
	issued, err := store.List()
	must(t, err)
	for _, credential := range issued {
		seed.credentials[credential.Agent] = credential
	}

	review := claims.Controls{Service: claims.New(e.Engine, store), Operator: witness.Operator}
	workspace, err := review.Service.Workspace()
	must(t, err)
	workspace.Policy.BackupHours, workspace.Policy.RetentionDays = 24, 30
	approve(func() error { return review.SetPolicy(t.Context(), live.ID, workspace.Policy) })

	must(t, e.Close())
	// A backup would not do: its credentials are suspended.
	must(t, e.Store.Close())
	folder, files := e.Home, map[string][]byte{}
	for _, name := range []string{ledger.DatabaseFile, ledger.KeyFile} {
		files[name], err = os.ReadFile(filepath.Join(folder, name))
		must(t, err)
	}
	seed.files = files
}
