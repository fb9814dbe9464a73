package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/tui/cli/clitest"
	"crosscheck/witness/record"
)

func TestAPresenterStepsThroughADemoAndPastesItsLastLines(t *testing.T) {
	t.Parallel()
	user := filepath.Join(t.TempDir(), "it's me")
	shell := func(line string) *exec.Cmd {
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "HOME="+user, "CROSSCHECK_HOME=", "TERM=xterm-256color")
		return cmd
	}
	demo := clitest.Start(t, shell("crosscheck demo store --paused --pace 0s"))
	demo.See(`‖ An AI agent`)
	demo.Send(".")
	demo.See(`finds a mug`)
	shown, _ := clitest.NewHome(t).JSON("show", "--home", filepath.Join(user, ".crosscheck", "demos", "1"))
	clitest.Want(t, shown, "runs[0].calls[*].tool", `["search_catalog","update_cart"]`)
	demo.Send("p")
	demo.See(`1 waiting`)
	demo.Approve()
	demo.See(`charged \$25`)
	demo.Send("\x03")
	export, replay := shell(demo.See(`crosscheck export [^\r\n]+`)), shell(demo.See(`crosscheck replay [^\r\n]+`)+" --paused")
	demo.Exit()

	if _, err := os.Stat(filepath.Join(user, ".crosscheck", ledger.DatabaseFile)); err == nil {
		t.Error("the demo used the user's own ledger")
	}
	if out, err := export.CombinedOutput(); err != nil {
		t.Fatalf("the pasted export: %v\n%s", err, out)
	}
	if files, _ := os.ReadDir(export.Dir); len(files) != 2 {
		t.Errorf("the pasted export wrote %v", files)
	}
	again := clitest.Start(t, replay)
	again.See(`REPLAY`)
	again.Send("$")
	again.See(`One approval, one order`)
}

func TestDemoOutageShowsEachMinuteOfTheRecoveryAndResolves(t *testing.T) {
	t.Parallel()
	home := clitest.NewHome(t)
	console := home.Console("demo", "outage", "--pace", "0s")
	console.See(`review the proposal to apply rollback_deploy`)
	console.Approve()
	console.See(`Resolved on evidence`)

	store, err := ledger.OpenExisting(home.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	id, _ := store.FindRun("last")
	entries, err := history.Related(store, id)
	rates := map[float64]bool{}
	for _, entry := range entries {
		if signals, ok := record.Decode[record.Signals](entry); ok {
			if rate, _ := signals.Metrics.Named("error_rate").Last(); rate > 1 && rate < 17 {
				rates[rate] = true
			}
		}
	}
	if err != nil || len(rates) != 5 {
		t.Fatalf("in the six minutes between broken and well, the console was shown %v (%v)", rates, err)
	}
}
