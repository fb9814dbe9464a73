package scenarios

import (
	"path/filepath"
	"slices"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/problem"
)

const mostIncluded = 16

// includer lays a file over those that it includes.
type includer struct {
	opts  LoadOptions
	files []*yamlnode.File
}

// expand returns a file's keys with its includes merged in. chain holds the files that led to it.
func (in *includer) expand(file *yamlnode.File, dir string, chain []string) (*node, error) {
	in.files = append(in.files, file)
	own, includes := file.Root, file.Root.Get("include")
	if includes == nil {
		return own, nil
	}
	var merged *node
	for _, item := range includes.OneOrMore() {
		included, err := in.read(item, dir, chain)
		if err != nil {
			return nil, err
		}
		merged = overlay(merged, included.With("name", nil))
	}
	return overlay(merged, own.With("include", nil)), nil
}

func (in *includer) read(item *node, dir string, chain []string) (*node, error) {
	path, err := item.Text()
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	switch {
	case in.opts.Untrusted:
		return nil, item.Errorf("write its keys out", "this file may not include another")
	case slices.Contains(chain, path):
		return nil, item.Errorf("remove one of the includes", "%s includes itself", item)
	case len(in.files) > mostIncluded:
		return nil, item.Errorf("merge some of them", "more than %d files are included", mostIncluded)
	}
	data, err := readFile(path)
	if err != nil {
		err = unreadable(path, err)
		return nil, item.Rejected("a file", err, problem.Hint(err))
	}
	file, err := yamlnode.Parse(data, path, in.opts.Env)
	if err != nil {
		return nil, err
	}
	if file.OnDisk = true; !file.Root.IsMapping() {
		return nil, file.Root.Errorf("give it keys such as setup or observe", "an included file must be a mapping")
	}
	return in.expand(file, filepath.Dir(path), append(slices.Clip(chain), path))
}

// overlay joins lists, merges mappings by name, and lets over win otherwise.
func overlay(base, over *node) *node {
	if base == nil {
		return over
	}
	merged := base.Merged(over)
	for _, key := range []string{"observe", "tools", "browser", "headers", "policies", "sources",
		"setup", "given", "steps", "expect", "teardown"} {
		first, second := base.Get(key), over.Get(key)
		switch {
		case first == nil || second == nil:
		case key == "teardown":
			merged = merged.With(key, second.Joined(first))
		case key == "setup" || key == "given" || key == "steps" || key == "expect":
			merged = merged.With(key, first.Joined(second))
		case first.IsMapping() && second.IsMapping():
			merged = merged.With(key, first.Merged(second))
		}
	}
	return merged
}

func (in *includer) secrets() (all []string) {
	for _, file := range in.files {
		all = append(all, file.Secrets()...)
	}
	return all
}
