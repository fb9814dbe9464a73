package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"crosscheck/tui/cli/clitest"
)

func TestANoteReachesAgentsAndThePostMortemThatAConsoleSaves(t *testing.T) {
	t.Parallel()
	home, folder := clitest.NewHome(t), t.TempDir()
	command := home.Command("practice:outage")
	command.Dir = folder
	console := clitest.Start(t, command)
	console.See(`OPEN`)
	console.Send("N")
	console.See(`Add a note`)
	console.Send("paged the database team")
	console.See(`paged the database team`)
	console.Send("\r")
	console.See(`The note is in the timeline`)

	snapshot := home.Agent("ada").Use("incident_snapshot", `{}`)
	clitest.Want(t, snapshot, "notes[0].text", `"paged the database team"`)
	if warning := snapshot.Get("untrusted").Str(); !strings.Contains(warning, "notes") {
		t.Errorf("notes are not marked untrusted: %s", warning)
	}

	console.Send("E")
	console.See(`save to files`)
	console.Send("save\r")
	console.See(`Saved the report`)
	saved, _ := filepath.Glob(filepath.Join(folder, "crosscheck-*.md"))
	if len(saved) != 1 {
		t.Fatalf("saved %v", saved)
	}
	if text, err := os.ReadFile(saved[0]); err != nil || !strings.Contains(string(text), ": paged the database team |") {
		t.Errorf("%v:\n%s", err, text)
	}
	if out, err := home.Command("verify", strings.TrimSuffix(saved[0], ".md")+".json").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
