package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"crosscheck/data/ledger"
	"crosscheck/runner/agent/attach"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

const (
	theHome   subject = "home"
	privacy   subject = "privacy"
	theLedger subject = "ledger"
	socket    subject = "socket"
)

// CheckHome writes in the home folder, and opens its ledger and its socket.
func CheckHome(ctx context.Context, home string) []Check {
	if err := tryWriting(home); err != nil {
		const writable = "a home folder"
		err = problem.New(fmt.Errorf("the home folder cannot be written to: %w", err),
			"fix its permissions, or name another with --home or CROSSCHECK_HOME")
		return []Check{theHome.failed(err), theLedger.needs(writable), privacy.needs(writable), socket.needs(writable)}
	}
	return []Check{theHome.ok("%s can be written to", home), checkLedger(home), checkPrivacy(home), checkSocket(ctx, home)}
}

func tryWriting(home string) error {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(home, "doctor")
	if err != nil {
		return err
	}
	return os.Remove(dir)
}

func checkLedger(home string) Check {
	db, err := ledger.Open(home)
	if err != nil {
		return theLedger.failed(err)
	}
	disk, unmeasured := db.Disk()
	switch err := cmp.Or(db.Close(), disk.Refusal()); {
	case err != nil:
		return theLedger.failed(err)
	case unmeasured != nil:
		return theLedger.warning("keep the home folder on a local disk", "%v", unmeasured)
	case disk.Low():
		return theLedger.warning(ledger.HintMakeRoom, "%s; below %s, new work is refused", disk, ledger.Bytes(disk.Reserve))
	default:
		return theLedger.ok("it opens for writing; %s", disk)
	}
}

func checkPrivacy(home string) Check {
	if runtime.GOOS == "windows" {
		return privacy.warning("keep the home folder in your user profile",
			"who else can read the home folder is not checked on Windows")
	}
	const othersEnter, othersWrite, othersUse = 0o011, 0o022, 0o066
	allows := func(name string, access fs.FileMode) bool {
		info, err := os.Stat(filepath.Join(home, name))
		return err == nil && info.Mode()&access != 0
	}
	fix := "chmod go= " + escape.Shell(home)
	if allows(".", othersWrite) {
		return privacy.failed(problem.New(fmt.Errorf("other users can replace the files in %s", home), fix))
	}
	for _, name := range []string{ledger.KeyFile, ledger.DatabaseFile} {
		if allows(".", othersEnter) && allows(name, othersUse) {
			return privacy.failed(problem.New(fmt.Errorf("other users have access to %s", filepath.Join(home, name)),
				fix))
		}
	}
	return privacy.ok("the ledger and its key are closed to other users")
}

func checkSocket(ctx context.Context, home string) Check {
	listener, err := attach.Listen(home)
	switch {
	case err == nil:
		listener.Close()
		return socket.ok("the agents' socket opens")
	case consoleAnswers(ctx, home):
		return socket.ok("a console is open, and its socket answers")
	}
	return socket.failed(problem.New(err, problem.Hint(err)+"; a path over 88 bytes also needs a short TMPDIR"))
}

func consoleAnswers(ctx context.Context, home string) bool {
	transport, err := attach.Dial(ctx, home, attach.Greeting{})
	if err != nil {
		return false
	}
	if connection, err := transport.Connect(ctx); err == nil {
		_ = connection.Close() // reaching it was all
	}
	return true
}
