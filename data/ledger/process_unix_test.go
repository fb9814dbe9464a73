//go:build unix

package ledger

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
)

const homeVariable = "LEDGER_TEST_HOME"

// inChild starts the calling test again as a process of its own, which finds home in homeVariable.
func inChild(t *testing.T, home string) *exec.Cmd {
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), homeVariable+"="+home)
	return child
}

func runInChild(t *testing.T, home string) {
	if output, err := inChild(t, home).CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestProcessesThatStartAtOnceShareOneChain(t *testing.T) {
	const processes, rounds = 6, 40
	if home := os.Getenv(homeVariable); home != "" {
		l := opened(t, Open, home)
		for range rounds {
			if pair := add(t, l, note("a"), note("b")); pair[1].Seq != pair[0].Seq+1 || !l.Alive(l.Owner()) {
				t.Fatalf("got %+v, alive %v", pair, l.Alive(l.Owner()))
			}
		}
		return
	}
	home := filepath.Join(t.TempDir(), "new")
	var group sync.WaitGroup
	for range processes {
		group.Go(func() { runInChild(t, home) })
	}
	group.Wait()
	wantIntact(t, opened(t, OpenExisting, home), processes*rounds*2)
}

func TestWhatWasAcknowledgedSurvivesKill9(t *testing.T) {
	if home := os.Getenv(homeVariable); home != "" {
		l := opened(t, Open, home)
		for {
			fmt.Println(add(t, l, note("a"), note(strings.Repeat("b", 9000)))[1].Seq, l.Owner())
		}
	}
	home := t.TempDir()
	var acknowledged sync.Map
	for round := range 3 {
		var group sync.WaitGroup
		for range 2 {
			group.Go(func() { writeUntilKilled(t, home, 20+round*35, &acknowledged) })
		}
		group.Wait()
	}
	l := opened(t, Open, home)
	for seq, owner := range acknowledged.Range {
		if e, err := l.Entry(seq.(int64)); err != nil || e.Owner != owner || l.Alive(e.Owner) {
			t.Fatalf("entry %d of %s: owner %q, alive %v, %v", seq, owner, e.Owner, l.Alive(e.Owner), err)
		}
	}
	head, err := l.Head()
	check(t, err)
	wantIntact(t, l, head)
	if locks, _ := os.ReadDir(filepath.Join(home, ownersFolder)); head%2 != 0 || len(locks) != 1 {
		t.Errorf("%d entries from pairs, with the locks %v", head, locks)
	}
}

func writeUntilKilled(t *testing.T, home string, appends int, acknowledged *sync.Map) {
	child := inChild(t, home)
	output, err := child.StdoutPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		t.Error(err)
		return
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		var seq int64
		var owner string
		if _, err := fmt.Sscan(lines.Text(), &seq, &owner); err != nil {
			t.Errorf("the writer said: %s", lines.Text())
		}
		acknowledged.Store(seq, owner)
		if appends--; appends == 0 {
			checkWhileWriting(t, home, owner)
			_ = child.Process.Kill()
		}
	}
	if err := child.Wait(); appends > 0 {
		t.Errorf("the writer ended early: %v", err)
	}
}

func checkWhileWriting(t *testing.T, home, owner string) {
	l, err := OpenExisting(home)
	if err != nil {
		t.Error(err)
		return
	}
	defer l.Close()
	if got, err := l.Verify(); err != nil || !got.Intact || !l.Alive(owner) {
		t.Errorf("Verify = %+v, %v, with the writer alive: %v", got, err, l.Alive(owner))
	}
}

func TestAFileSizeLimitReadsAsAFullDisk(t *testing.T) {
	if home := os.Getenv(homeVariable); home != "" {
		l := opened(t, Open, home)
		add(t, l, note("one"))
		var usual syscall.Rlimit
		check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200_000, Max: usual.Max}))
		_, err := l.Append(readings("r1", 1)...)
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		wantProblem(t, err, "disk is full")
		add(t, l, note("two"))
		return
	}
	home := t.TempDir()
	runInChild(t, home)
	wantIntact(t, opened(t, OpenExisting, home), 2)
}

func TestAReadOnlyHomeCanBeVerifiedButNotWritten(t *testing.T) {
	if home := os.Getenv(homeVariable); home != "" {
		// Permissions do not bind root.
		if os.Getuid() == 0 {
			const nobody = 65534
			check(t, syscall.Setuid(nobody))
		}
		_, err := Open(home)
		wantProblem(t, err, "read-only")
		wantIntact(t, opened(t, OpenExisting, home), 1)
		return
	}
	home := t.TempDir()
	l := opened(t, Open, home)
	add(t, l, note("one"))
	check(t, l.Close())
	for path, mode := range map[string]os.FileMode{filepath.Dir(home): 0o755, home: 0o555, l.path(): 0o444, l.keyPath(): 0o444} {
		check(t, os.Chmod(path, mode))
	}
	runInChild(t, home)
	check(t, os.Chmod(home, 0o700))
}

func TestADeletedLedgerTakesNoMoreEntries(t *testing.T) {
	l := opened(t, Open, t.TempDir())
	check(t, os.Remove(l.path()))
	_, err := l.Append(note("lost"))
	wantProblem(t, err, "moved or deleted")
}
