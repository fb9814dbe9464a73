package scenarios

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"crosscheck/scenarios/login"
	"crosscheck/scenarios/practice"
	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

// LoadOptions is what a scenario takes from outside its file.
type LoadOptions struct {
	// Site overrides, or stands in for, the file's site. A relative path starts from the working folder.
	// A bare origin keeps the path of the file's URL, unless ExactSite is set.
	Site      string
	ExactSite bool
	// Env looks up ${env:NAME}. Nil means the process's environment.
	Env func(string) (string, bool)
	// Untrusted is for what an agent wrote or a report brought: it reads no environment and includes no file.
	Untrusted bool
	// Login overrides, or stands in for, the file's LoginKeys. Its paths are absolute.
	Login login.Settings

	// onDisk says that the text is that of the file named as its source.
	onDisk bool
	// loginSite, if set, is the only site that gets Login.
	loginSite *Site
}

// Load reads a scenario file, or a practice site's built-in scenario.
func Load(path string, opts LoadOptions) (*Scenario, error) {
	if isPractice(path) {
		return Resolve(path, opts)
	}
	data, err := readFile(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	opts.onDisk = true
	return Parse(data, path, filepath.Dir(path), opts)
}

// Resolve reads a command's target: a scenario file, or anything that the site key takes.
// A practice site brings its built-in scenario, and any other site an empty contract.
func Resolve(target string, opts LoadOptions) (*Scenario, error) {
	if isScenarioFile(target) {
		return Load(target, opts)
	}
	site, err := parseSite(target, ".")
	if err != nil {
		return nil, err
	}
	if opts.Site == "" {
		opts.Site = target
	}
	contract := []byte("{}")
	if site.Practice != "" {
		if contract, err = practice.Scenario(site.Practice, site.Page); err != nil {
			return nil, err
		}
	}
	s, err := Parse(contract, site.Label, ".", opts)
	if err == nil && site.Practice == "" {
		s.Name = s.Site.Label
	}
	return s, err
}

// Collect lists what to run: files and practice sites as given, and the scenario files below each folder, in order.
func Collect(paths []string) ([]string, error) {
	var found []string
	for _, path := range paths {
		if isPractice(path) {
			found = append(found, path)
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, unreadable(path, err)
		}
		files := []string{path}
		if info.IsDir() {
			if files, err = walk(path); err != nil {
				return nil, err
			}
		}
		found = append(found, files...)
	}
	return found, nil
}

func walk(folder string) ([]string, error) {
	files, err := filesBelow(folder, map[string]bool{})
	if err == nil && len(files) == 0 {
		return nil, problem.New(fmt.Errorf("there are no scenario files in %s", escape.Line(folder)),
			"scenario files end in .yaml, .yml or .json")
	}
	return files, err
}

// filesBelow follows links, and reads a folder once however many lead to it.
func filesBelow(folder string, visited map[string]bool) ([]string, error) {
	target, err := filepath.Abs(folder)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	if err != nil {
		return nil, unreadable(folder, err)
	}
	if visited[target] {
		return nil, nil
	}
	visited[target] = true
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, unreadable(folder, err)
	}
	var files []string
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch info, err := os.Stat(path); {
		case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
		case err == nil && info.IsDir():
			below, err := filesBelow(path, visited)
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		// A broken link may have led to a folder of scenarios. Reading it reports that.
		case hasScenarioExtension(path), err != nil && filepath.Ext(path) == "":
			files = append(files, path)
		}
	}
	return files, nil
}

func hasScenarioExtension(path string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(path)))
}

func isScenarioFile(target string) bool {
	if info, err := os.Stat(target); err == nil {
		return !info.IsDir() && !isPage(target)
	}
	return hasScenarioExtension(target) && !strings.Contains(target, "://") && !isPractice(target)
}

// readFile reads just enough of an oversized file for it to be refused.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, yamlnode.MaxBytes+1))
}

func unreadable(path string, err error) error {
	if strings.Contains(path, "://") {
		return problem.New(fmt.Errorf("%s is an address, not a scenario file", escape.Line(withoutPassword(path))),
			"give a scenario file, and the address with --site")
	}
	if errors.Is(err, fs.ErrNotExist) {
		return missing(path, path)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return problem.New(fmt.Errorf("cannot read %s: %w", escape.Line(path), err),
		"give a scenario file that you may read")
}

// missing reports a path that does not exist, and names a neighbour that starts as it does.
func missing(written, path string) error {
	hint := "check the path; an address starts with http:// or https://"
	entries, _ := os.ReadDir(filepath.Dir(path)) // with no folder there is no neighbour to suggest
	var names []string
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(name[:1], filepath.Base(path)[:1]) {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		hint = "did you mean " + escape.Line(filepath.Join(filepath.Dir(written),
			problem.Nearest(filepath.Base(path), names))) + "?"
	}
	return problem.New(fmt.Errorf("there is no file or folder %s", escape.Line(written)), hint)
}
