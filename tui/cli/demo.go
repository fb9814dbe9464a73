package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"crosscheck/runner/demo"
	"crosscheck/runner/server"
	"crosscheck/tui/console"
	"crosscheck/witness/escape"
	"crosscheck/witness/report"
)

// showing is a story as one console plays it.
type showing struct {
	story demo.Story
	pacer *demo.Pacer
	// home is nil where the user has named one.
	home *demo.Home
}

func (s *showing) play(ctx context.Context, b *server.Server) {
	if s.home != nil {
		s.home.Keep()
	}
	demo.Player{Engine: b.Engine, Registry: b.Registry, Session: b.Sessions[0], Pacer: s.pacer}.Play(ctx, s.story)
}

func (a *app) demoCommand() *cobra.Command {
	const defaultPace = 4 * time.Second
	flags := engineFlags{fresh: true}
	var (
		pace   time.Duration
		paused bool
	)
	cmd := &cobra.Command{
		Use:   "demo [NAME]",
		Short: "Watch a scripted agent on a practice site",
		Long: "Play a story on a practice site, with a scripted agent. p pauses it, and . goes on by one caption.\n" +
			"With no NAME it offers the stories.\n" +
			"It has a home of its own, unless --home or CROSSCHECK_HOME names one.",
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			story, err := chooseStory(cmd.Context(), args)
			if story.Name == "" {
				return err
			}
			show := &showing{story: story, pacer: demo.NewPacer(pace, paused)}
			if !cmd.Flags().Changed("home") && os.Getenv("CROSSCHECK_HOME") == "" {
				if show.home, err = demo.NewHome(filepath.Join(a.home, "demos")); err != nil {
					return err
				}
				defer show.home.Close()
				a.home = show.home.Dir
			}
			flags.showStep = show.pacer.ShowStep
			return a.openConsole(cmd.Context(), &flags, story.Target, show)
		},
	}
	flags.addAttended(cmd)
	cmd.Flags().DurationVar(&pace, "pace", defaultPace, "how long each caption stands")
	cmd.Flags().BoolVar(&paused, "paused", false, "start paused, at the first caption")
	return cmd
}

// chooseStory finds the story that args name, or else offers them all. It has no name if the person left.
func chooseStory(ctx context.Context, args []string) (demo.Story, error) {
	if len(args) > 0 {
		return demo.Find(args[0])
	}
	terminal, err := localTerminal(hintNoTerminal)
	if err != nil {
		return demo.Story{}, err
	}
	var items []console.MenuItem
	for _, story := range demo.Stories {
		items = append(items, console.MenuItem{Name: story.Name, About: story.Summary})
	}
	chosen, err := console.Choose(ctx, terminal, "Which story?", items)
	if chosen < 0 {
		return demo.Story{}, err
	}
	return demo.Stories[chosen], nil
}

// demoFarewell prints commands that work when pasted: in any folder, and with the program not on PATH.
func (a *app) demoFarewell(run report.Run) {
	absolute := func(path string) string {
		if whole, err := filepath.Abs(path); err == nil {
			return whole
		}
		return path
	}
	program := os.Args[0]
	if strings.ContainsAny(program, `/\`) {
		program = absolute(program)
	}
	stdout().Farewell(run, "")
	fmt.Println("\nTo read this demo, write its proof and post-mortem, or play it again:")
	for _, command := range []string{"show", "export", "replay"} {
		fmt.Println(" ", escape.Shell(program), command, run.ID, "--home", escape.Shell(absolute(a.home)))
	}
}
