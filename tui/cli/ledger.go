package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"crosscheck/data/bundle"
	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/data/signing"
	"crosscheck/tui/printer"
	"crosscheck/witness/compare"
	"crosscheck/witness/plural"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
)

func (a *app) withLedger(use func(*ledger.Ledger) error) error {
	store, err := ledger.OpenExisting(a.home)
	if err != nil {
		return err
	}
	defer store.Close()
	return use(store)
}

func (a *app) runsCommand() *cobra.Command {
	var limit int
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List the latest runs in the ledger",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			if !a.json {
				return a.listRuns(limit)
			}
			document := report.Document{Runs: []report.Run{}}
			err := a.withLedger(func(store *ledger.Ledger) error {
				runs, err := history.Latest(store, limit)
				for _, run := range runs {
					document.Runs = append(document.Runs, report.Of(run))
				}
				return err
			})
			if err != nil && !errors.Is(err, ledger.ErrNoLedger) {
				return err
			}
			return printJSON(document)
		},
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "list at most this many runs; 0 lists all")
	return cmd
}

func (a *app) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show [RUN]",
		Short: "Show one run in full",
		Long:  "Show one run in full: by its id, the start of its id, or the last.",
		Args:  arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			return a.withLedger(func(store *ledger.Ledger) error {
				run, err := findRun(store, append(args, "last")[0])
				if err != nil {
					return err
				}
				if a.json {
					return printJSON(report.Document{Runs: []report.Run{run}})
				}
				stdout().Details(run)
				return nil
			})
		},
	}
}

func findRun(store *ledger.Ledger, prefix string) (report.Run, error) {
	id, err := store.FindRun(prefix)
	if err != nil {
		return report.Run{}, err
	}
	run, err := history.Run(store, id)
	if err != nil {
		return report.Run{}, err
	}
	return compare.Report(run), nil
}

func (a *app) verifyCommand() *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check that the ledger or a bundle is unaltered",
		Long: "Check that the ledger, or an exported bundle, is unaltered: 0 intact, 1 altered.\n\n" +
			"A bundle needs no home folder. It carries its own public key, so anyone can change one and sign it\n" +
			"again with theirs. To know who signed it, get their key's fingerprint some other way and pass --key.",
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// An empty --key, as from an unset variable, must not mean any key.
			if cmd.Flags().Changed("key") && !signing.IsFingerprint(key) {
				return problem.New(fmt.Errorf("--key %q is not a key's fingerprint", key),
					"pass all of it, from SHA256: on, as `crosscheck export` printed it")
			}
			if len(args) == 1 {
				return a.verifyBundle(args[0], key)
			}
			return a.withLedger(func(store *ledger.Ledger) error { return a.verifyLedger(store, key) })
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "accept only a signature by the key with this `fingerprint`")
	return cmd
}

func (a *app) verifyLedger(store *ledger.Ledger, key string) error {
	v, err := store.Verify()
	if err != nil {
		return err
	}
	if v.Intact && key != "" && v.Key != key {
		v.Intact, v.Problem = false, "the ledger is signed by key "+v.Key+", not by "+key
		v.Hint = "check --home; if it is right, the ledger and its key were replaced together"
	}
	return conclude(a, v, v.Intact, v.Hint, func(out *printer.Printer) { out.Verification(v) })
}

func (a *app) verifyBundle(path, key string) error {
	v, err := bundle.Verify(path, key)
	if err != nil {
		return err
	}
	own := v.Intact && a.isOwnKey(v.Key)
	if own {
		v.Hint = ""
	}
	return conclude(a, v, v.Intact, v.Hint, func(out *printer.Printer) {
		if !v.Intact {
			out.Line(printer.In(printer.Bad, "altered"), printer.In(printer.Plain, ": %s", v.Problem))
			return
		}
		out.Line(printer.In(printer.Good, "intact"), printer.In(printer.Plain, ": %s of %s, with %s and %s", v.Use, v.Subject,
			plural.Irregular(v.Entries, "entry", "entries"), plural.Count(v.Attachments, "attachment")))
		switch {
		case v.Pinned:
			out.Line(printer.In(printer.Plain, "signed by key %s, the one that you named", v.Key))
		case own:
			out.Line(printer.In(printer.Plain, "signed by key %s, this home's own", v.Key))
		default:
			out.Line(printer.In(printer.Plain, "signed by key %s", v.Key))
		}
	})
}

// isOwnKey is false where there is no home, or its key cannot be read: a bundle needs neither.
func (a *app) isOwnKey(fingerprint string) (own bool) {
	err := a.withLedger(func(store *ledger.Ledger) error {
		key, err := store.Key()
		own = err == nil && key.Public().Fingerprint() == fingerprint
		return err
	})
	return err == nil && own
}

// conclude prints a verification and its hint, and gives its exit status.
func conclude[V ledger.Verification | bundle.Verification](a *app, v V, intact bool, hint string,
	lines func(*printer.Printer)) error {
	if a.json {
		if err := printJSON(v); err != nil {
			return err
		}
	} else {
		out := stdout()
		lines(out)
		if hint != "" {
			out.Line(printer.In(printer.Plain, "hint: %s", hint))
		}
	}
	if !intact {
		return exitStatus(1)
	}
	return nil
}
