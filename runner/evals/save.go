package evals

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"crosscheck/runner/engine"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
	"crosscheck/witness/recording"
	"crosscheck/witness/value"
)

// Save is SaveRecording for a session's id, with a note in the ledger.
func (c Controls) Save(session string, draft recording.Draft, path string) error {
	live, err := c.Service.options.Engine.Session(session)
	if err != nil {
		return err
	}
	if err := SaveRecording(live, draft, path); err != nil {
		return err
	}
	_, err = live.Record(c.Operator, record.Noted{Severity: witness.Info, Text: "recorded " + path})
	return err
}

// SaveRecording writes the items of a draft that are on as a new scenario file. The session may have ended.
func SaveRecording(live *engine.Session, draft recording.Draft, path string) error {
	if !slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
		return problem.New(fmt.Errorf("a recording is a YAML file, and %q is not", path), "end its name with .yaml")
	}
	if !slices.ContainsFunc(draft.Items, func(item recording.Item) bool { return item.Kind == recording.Step && item.On }) {
		return problem.New(errors.New("the recording has no steps"), "tick at least one")
	}
	if err := checkEnv(draft, live.Scenario); err != nil {
		return err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return err
	}
	draft.Name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	draft.Inherited = live.Scenario.WithLoginFrom(folder, draft.Inherited)
	draft.Inherited = draft.Inherited.With("server", live.Scenario.ServerFrom(folder))
	data := draft.File(siteFrom(folder, live))
	anyValue := func(string) (string, bool) { return "http://localhost", true }
	saved, err := scenarios.Parse(data, path, folder, scenarios.LoadOptions{Env: anyValue})
	if err != nil {
		return problem.New(fmt.Errorf("what is ticked makes no valid scenario: %w", err),
			"tick the observers and steps that the rest uses")
	}
	if len(saved.Programs()) > 0 && !sameFile(folder, live.Scenario.Dir) {
		return problem.New(errors.New("the recording has commands, which run in the scenario's folder"),
			"save it in "+live.Scenario.Dir)
	}
	return create(path, data)
}

// checkEnv refuses an item in which the page's text has come to name an environment variable.
func checkEnv(draft recording.Draft, own *scenarios.Scenario) error {
	for _, item := range draft.Items {
		if !item.On || item.Kind == recording.Observer && value.Equal(item.Body,
			own.Document.Get("observe").Get(item.Observer)) {
			continue
		}
		for _, name := range scenarios.EnvNames(item.Body) {
			if !strings.HasPrefix(name, recording.EnvPrefix) {
				return problem.New(fmt.Errorf("text from the page would make the file read the environment (%s), in %s",
					name, item.Label),
					"untick it")
			}
		}
	}
	return nil
}

// siteFrom writes a session's site for a file in a folder.
func siteFrom(folder string, live *engine.Session) value.Value {
	site := live.Scenario.Site
	if site.Dir == "" {
		if !strings.Contains(site.Label, "${") && live.Engine().Masker().Text(site.URL) != site.URL {
			return value.Text("${env:SITE}")
		}
		return value.Text(site.Label)
	}
	dir, err := filepath.Rel(folder, site.Dir)
	if err != nil {
		dir = site.Dir
	}
	// With ./ it cannot be taken for a host's name.
	if dir = filepath.ToSlash(dir); filepath.IsLocal(dir) && dir != "." {
		dir = "./" + dir
	}
	if site.Page != "" {
		dir += "/" + site.Page
	}
	written := scenarios.Literal(value.Text(dir))
	if site.Mount == "" && !site.SPA {
		return written
	}
	return value.ObjectOf(value.Field("dir", written), value.Field("path", value.Text(cmp.Or(site.Mount, "/"))),
		value.Field("spa", value.Boolean(site.SPA)))
}

func create(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // it is meant for a repository
	if errors.Is(err, fs.ErrExist) {
		return problem.New(fmt.Errorf("%s exists already", path), "choose another name")
	}
	if err != nil {
		return problem.New(fmt.Errorf("cannot save the recording: %w", err),
			"choose a folder that exists and that you may write to")
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
