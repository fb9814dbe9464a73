package evals

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"crosscheck/data/atomicfile"
	"crosscheck/runner/engine"
	"crosscheck/runner/evals/regress"
	"crosscheck/scenarios"
	"crosscheck/witness"
	"crosscheck/witness/report"
	"crosscheck/witness/report/render"
)

const (
	casesFolder, reportsFolder = "cases", "reports"
	caseSuffix                 = ".case.json"
	caseIDLength               = 12
)

// Case is a regression case in the home folder.
type Case struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Run     string `json:"run_id"`
	Finding string `json:"finding"`
	Path    string `json:"path"`

	signed *regress.Case
}

func caseOf(signed *regress.Case, path string) Case {
	return Case{signed.Hash()[:caseIDLength], signed.Name, signed.Run, signed.Finding, path, signed}
}

func (s *Service) inHome(folder, name string) (string, error) {
	folder = filepath.Join(s.options.Home, folder)
	return filepath.Join(folder, name), os.MkdirAll(folder, 0o700)
}

func (s *Service) makeCase(run string) (Case, error) {
	signed, err := regress.Make(s.options.Ledger, run)
	if err != nil {
		return Case{}, err
	}
	path, err := s.inHome(casesFolder, signed.Hash()[:caseIDLength]+caseSuffix)
	if err == nil {
		err = signed.Write(path)
	}
	if err != nil {
		return Case{}, err
	}
	return caseOf(signed, path), nil
}

// MakeCase signs a failed run as a regression case.
func (a Agent) MakeCase(runID string) (Case, error) {
	run, err := a.Past(runID)
	if err != nil {
		return Case{}, err
	}
	return a.Service.makeCase(run.Run)
}

// Cases lists the home folder's intact cases that were made on the operator's origins.
func (a Agent) Cases() []Case {
	folder, all, cases := filepath.Join(a.Service.options.Home, casesFolder), a.reachable(), []Case{}
	files, _ := os.ReadDir(folder) // there is none until the first case
	for _, file := range files {
		path := filepath.Join(folder, file.Name())
		if signed, err := regress.Read(path); err == nil && within(all, signed.Build,
			backendOf(scenarios.Site{URL: signed.Build})) {
			cases = append(cases, caseOf(signed, path))
		}
	}
	return cases
}

// RunCase runs a case on the operator's site, observers and access, with each call gated as the agent's own.
func (a Agent) RunCase(ctx context.Context, id string, environment regress.Environment) (result regress.Result, err error) {
	s, cases, all := a.Service, a.Cases(), a.reachable()
	i := slices.IndexFunc(cases, func(c Case) bool { return c.ID == id })
	if i < 0 {
		return result, engine.Refuse(witness.CodeNotFound, "there is no case %q; list_cases names them", id)
	}
	base := s.entryOf(TargetID, cases[i].Path, s.declared(a.Session), nil)
	base.opened = true
	if own := slices.IndexFunc(all, func(e entry) bool { return e.DraftedBy == "" && e.Name == cases[i].Name }); own >= 0 {
		base = all[own]
	}
	declared, err := a.admit(ctx, base)
	if err != nil {
		return result, err
	}
	err = s.attempt(ctx, a.Actor, declared, func(ctx context.Context) error {
		result, err = regress.Run(ctx, s.options.Engine, s.options.Ledger, cases[i].signed,
			regress.RunOptions{Environment: environment, Actor: a.Actor, Caller: a.Actor, Declared: declared})
		return err
	})
	return result, err
}

// Export writes a run's report in one of render.Formats, and returns its path.
func (a Agent) Export(runID, format string) (string, error) {
	run, err := a.Past(runID)
	if err != nil {
		return "", err
	}
	chosen, err := render.Named(format)
	if err != nil {
		return "", engine.Refuse(witness.CodeInvalidArguments, "%v", err)
	}
	data, err := chosen.Render(report.Document{Runs: []report.Run{report.Of(run)}})
	if err != nil {
		return "", err
	}
	path, err := a.Service.inHome(reportsFolder, run.Run+chosen.Ending)
	if err != nil {
		return "", err
	}
	return path, atomicfile.Write(path, data)
}
