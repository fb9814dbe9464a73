package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"crosscheck/data/bundle"
	"crosscheck/data/history"
	"crosscheck/data/ledger"
	"crosscheck/tui/console"
	"crosscheck/tui/console/replay"
	"crosscheck/tui/printer"
	"crosscheck/witness/problem"
	"crosscheck/witness/record"
)

func (a *app) replayCommand() *cobra.Command {
	var (
		speed  float64
		paused bool
		key    string
	)
	cmd := &cobra.Command{
		Use:   "replay [RUN|BUNDLE]",
		Short: "Play a recorded run in the console, with no browser",
		Long: "Play a run of this ledger, or a bundle that export wrote. It is checked first, " +
			"and nothing can be called or approved.\n" +
			"By default it plays the last run.\n" +
			"Space pauses, , and . step, < and > seek, - and + change the speed.",
		Example: "  crosscheck replay last\n  crosscheck replay proof.json --speed 2",
		Args:    arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(replay.Speeds, speed) {
				return usageError(cmd, "--speed is one of %v", replay.Speeds)
			}
			entries, signer, err := a.recording(append(args, "last")[0], key)
			if err != nil {
				return err
			}
			terminal, err := localTerminal(
				"without one, read the run with crosscheck show, or the post-mortem that export writes")
			if err != nil {
				return err
			}
			if signer != "" && key == "" {
				stdout().Line(printer.In(printer.Plain,
					"The bundle is intact, and signed by %s. That says who made it only if you know the key: "+
						"--key checks it.", signer))
			}
			player := replay.New(entries)
			player.Speed, player.Paused = speed, paused
			return console.Replay(cmd.Context(), terminal, player)
		},
	}
	cmd.Flags().Float64Var(&speed, "speed", 1, "how fast to play, from 0.25 to 16")
	cmd.Flags().BoolVar(&paused, "paused", false, "start paused")
	cmd.Flags().StringVar(&key, "key", "", "`fingerprint` of the key that must have signed the bundle")
	return cmd
}

// recording returns the entries of a bundle, with its signer, or of a run. Both are checked against their hashes.
func (a *app) recording(name, key string) (entries []record.Entry, signer string, err error) {
	if key != "" || strings.ContainsAny(name, `./\`) || isFile(name) {
		return bundledRecording(name, key)
	}
	err = a.withLedger(func(store *ledger.Ledger) error {
		id, err := store.FindRun(name)
		if err != nil {
			return err
		}
		if entries, err = history.Recording(store, id); err != nil {
			return err
		}
		entries = replay.Story(entries, id)
		_, err = store.Excerpt(entries)
		return err
	})
	return entries, "", err
}

func bundledRecording(path, key string) (entries []record.Entry, signer string, err error) {
	signed, err := bundle.Read(path)
	if err != nil {
		return nil, "", err
	}
	entries, signer = signed.Entries(), signed.Signer.Fingerprint()
	if key != "" && key != signer {
		return nil, "", problem.New(fmt.Errorf("%s is signed by key %s, not by %s", path, signer, key),
			"do not rely on this file; ask its sender for a new copy")
	}
	if !slices.ContainsFunc(entries, func(e record.Entry) bool { return e.Kind == record.KindRunStarted }) {
		return nil, "", problem.New(fmt.Errorf("%s is a bundle of the kind %q, and holds no run to play", path, signed.Use),
			"name a bundle that crosscheck export wrote")
	}
	return replay.Story(entries, signed.Subject), signer, nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
