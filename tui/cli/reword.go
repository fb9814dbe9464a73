package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"crosscheck/data/atomicfile"
	"crosscheck/runner/agent/model"
	"crosscheck/runner/agent/worker"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/tui/printer"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
)

// asWritten reads a scenario for its text alone, so that no secret is in the task that goes to the model.
var asWritten = scenarios.LoadOptions{Site: "http://localhost", Env: func(string) (string, bool) { return "1", true },
	Login: login.Settings{BasicAuth: "user:password"}}

func (a *app) rewordCommand() *cobra.Command {
	var spec string
	var count int
	cmd := &cobra.Command{
		Use:   "reword FILE --agent PROVIDER:MODEL",
		Short: "Have a model draft other wordings of a task",
		Long:  "Have a model draft other wordings of a task, and keep those that you pick.",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if spec == "" {
				return usageError(cmd, "reword needs --agent")
			}
			client, err := model.Parse(spec, nil)
			if err != nil {
				return err
			}
			scenario, err := scenarios.Load(args[0], asWritten)
			if err != nil {
				return err
			}
			drafts, err := worker.Reword(cmd.Context(), client, scenario.Document.Get("task").Str(), count)
			if err != nil {
				return err
			}
			picked, err := pick(drafts, os.Stdin)
			if err == nil && len(picked) > 0 {
				err = freeze(args[0], picked)
			}
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(map[string][]string{"drafts": drafts, "picked": report.List(picked)})
			}
			stdout().Line(printer.In(printer.Plain, "Added %s to %s.", plural.Count(len(picked), "rewording"), args[0]))
			return nil
		},
	}
	cmd.Flags().StringVar(&spec, "agent", os.Getenv("CROSSCHECK_AGENT"), "the `model` that drafts (CROSSCHECK_AGENT)")
	cmd.Flags().IntVarP(&count, "count", "n", 5, "draft `N` wordings")
	return cmd
}

// pick asks until it gets a list of numbers, which may be empty.
func pick(drafts []string, input io.Reader) ([]string, error) {
	out := printer.New(os.Stderr)
	for i, draft := range drafts {
		out.Line(printer.In(printer.Strong, "%2d  ", i+1), printer.In(printer.Plain, "%s", draft))
	}
	lines := bufio.NewScanner(input)
asking:
	for {
		fmt.Fprint(os.Stderr, "Which of these ask for exactly the same? Type their numbers, or Enter for none: ")
		if !lines.Scan() {
			fmt.Fprintln(os.Stderr)
			return nil, lines.Err()
		}
		var picked []string
		for word := range strings.FieldsSeq(strings.ReplaceAll(lines.Text(), ",", " ")) {
			n, err := strconv.Atoi(word)
			if err != nil || n < 1 || n > len(drafts) {
				out.Line(printer.In(printer.Caution, "%s is not a number from 1 to %d.", word, len(drafts)))
				continue asking
			}
			picked = append(picked, drafts[n-1])
		}
		return picked, nil
	}
}

func freeze(path string, picked []string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, err = scenarios.WithRewordings(data, path, picked)
	}
	if err != nil {
		return err
	}
	if _, err := scenarios.Parse(data, path, filepath.Dir(path), asWritten); err != nil {
		return problem.New(fmt.Errorf("with those, the scenario could not be read, so it is left as it was: %w", err),
			"pick others")
	}
	if err := atomicfile.Write(path, data); err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}
