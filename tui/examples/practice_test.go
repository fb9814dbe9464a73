package examples

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/tui/cli/clitest"
)

var (
	// A scenario's first line may name its file, for the commands of its page.
	fileName = regexp.MustCompile(`^# (\S+\.yaml)\n`)
	// A comment may state the exit status: "# fails", "# passes" or "# 0: why".
	statedStatus = regexp.MustCompile(`^(?:(\d):|fails|passes)`)
	runID        = regexp.MustCompile(`\b(show|replay) \w+`)
)

// TestPracticeExamplesEndAsShown runs each complete block on a practice site that shows how its commands end, and
// each other scenario with steps on one, which must pass.
func TestPracticeExamplesEndAsShown(t *testing.T) {
	found := 0
	for _, p := range pages(t) {
		files, used := p.files(), map[string]bool{}
		play := func(b block, files map[string]string, commands []invocation) {
			found++
			t.Run(b.at, func(t *testing.T) {
				t.Parallel()
				runAll(t, files, commands)
			})
		}
		for _, b := range p.blocks {
			commands := b.invocations()
			if strings.Contains(b.text, "practice:") && slices.ContainsFunc(commands, showsItsEnd) && complete(commands, files) {
				play(b, files, commands)
				for _, command := range commands {
					for _, arg := range command.args {
						used[files[arg]] = true
					}
				}
			}
		}
		for _, b := range p.blocks {
			if b.isScenario() && b.hasKey("steps") && strings.Contains(b.text, "site: practice:") && !used[b.text] {
				play(b, map[string]string{"example.yaml": b.text},
					[]invocation{{args: []string{"run", "example.yaml"}, comment: "passes"}})
			}
		}
	}
	atLeast(t, 3, found)
}

// files are the scenarios that a page's commands may name.
func (p page) files() map[string]string {
	files := map[string]string{}
	for _, b := range p.blocks {
		if name := fileName.FindStringSubmatch(b.text); name != nil {
			files[name[1]] = b.text
		}
	}
	return files
}

// complete reports whether the page prints every scenario that the commands name.
func complete(commands []invocation, files map[string]string) bool {
	return !slices.ContainsFunc(commands, func(c invocation) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasSuffix(arg, ".yaml") && files[arg] == "" })
	})
}

func showsItsEnd(command invocation) bool {
	_, stated := command.status()
	return stated
}

// status is the exit status that the comment or the output's verdict states.
func (c invocation) status() (status int, stated bool) {
	word := statedStatus.FindString(c.comment)
	if status, err := strconv.Atoi(strings.TrimSuffix(word, ":")); err == nil {
		return status, true
	}
	if c.output != nil {
		word, _, _ = strings.Cut(c.output[0], " ")
	}
	status, stated = map[string]int{"passes": 0, "PASSED": 0, "fails": 1, "FAILED": 1, "INCONCLUSIVE": 2}[word]
	return status, stated
}

func runAll(t *testing.T, files map[string]string, commands []invocation) {
	home, dir := clitest.NewHome(t), t.TempDir()
	for name, text := range files {
		enginetest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, command := range commands {
		cmd := home.Command(command.args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		// A command that states nothing must succeed.
		if want, _ := command.status(); cmd.ProcessState.ExitCode() != want {
			t.Fatalf("crosscheck %v: %v, want exit status %d\n%s", command.args, err, want, out)
		}
		if line := firstMissing(command.output, string(out)); line != "" {
			t.Fatalf("crosscheck %v does not print %q\n%s", command.args, line, out)
		}
	}
}

// firstMissing returns the first shown line that is not printed in its turn. Spacing and run ids may differ,
// and "..." stands for any text.
func firstMissing(shown []string, printed string) string {
	plain := func(text string) string {
		return runID.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1 ID")
	}
	rest := plain(printed)
	for _, line := range shown {
		for part := range strings.SplitSeq(plain(line), "...") {
			var found bool
			if _, rest, found = strings.Cut(rest, strings.TrimSpace(part)); !found {
				return line
			}
		}
	}
	return ""
}

func TestOtherOutputIsNoticed(t *testing.T) {
	shown := []string{"FAILED  a", "...", "total is 25.00"}
	for printed, want := range map[string]string{"FAILED a\nb\ntotal is 25.00": "",
		"FAILED a\ntotal is 20.00": shown[2], "total is 25.00\nFAILED a": shown[2]} {
		if got := firstMissing(shown, printed); got != want {
			t.Errorf("in %q: got %q, want %q", printed, got, want)
		}
	}
}
