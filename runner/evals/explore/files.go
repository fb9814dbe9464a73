package explore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/runner/evals"
	"crosscheck/scenarios"
	"crosscheck/witness/escape"
	"crosscheck/witness/explore"
	"crosscheck/witness/filetext"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

// acceptedFile is the name of the file, in the output folder, that lists the findings which are accepted for good.
const acceptedFile = "accepted.txt"

const chooseFolder = "give --out a folder that you can write to"

// Accept adds findings' ids to a folder's accepted ones, and returns that file's path.
func Accept(folder string, ids ...string) (string, error) {
	path := filepath.Join(folder, acceptedFile)
	for _, id := range ids {
		if !explore.IsID(id) {
			return path, problem.New(fmt.Errorf("%q is not a finding's id", id),
				"write TOOL:ORACLE as the finding has it; the oracles are "+strings.Join(explore.Oracles(), ", "))
		}
	}
	text, err := readAccepted(folder)
	if err != nil {
		return path, err
	}
	added := ""
	if text == "" {
		added = "# Findings that `crosscheck explore` no longer reports, one a line. A reason may follow after \" #\".\n"
	} else if !strings.HasSuffix(text, "\n") {
		added = "\n"
	}
	for _, id := range ids {
		if !slices.Contains(explore.Accepted(text+added), id) {
			added += id + "\n"
		}
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return path, problem.New(fmt.Errorf("cannot make %s: %w", folder, err), chooseFolder)
	}
	// The whole file is written again, since it may have been UTF-16.
	if err := os.WriteFile(path, []byte(text+added), 0o644); err != nil {
		return path, problem.New(fmt.Errorf("cannot accept it: %w", err), chooseFolder)
	}
	return path, nil
}

func readAccepted(folder string) (string, error) {
	path := filepath.Join(folder, acceptedFile)
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", problem.New(fmt.Errorf("cannot read the accepted findings: %w", err), chooseFolder)
	}
	text, err := filetext.DecodeLines(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// prepareFolder finds out, before any tool is called, whether the scenarios can be written.
func (x *explorer) prepareFolder() error {
	text, err := readAccepted(x.Out)
	if err != nil {
		return err
	}
	x.accepted = explore.Accepted(text)
	if i := slices.IndexFunc(x.accepted, func(id string) bool { return !explore.IsID(id) }); i >= 0 {
		return problem.New(fmt.Errorf("%s: %q is not a finding's id", filepath.Join(x.Out, acceptedFile), x.accepted[i]),
			"write TOOL:ORACLE as the finding has it, and any reason after \" #\"")
	}
	if folder, _ := filepath.Abs(x.Out); len(x.scenario.Programs()) > 0 && folder != x.scenario.Dir {
		return problem.New(errors.New(
			"the scenario has commands, which run in its folder, so the scenarios that are written must go there too"),
			"pass --out "+x.scenario.Dir)
	}
	if err := os.MkdirAll(x.Out, 0o755); err != nil {
		return problem.New(fmt.Errorf("cannot make %s: %w", x.Out, err), chooseFolder)
	}
	trial, err := os.CreateTemp(x.Out, ".trial")
	if err != nil {
		return problem.New(fmt.Errorf("cannot write in %s: %w", x.Out, errors.Unwrap(err)), chooseFolder)
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

// file is a scenario that has been written, and is yet to be kept or discarded.
type file struct {
	// stem is its path without a number or an extension.
	stem, path string
	scenario   *scenarios.Scenario
}

func (f file) discard() { _ = os.Remove(f.path) } // it was just written, and says nothing false

func numbered(stem string, n int) string {
	if n == 1 {
		return stem + ".yaml"
	}
	return stem + "-" + strconv.Itoa(n) + ".yaml"
}

// write saves a scenario under a name that is free, and reads it back as run would.
func (x *explorer) write(session *engine.Session, written explore.Scenario, name string, header []string) (f file, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	f.stem = filepath.Join(x.Out, name)
	for n := 1; f.path == ""; n++ {
		if _, err := os.Lstat(numbered(f.stem, n)); err != nil {
			f.path = numbered(f.stem, n)
		}
	}
	if err := evals.SaveRecording(session, written.Draft, f.path); err != nil {
		return f, err
	}
	data, err := os.ReadFile(f.path)
	if err == nil {
		_, body, _ := strings.Cut(string(data), "\n")
		comment := ""
		for _, line := range header {
			comment += "# " + escape.Line(line) + "\n"
		}
		err = os.WriteFile(f.path, []byte(comment+body), 0o644)
	}
	if err == nil {
		f.scenario, err = scenarios.Load(f.path, scenarios.LoadOptions{Env: x.env(written.Secrets), Login: x.scenario.Login})
	}
	if err != nil {
		f.discard()
	}
	return f, err
}

// env is the environment with the variables that stand for secrets in a scenario which was written.
func (x *explorer) env(secrets map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		if secret, known := secrets[name]; known {
			return secret, true
		}
		if name == "SITE" && !slices.Contains(scenarios.EnvNames(x.scenario.Document), name) {
			return x.scenario.Site.URL, true
		}
		if x.Env == nil {
			return "", false
		}
		return x.Env(name)
	}
}

// keep returns the path of a file whose run went as expected. If an earlier file says the same, it keeps only that one.
func (x *explorer) keep(f file) string {
	anyValue := func(string) (string, bool) { return "http://localhost", true }
	unnamed := func(s *scenarios.Scenario) value.Value { return s.Document.With("name", value.Value{}) }
	for n := 1; numbered(f.stem, n) != f.path; n++ {
		if earlier, err := scenarios.Load(numbered(f.stem, n), scenarios.LoadOptions{Env: anyValue,
			Login: x.scenario.Login}); err == nil && value.Equal(unnamed(earlier), unnamed(f.scenario)) {
			f.discard()
			return numbered(f.stem, n)
		}
	}
	if first := numbered(f.stem, 1); first != f.path {
		x.note(first + " is left as it is; the new scenario is " + f.path)
	}
	return f.path
}

func commandLine(command string, flags []string) string {
	return strings.Join(slices.Concat([]string{"crosscheck", command, "FILE"}, flags), " ")
}
