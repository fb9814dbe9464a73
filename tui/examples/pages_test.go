package examples

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"crosscheck/runner/engine/enginetest"
	"crosscheck/tui/cli/clitest"
)

const root = "../.."

func TestMain(m *testing.M) { clitest.Main(m) }

// page is a file of the docs. An example file that is not Markdown is one block.
type page struct {
	name string
	// prose is the lines outside the blocks.
	prose  []string
	blocks []block
}

type block struct {
	// at is the file and line, for messages.
	at             string
	language, text string
}

func pages(t *testing.T) []page {
	names := []string{"README.md"}
	enginetest.Must(t, fs.WalkDir(os.DirFS(root), "docs", func(name string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{".md", ".yaml", ".yml", ".service"}, path.Ext(name)) &&
			!slices.Contains(monitoringFiles, path.Base(name)) {
			names = append(names, name)
		}
		return err
	}))
	var all []page
	for _, name := range names {
		text, err := os.ReadFile(path.Join(root, name))
		enginetest.Must(t, err)
		all = append(all, readPage(name, string(text)))
	}
	return all
}

func readPage(name, text string) page {
	p := page{name: name}
	if extension := path.Ext(name); extension != ".md" {
		p.blocks = []block{{name, extension[1:], text}}
		return p
	}
	var open *block
	var indent string
	for i, line := range strings.Split(text, "\n") {
		before, language, found := strings.Cut(line, "```")
		switch fence := found && strings.TrimSpace(before) == ""; {
		case fence && open == nil:
			open, indent = &block{at: fmt.Sprintf("%s:%d", name, i+1), language: language}, before
		case fence:
			p.blocks, open = append(p.blocks, *open), nil
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		default:
			p.prose = append(p.prose, line)
		}
	}
	return p
}

func (b block) isYAML() bool { return b.language == "yaml" || b.language == "yml" }

func (b block) hasKey(key string) bool { return strings.Contains("\n"+b.text, "\n"+key+":") }

// isScenario holds for all YAML but a CI workflow and a Kubernetes object.
func (b block) isScenario() bool { return b.isYAML() && !b.hasKey("jobs") && !b.hasKey("apiVersion") }

// atLeast keeps a test from passing because it found nothing to check.
func atLeast(t *testing.T, least, found int) {
	t.Helper()
	if found < least {
		t.Errorf("found %d examples, and the docs have at least %d", found, least)
	}
}

// These belong to Prometheus and Alertmanager, and are no scenarios.
var monitoringFiles = []string{"prometheus.yml", "rules.yml", "alertmanager.yml"}
