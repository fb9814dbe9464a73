package console

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/console/view"
	"crosscheck/witness/problem"
)

// editor is the operator's own, on a local terminal. Over SSH there is none: it would be a shell on the server.
type editor struct {
	c       *view.Context
	keys    *keyboard
	environ []string
	in, out *os.File
}

func (e editor) command() string {
	named := map[string]string{}
	for _, pair := range e.environ {
		name, text, _ := strings.Cut(pair, "=")
		named[name] = strings.TrimSpace(text)
	}
	return cmp.Or(named["VISUAL"], named["EDITOR"])
}

func (e editor) edit(text, extension string, then func(edited string)) tea.Cmd {
	if e.command() == "" {
		e.c.Fail(problem.New(errors.New("no editor is named"), "set VISUAL or EDITOR before you open the console"))
		return nil
	}
	job := &editing{editor: e, text: text, extension: extension}
	e.keys.lent.Store(true)
	return tea.Exec(job, func(err error) tea.Msg {
		e.keys.lent.Store(false)
		return view.Resume(view.Now(func() {
			if err != nil {
				e.c.Fail(problem.New(fmt.Errorf("the editor failed: %w", err),
					"the text is as it was; check VISUAL or EDITOR"))
			} else {
				then(job.text)
			}
		}))
	})
}

// editing is one run of the editor. Its file exists only within Run, so no way of ending the console leaves it behind.
type editing struct {
	editor
	text, extension string
}

func (e *editing) Run() error {
	file, err := os.CreateTemp("", "crosscheck-*"+e.extension)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(e.text)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	// As for git, the variable is a shell command, and may have arguments.
	words := []string{"sh", "-c", e.command() + ` "$1"`, "sh", file.Name()}
	if runtime.GOOS == "windows" {
		words = append(strings.Fields(e.command()), file.Name())
	}
	command := exec.CommandContext(e.c.Lifetime, words[0], words[1:]...)
	command.Env, command.Stdin, command.Stdout, command.Stderr = e.environ, e.in, e.out, e.out
	if err := command.Run(); err != nil {
		return err
	}
	edited, err := os.ReadFile(file.Name())
	if err != nil {
		return err
	}
	// Editors end a file with a line break.
	if text := string(edited); strings.HasSuffix(e.text, "\n") || !strings.HasSuffix(text, "\n") {
		e.text = text
	} else {
		e.text = strings.TrimSuffix(text[:len(text)-1], "\r")
	}
	return nil
}

// Bubble Tea offers its wrapped input and output, but an editor needs the terminal itself.
func (*editing) SetStdin(io.Reader)  {}
func (*editing) SetStdout(io.Writer) {}
func (*editing) SetStderr(io.Writer) {}
