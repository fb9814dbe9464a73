package examples

import (
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// invocation is one crosscheck command in a block.
type invocation struct {
	args    []string
	comment string
	// output is the lines that a transcript shows after it.
	output []string
}

var (
	workflowValue = regexp.MustCompile(`\$\{\{.*?\}\}`)
	// lead is what stands before a command in a transcript, a workflow or a systemd unit.
	lead = regexp.MustCompile(`^\s*(\$ |(- )?run: |ExecStart=)`)
	// A token is a comment, an operator or a word.
	token      = regexp.MustCompile(`#.*|\d?[<>]+&?|[|&;()]+|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s'"\\|&;()<>])+`)
	quoted     = regexp.MustCompile(`'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)`)
	assignment = regexp.MustCompile(`^\w+=`)
)

func (b block) invocations() (found []invocation) {
	if b.isScenario() || !b.isYAML() && !slices.Contains([]string{"sh", "bash", "shell", "console", "service"}, b.language) {
		return nil
	}
	text := workflowValue.ReplaceAllString(strings.ReplaceAll(b.text, "\\\n", " "), "1")
	transcript, ours := strings.HasPrefix(text, "$ "), false
	for line := range strings.Lines(text) {
		if !transcript || strings.HasPrefix(line, "$ ") {
			inLine := invocationsIn(lead.ReplaceAllString(line, ""))
			found, ours = append(found, inLine...), inLine != nil
		} else if ours {
			last := &found[len(found)-1]
			last.output = append(last.output, line)
		}
	}
	return found
}

func invocationsIn(line string) (found []invocation) {
	var words []string
	redirected := false
	for _, text := range append(token.FindAllString(line, -1), ";") {
		switch {
		case strings.ContainsAny(text[:1], "#|&;()"):
			if args, ours := crosscheckArgs(words); ours {
				_, comment, _ := strings.Cut(text, "# ")
				found = append(found, invocation{args: args, comment: comment})
			}
			words = nil
		case strings.Trim(text, "012<>&") == "" && strings.ContainsAny(text, "<>"):
			redirected = true
		case redirected:
			redirected = false
		default:
			words = append(words, quoted.ReplaceAllString(text, "$1$2$3"))
		}
	}
	return found
}

// crosscheckArgs finds crosscheck as the program of a command, or as the program that it is told to start.
func crosscheckArgs(words []string) ([]string, bool) {
	isProgram := true
	for i, word := range words {
		if isProgram && path.Base(word) == "crosscheck" && !assignment.MatchString(word) {
			return words[i+1:], true
		}
		asUser := i == 2 && words[0] == "sudo" && words[1] == "-u"
		isProgram = word == "--" || asUser ||
			isProgram && (assignment.MatchString(word) || slices.Contains([]string{"sudo", "env", "exec", "time"}, word))
	}
	return nil, false
}

func TestCommandsAreFoundInShellText(t *testing.T) {
	for text, want := range map[string][]invocation{
		`A=b bin/crosscheck run 'a b' "c#d" > out 2>&1 # fails`: {{args: []string{"run", "a b", "c#d"}, comment: "fails"}},
		"make && crosscheck runs \\\n --json | jq .":            {{args: []string{"runs", "--json"}}},
		"claude mcp add crosscheck -- crosscheck mcp":           {{args: []string{"mcp"}}},
		"sudo -u crosscheck crosscheck verify":                  {{args: []string{"verify"}}},
		"$ crosscheck runs\ncrosscheck show x": {{args: []string{"runs"},
			output: []string{"crosscheck show x"}}},
		"cp crosscheck bin # crosscheck runs": nil,
	} {
		if got := (block{language: "sh", text: text}).invocations(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
