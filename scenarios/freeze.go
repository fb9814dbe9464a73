package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"crosscheck/scenarios/yamlnode"
	"crosscheck/witness/problem"
	"crosscheck/witness/value"
)

var rewordingsBlock = regexp.MustCompile(`(?m)^rewordings:.*(\n([ \t-].*|\r?$))*\n?`)

// WithRewordings returns a scenario file with further rewordings. YAML keeps its comments and line ends.
func WithRewordings(data []byte, source string, more []string) ([]byte, error) {
	before, err := rawDocument(data, source)
	if err != nil {
		return nil, err
	}
	all := slices.Clone(before.Get("rewordings").Items())
	for _, text := range more {
		if !slices.ContainsFunc(all, func(v value.Value) bool { return v.Str() == text }) {
			all = append(all, value.Text(text))
		}
	}
	want := before.With("rewordings", value.ListOf(all...))
	block := "rewordings:\n"
	for _, text := range all {
		block += "  - " + text.String() + "\n"
	}
	text := strings.TrimRight(rewordingsBlock.ReplaceAllString(string(data), ""), "\r\n") + "\n" + block
	if _, err := value.Parse(data); err == nil {
		text = want.Indented() + "\n"
	}
	if strings.Contains(string(data), "\r\n") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
	}
	// The edit is made on text, so it counts only if it reads back as meant.
	if after, err := rawDocument([]byte(text), source); err != nil || !value.Equal(after, want) {
		return nil, problem.New(fmt.Errorf("%s is written in a way that cannot be added to safely", source),
			"add this by hand: rewordings: "+value.ListOf(all...).String())
	}
	return []byte(text), nil
}

func rawDocument(data []byte, source string) (value.Value, error) {
	file, err := yamlnode.Parse(data, source, nil)
	if err != nil {
		return value.Value{}, err
	}
	return file.Root.Raw(), nil
}
