package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"crosscheck/tui/cli/clitest"
)

func TestAStoryIsPickedAndThenReplayedWithNoBrowser(t *testing.T) {
	t.Parallel()
	home, elsewhere := clitest.NewHome(t), clitest.NewHome(t)
	menu := home.Console("demo")
	menu.See(`(?s)1 store.*2 outage.*3 claims`)
	menu.Send("q")
	if status := menu.Exit(); status != 0 {
		t.Fatalf("leaving the menu ends with status %d", status)
	}

	demo := home.Console("demo", "--pace", "0s")
	demo.See(`Which story\?`)
	demo.Send("\r")
	demo.See(`1 waiting`)
	demo.Send("E")
	demo.See(`report to the clipboard`)
	demo.Send("\r")
	demo.See(`Sent \d+ kB to your clipboard`)
	demo.Send("\x03")
	demo.See(`Still open: 1 waiting request`)
	demo.Send("\x03")
	demo.Exit()

	file := filepath.Join(elsewhere.Dir, "proof.json")
	home.JSON("export", "--out", file)
	const noBrowser = "--browser=/no/such/browser"
	for _, replay := range []*clitest.Terminal{home.Console("replay", "last", "--speed=16", noBrowser),
		elsewhere.Console("replay", file, "--speed=16", noBrowser)} {
		replay.See(`REPLAY`)
		replay.See(`FALSE SUCCESS`)
		replay.See(`end: failed`)
		replay.Send("q")
		if status := replay.Exit(); status != 0 {
			t.Fatalf("the replay ends with status %d", status)
		}
	}

	refused := func(why string, args ...string) {
		t.Helper()
		replay := elsewhere.Console(append([]string{"replay", file}, args...)...)
		if replay.See(why); replay.Exit() == 0 {
			t.Errorf("%s, but the status is 0", why)
		}
	}
	refused(`not by someone`, "--key=someone")
	sealed, err := os.ReadFile(file)
	if err == nil {
		err = os.WriteFile(file, bytes.Replace(sealed, []byte("SAVE20"), []byte("SAVE99"), 1), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	refused(`the bundle was altered`)
}
