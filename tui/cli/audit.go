package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"crosscheck/data/ledger"
	"crosscheck/runner/engine"
	runneraudit "crosscheck/runner/evals/audit"
	"crosscheck/scenarios/packs"
	"crosscheck/tui/printer"
	"crosscheck/witness/audit"
	"crosscheck/witness/problem"
	"crosscheck/witness/report"
)

func (a *app) auditCommand() *cobra.Command {
	var flags engineFlags
	var request runneraudit.Request
	var out string
	var printPack bool
	cmd := &cobra.Command{
		Use:   "audit URL --authorized ORIGIN --pack NAME",
		Short: "Check a storefront's tools, and write a signed report",
		Long: "Check that a storefront's agent tools do what they say, and write a signed report: " +
			"0 passed, 1 failed, 2 inconclusive.\n" +
			"It stays on one origin and never goes to checkout. With no --pack it lists the packs.\n" +
			"A development store's password is read from " + runneraudit.PasswordVariable + ".",
		Example: "  crosscheck audit https://shop.example --authorized https://shop.example --pack shopify-read-only\n" +
			"  crosscheck audit 'practice:shopfront?fault=silent_add' --pack shopify-cart --variant 41000000000001",
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case request.Pack == "":
				return a.listPacks(len(args) > 0)
			case printPack:
				return a.printPack(request.Pack)
			case len(args) == 0 || args[0] == "":
				return usageError(cmd, "audit needs the store's address")
			}
			request.Store, request.Variant = args[0], cmp.Or(request.Variant, os.Getenv(packs.VariantVariable))
			request.Login = flags.login.Settings
			plan, err := runneraudit.Prepare(request)
			if err != nil {
				return err
			}
			if info, err := os.Stat(filepath.Dir(out)); err != nil || !info.IsDir() {
				return problem.New(fmt.Errorf("there is no folder %s", filepath.Dir(out)),
					"make it first, or leave --out out")
			}
			options := runneraudit.Options{Password: os.Getenv(runneraudit.PasswordVariable)}
			if !plan.Local() {
				options.Gap = runneraudit.DefaultGap
				options.Progress = func(tool string) {
					printer.New(os.Stderr).Line(printer.In(printer.Quiet, "trying %s", tool))
				}
			}
			return a.withEngine(&flags, func(e *engine.Engine, store *ledger.Ledger) error {
				result, err := runneraudit.Run(cmd.Context(), e, store, plan, options)
				if err != nil {
					return err
				}
				return a.concludeAudit(store, result, out)
			})
		},
	}
	flags.login.add(cmd)
	flags.addCommands(cmd)
	set := cmd.Flags()
	set.StringVar(&request.Authorized, "authorized", "", "the store's exact `origin`, as your word that it is yours to test")
	set.StringVar(&request.Pack, "pack", "", "the `name` of a pack, or a scenario file of your own")
	set.StringVar(&request.Variant, "variant", "",
		"the `id` of a product variant in stock, for a pack that adds one to the cart")
	set.StringVar(&out, "out", "", "`path` of the signed report, or of a folder to put it in (default RUN.audit.json)")
	set.BoolVar(&printPack, "print-pack", false, "print the pack, to read or to copy, and audit nothing")
	flags.connect.add(set)
	set.BoolVar(&flags.Browser.Headed, "headed", false, "show the browser's window")
	return cmd
}

// listPacks exits 2 if a store was named, so that a script cannot take the list for a pass.
func (a *app) listPacks(storeNamed bool) error {
	if !a.json {
		stdout().Packs(packs.All())
	} else if err := printJSON(map[string][]packs.Pack{"packs": packs.All()}); err != nil {
		return err
	}
	if storeNamed {
		return exitStatus(exitUnproven)
	}
	return nil
}

func (a *app) printPack(name string) error {
	all := packs.All()
	i := slices.IndexFunc(all, func(p packs.Pack) bool { return p.Name == name })
	if i < 0 {
		return problem.New(fmt.Errorf("there is no built-in pack %q", name),
			"`crosscheck audit` with no --pack lists the packs")
	}
	if a.json {
		return printJSON(map[string]string{"name": name, "text": all[i].Text})
	}
	_, err := fmt.Print(all[i].Text)
	return err
}

func (a *app) concludeAudit(store *ledger.Ledger, result audit.Report, path string) error {
	if !a.json {
		stdout().Audit(result)
	}
	signed, err := runneraudit.Sign(store, result)
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); path == "" || err == nil && info.IsDir() {
		path = filepath.Join(path, result.RunID+".audit.json")
	}
	if err := signed.Write(path); err != nil {
		return problem.New(fmt.Errorf("the report was not saved: %w", err), "give --out a place that you may write to")
	}
	key := signed.Signer.Fingerprint()
	if !a.json {
		out := stdout()
		out.Line()
		out.Line(printer.In(printer.Plain, "Signed as %s by key %s", path, key))
		out.Line(printer.In(printer.Quiet,
			"`crosscheck verify` checks that file, and `crosscheck show %s` lists every call.", result.RunID))
	} else if err := printJSON(struct {
		audit.Report
		File string `json:"file"`
		Key  string `json:"key"`
	}{result, path, key}); err != nil {
		return err
	}
	return exitStatus(report.Document{Runs: []report.Run{{Verdict: result.Verdict}}}.ExitCode())
}
