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
	"crosscheck/witness/report/render"
)

// reportFlags are the files to write reports to, and how much to print.
type reportFlags struct {
	paths   map[string]*string // by the format's name
	verbose bool
}

type reportFile struct {
	flag   string
	path   string
	render func(report.Document) ([]byte, error)
}

func (f *reportFlags) add(cmd *cobra.Command) {
	f.paths = map[string]*string{}
	for _, format := range render.Formats {
		if format.FlagHelp != "" {
			f.paths[format.Name] = cmd.Flags().String(format.Name, "", format.FlagHelp)
		}
	}
}

// path is the file that was named for a format, or "".
func (f *reportFlags) path(format render.Format) string {
	if path := f.paths[format.Name]; path != nil {
		return *path
	}
	return ""
}

// showsScreenshots reports whether a report was asked for that shows them.
func (f *reportFlags) showsScreenshots() bool { return f.path(render.HTML) != "" }

func (f *reportFlags) files() (files []reportFile) {
	for _, format := range render.Formats {
		path := f.path(format)
		// The job's summary is added to, and never replaced.
		isSummary := format.Name == render.Markdown.Name && path == os.Getenv(summaryVariable)
		if path != "" && !isSummary {
			files = append(files, reportFile{"--" + format.Name, path, format.Render})
		}
	}
	return files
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
	if strings.HasPrefix(f.path, "-") || slices.Contains([]string{".yaml", ".yml", ".json"},
		strings.ToLower(filepath.Ext(f.path))) {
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

// publish writes the reports, tells GitHub Actions, and returns the exit status, which is no longer 0 if one could not
// be written.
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
		// What kept a run from starting goes to standard error too, unless that would show it twice in one place.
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
