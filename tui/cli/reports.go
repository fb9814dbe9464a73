package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"crosscheck/data/atomicfile"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
	"crosscheck/witness/report/htmlreport"
	"crosscheck/witness/report/junit"
	"crosscheck/witness/report/markdownreport"
)

// reportFlags are the files to write reports to, and how much to print.
type reportFlags struct {
	markdown, junit, html string
	verbose               bool
}

type reportFile struct {
	flag   string
	path   string
	render func(report.Document) ([]byte, error)
}

func (f *reportFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.markdown, "markdown", "", "write a report for a pull request to this `file`")
	cmd.Flags().StringVar(&f.junit, "junit", "", "write JUnit XML to this `file`")
	cmd.Flags().StringVar(&f.html, "html", "", "write a self-contained page, with screenshots, to this `file`")
}

func (f *reportFlags) files() []reportFile {
	return slices.DeleteFunc([]reportFile{
		{"--markdown", f.markdown, func(d report.Document) ([]byte, error) { return markdownreport.Of(d), nil }},
		{"--junit", f.junit, junit.Of},
		{"--html", f.html, htmlreport.Of},
	}, func(file reportFile) bool {
		// The job's summary is added to, and never replaced.
		return file.path == "" || file.flag == "--markdown" && file.path == os.Getenv(summaryVariable)
	})
}

// prepare finds out, before any work is done, whether the reports can be written.
func (f *reportFlags) prepare() error {
	flagOf := map[string]string{}
	for _, file := range f.files() {
		if err := file.prepare(); err != nil {
			return file.unwritable(err)
		}
		if other := flagOf[file.target()]; other != "" {
			return problem.New(fmt.Errorf("%s and %s both name %s", other, file.flag, file.path),
				"give each report its own file")
		}
		flagOf[file.target()] = file.flag
	}
	return nil
}

// target is the absolute path, past any link: the report is to replace the file, and not the link to it.
func (f reportFile) target() string {
	path := f.path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func (f reportFile) prepare() error {
	// A flag whose value was forgotten takes the next word: another flag, or a scenario or shard that it would overwrite.
	if strings.HasPrefix(f.path, "-") || slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(f.path))) {
		return errors.New("that is not a name for this report")
	}
	if info, err := os.Stat(f.path); err == nil && !info.Mode().IsRegular() || os.IsPathSeparator(f.path[len(f.path)-1]) {
		return errors.New("it is a folder or a device")
	}
	folder := filepath.Dir(f.target())
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	trial, err := os.CreateTemp(folder, filepath.Base(f.path)+".*")
	if err != nil {
		return err
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

func (f reportFile) write(document report.Document) error {
	data, err := f.render(document)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(f.target(), data); err != nil {
		return err
	}
	// CI often collects reports as another user. Some mounted volumes have no modes to set.
	_ = os.Chmod(f.target(), 0o644)
	return nil
}

func (f reportFile) unwritable(err error) error {
	// The error would name a temporary file.
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return problem.New(fmt.Errorf("%s cannot write %s: %w", f.flag, f.path, err),
		"after "+f.flag+", name a file in a folder that you can write to")
}

// publish writes the reports, tells GitHub Actions, and returns the exit status, which is no longer 0 if one could not be written.
func (a *app) publish(f *reportFlags, document report.Document, status int) int {
	a.tellGitHub(document)
	for _, file := range f.files() {
		if err := file.write(document); err != nil {
			warn(file.unwritable(err))
			if status == 0 {
				status = exitUnproven
			}
		}
	}
	return status
}

// conclude writes a document's reports, prints it and returns its exit status.
func (a *app) conclude(document report.Document, reports *reportFlags) error {
	status := a.publish(reports, document, document.ExitCode())
	warned, shown := map[string]bool{}, !a.json && oneOutput()
	for _, run := range document.Runs {
		// What kept a run from starting is an error as well as a result, but no reader needs it twice.
		if cause := run.Primary; !shown && cause != nil && run.NeverStarted() && !warned[cause.Message] {
			warned[cause.Message] = true
			warn(problem.New(fmt.Errorf("%s", cause.Message), cause.Hint))
		}
	}
	switch {
	case a.json:
		if err := printJSON(document); err != nil {
			return err
		}
	case reports.verbose:
		stdout().SuiteDetails(document)
	default:
		stdout().Suite(document)
	}
	return exitStatus(status)
}

// oneOutput reports whether standard output and standard error lead to one terminal, pipe or file.
func oneOutput() bool {
	out, outErr := os.Stdout.Stat()
	errs, errsErr := os.Stderr.Stat()
	return outErr == nil && errsErr == nil && os.SameFile(out, errs)
}
