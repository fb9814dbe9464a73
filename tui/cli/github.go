package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"crosscheck/witness/problem"
	"crosscheck/witness/report"
	"crosscheck/witness/report/render"
)

const (
	summaryVariable = "GITHUB_STEP_SUMMARY"
	// GitHub drops the whole of a step's summary if it is larger.
	maxSummaryBytes = 1 << 20
)

// tellGitHub annotates the findings and adds to the step's summary, in a job of GitHub Actions.
func (a *app) tellGitHub(document report.Document) {
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		// The runner reads both streams, and --json has standard output to itself.
		out := os.Stdout
		if a.json {
			out = os.Stderr
		}
		for _, command := range render.Annotations(document, inWorkspace) {
			_, _ = fmt.Fprintln(out, command) // a closed pipe has no reader to tell
		}
	}
	if path := os.Getenv(summaryVariable); path != "" {
		if err := appendSummary(path, document); err != nil {
			warn(problem.New(fmt.Errorf("the job's summary was not written: %w", err),
				"--markdown FILE writes the same report"))
		}
	}
}

// inWorkspace returns a file's path from the root of the job's checkout, or "" if there is no such file in it.
func inWorkspace(file string) string {
	root, rootErr := realPath(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), "."))
	path, err := realPath(file)
	if file == "" || rootErr != nil || err != nil {
		return ""
	}
	if path, err = filepath.Rel(root, path); err != nil || !filepath.IsLocal(path) {
		return ""
	}
	return filepath.ToSlash(path)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func appendSummary(path string, document report.Document) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// A blank line ends whatever block the step has written before.
	var text []byte
	if info.Size() > 0 {
		text = []byte("\n\n")
	}
	room := maxSummaryBytes - int(info.Size())
	if text = append(text, render.MarkdownWithin(document, room-len(text))...); len(text) > room {
		return errors.New("it has reached GitHub's limit of 1 MiB")
	}
	_, err = file.Write(text)
	return err
}
