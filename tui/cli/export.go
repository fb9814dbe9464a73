package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crosscheck/data/atomicfile"
	"crosscheck/data/bundle"
	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/tui/printer"
	"crosscheck/witness/incident/postmortem"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

// exported is what export wrote.
type exported struct {
	Run        string `json:"run"`
	Bundle     string `json:"bundle"`
	PostMortem string `json:"post_mortem"`
	Entries    int    `json:"entries"`
	Hash       string `json:"hash"`
	Key        string `json:"key"`
	// Incident is the one that the post-mortem tells of, and Others are the run's other incidents.
	Incident record.IncidentID   `json:"incident,omitempty"`
	Others   []record.IncidentID `json:"other_incidents,omitempty"`
	// Replaced says that an earlier export was there.
	Replaced bool `json:"replaced"`
}

func (a *app) exportCommand() *cobra.Command {
	var out, incident string
	cmd := &cobra.Command{
		Use:   "export [RUN]",
		Short: "Write a run's signed bundle and its post-mortem",
		Long:  "Write a run's signed bundle and its post-mortem; by default the last run's.",
		Args:  arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withLedger(func(store *ledger.Ledger) error {
				done, err := export(store, args, record.IncidentID(incident), out)
				if err != nil {
					return err
				}
				if a.json {
					return printJSON(done)
				}
				done.print(stdout())
				return nil
			})
		},
	}
	cmd.Flags().StringVar(&out, "out", ".", "`path` of a folder, or of a file with an extension; the other file goes beside it")
	cmd.Flags().StringVar(&incident, "incident", "",
		"`id` of the incident to tell of; by default the run's latest in which anything was done")
	return cmd
}

func exportedRun(store *ledger.Ledger, args []string, incident record.IncidentID) (string, error) {
	if len(args) == 0 && incident != "" {
		return history.RunOf(store, incident)
	}
	return store.FindRun(append(args, "last")[0])
}

func export(store *ledger.Ledger, args []string, incident record.IncidentID, out string) (exported, error) {
	id, err := exportedRun(store, args, incident)
	if err != nil {
		return exported{}, err
	}
	proof, err := history.Proof(store, id, incident, time.Now())
	if err != nil {
		return exported{}, err
	}
	done := exported{Run: id, Entries: len(proof.Chain), Hash: proof.Hash, Key: proof.Signer.Fingerprint()}
	entries := proof.Entries()
	if done.Incident = incident; incident == "" {
		done.Incident = postmortem.Leading(entries, id)
	}
	done.Others = slices.DeleteFunc(postmortem.Incidents(entries, id), func(other record.IncidentID) bool {
		return other == done.Incident
	})
	done.Bundle, done.PostMortem = exportPaths(out, exportName(id, incident))
	if done.Replaced, err = done.checkPlace(proof); err != nil {
		return exported{}, err
	}
	if err := done.write(proof); err != nil {
		return exported{}, problem.New(fmt.Errorf("the export cannot be written: %w", err),
			"name a folder that you can write to with --out")
	}
	return done, nil
}

// exportName keeps apart the files of a run's incidents.
func exportName(run string, incident record.IncidentID) string {
	if incident == "" {
		return run
	}
	return run + "-" + string(incident)
}

func exportPaths(out, name string) (proof, postMortem string) {
	extension := filepath.Ext(out)
	info, err := os.Stat(out)
	if err == nil && info.IsDir() || err != nil && extension == "" {
		stem := filepath.Join(out, "crosscheck-"+filepath.Base(name))
		return stem + ".json", stem + ".md"
	}
	stem := strings.TrimSuffix(out, extension)
	if strings.EqualFold(extension, ".md") {
		return stem + ".json", out
	}
	return out, stem + ".md"
}

// checkPlace lets an export replace only a proof that the same key signed, and a post-mortem that nobody has edited.
func (e exported) checkPlace(proof *bundle.Signed) (replaces bool, err error) {
	const hint = "move it away, or name another place with --out"
	untouched := []*bundle.Signed{proof}
	if replaces = exists(e.Bundle); replaces {
		earlier, err := bundle.Read(e.Bundle)
		if err != nil || earlier.Use != bundle.Proof || earlier.Signer != proof.Signer {
			return false, problem.New(fmt.Errorf("%s is already there, and is not an intact proof from this ledger", e.Bundle),
				hint)
		}
		untouched = append(untouched, earlier)
	}
	if !exists(e.PostMortem) {
		return replaces, nil
	}
	for _, signed := range untouched {
		if text, ok := signed.Attachment(history.PostMortem); ok && holds(e.PostMortem, text) {
			return replaces, nil
		}
	}
	return false, problem.New(fmt.Errorf("%s is already there, and is not a post-mortem as export left it", e.PostMortem),
		hint)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func holds(path, text string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(text)) {
		return false
	}
	data, err := os.ReadFile(path)
	return err == nil && string(data) == text
}

func (e exported) write(proof *bundle.Signed) error {
	folder := filepath.Dir(e.Bundle)
	text, _ := proof.Attachment(history.PostMortem)
	err := os.MkdirAll(folder, 0o755)
	if err == nil {
		err = atomicfile.Write(e.PostMortem, []byte(text))
	}
	if err == nil {
		err = proof.Write(e.Bundle)
	}
	// The error would name a temporary file.
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", folder, failure.Err)
	}
	return err
}

func (e exported) print(out *printer.Printer) {
	note := ""
	if e.Replaced {
		note = ", in place of an earlier export"
	}
	out.Line(printer.In(printer.Good, "exported"),
		printer.In(printer.Plain, ": run %s, %s%s", e.Run, plural.Irregular(e.Entries, "entry", "entries"), note))
	out.Line(printer.In(printer.Quiet, "  proof        "), printer.In(printer.Plain, "%s", e.Bundle))
	out.Line(printer.In(printer.Quiet, "  post-mortem  "), printer.In(printer.Plain, "%s", e.PostMortem))
	out.Line(printer.In(printer.Quiet, "  signed by    "), printer.In(printer.Plain, "%s", e.Key))
	if e.Incident != "" {
		out.Line(printer.In(printer.Quiet, "  incident     "), printer.In(printer.Plain, "%s", e.Incident))
	}
	for _, other := range e.Others {
		out.Line(printer.In(printer.Plain, "The run has another incident: crosscheck export %s --incident %s", e.Run, other))
	}
	out.Line(printer.In(printer.Plain, "Check it on any machine with crosscheck verify FILE --key %s", e.Key))
}
