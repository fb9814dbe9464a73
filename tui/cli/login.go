package cli

import (
	"bufio"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"crosscheck/runner/browser"
	"crosscheck/scenarios"
	"crosscheck/scenarios/login"
	"crosscheck/tui/printer"
	"crosscheck/witness/problem"
)

// loginFlags say how to get in to the site. Settings is filled in before the command runs.
type loginFlags struct {
	login.Settings
	headers []string
}

func (f *loginFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.State, "state", "",
		"start from the saved login in this `file`, from crosscheck login or Playwright")
	f.addForRequests(cmd)
}

func (f *loginFlags) addForRequests(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.headers, "header", nil,
		"send this header to the site's own origin: `'NAME: VALUE'`; may be repeated")
	flags.StringVar(&f.BasicAuth, "basic-auth", "", "answer the site's request for a password with `USER:PASSWORD`")
	flags.StringVar(&f.TrustCert, "trust-cert", "",
		"trust the certificate or CA in this `file`; the word site trusts any on the site's own origin")
	// The flags are checked here, since the parser's own errors would quote a secret.
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.read(cmd); err != nil {
			return err
		}
		return run(cmd, args)
	}
}

func (f *loginFlags) read(cmd *cobra.Command) (err error) {
	for _, line := range f.headers {
		name, text, ok := strings.Cut(line, ":")
		if !ok {
			return problem.New(errors.New("a --header has no colon"),
				"write it like --header 'X-Preview-Bypass: value'")
		}
		if err := f.AddHeader(name, text); err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("basic-auth") {
		if err := f.SetBasicAuth(f.BasicAuth); err != nil {
			return err
		}
	}
	for name, path := range map[string]*string{"state": &f.State, "trust-cert": &f.TrustCert} {
		switch {
		case !cmd.Flags().Changed(name), name == "trust-cert" && *path == login.TrustSite:
		case *path == "":
			return usageError(cmd, "--%s needs a file", name)
		default:
			if *path, err = filepath.Abs(*path); err != nil {
				return err
			}
		}
	}
	_, err = f.Open("")
	return err
}

func (a *app) loginCommand() *cobra.Command {
	var flags loginFlags
	var out string
	cmd := &cobra.Command{
		Use:   "login URL",
		Short: "Log in to a site by hand, and save the login for --state",
		Long: "Open a site in a window, and wait while you log in. Then press Enter here, or close the window.\n" +
			"Its cookies, localStorage and IndexedDB are saved in Playwright's storage-state format, " +
			"in a file that only you can read.",
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			target, err := scenarios.Resolve(args[0], scenarios.LoadOptions{Login: flags.Settings})
			switch {
			case err != nil:
				return err
			case target.Site.URL == "":
				return usageError(cmd, "login needs the address of a running site")
			case out == "":
				return usageError(cmd, "--out needs a file")
			}
			target.Login.State = ""
			state, err := browser.SaveLogin(cmd.Context(), target.Site.URL, browser.LoginWindow{
				Browser: browser.Options{Path: a.browser, Headed: true}, Login: target.Login, Out: out, Opened: awaitEnter,
			})
			if strings.Contains(problem.Hint(err), "--headed") {
				return problem.New(err, "log in on a machine with a screen, and copy the file here")
			} else if err != nil {
				return err
			}
			if a.json {
				return printJSON(struct {
					File    string `json:"file"`
					Cookies int    `json:"cookies"`
					Origins int    `json:"origins"`
				}{out, len(state.Cookies), len(state.Origins)})
			}
			stdout().Line(printer.In(printer.Plain, "Saved the login in %s. Use it with --state %s", out, out))
			stdout().Line(printer.In(printer.Quiet,
				"Whoever has that file is logged in as you, so keep it out of your repository."))
			return nil
		},
	}
	flags.addForRequests(cmd)
	cmd.Flags().StringVar(&out, "out", "login.json", "the `file` to save it in")
	return cmd
}

// awaitEnter returns a channel that closes at a line of input. With no input, only closing the window ends the wait.
func awaitEnter() <-chan struct{} {
	printer.New(os.Stderr).Line(printer.In(printer.Plain, "Log in in the window. Then press Enter here, or close the window."))
	pressed := make(chan struct{})
	go func() {
		if _, err := bufio.NewReader(os.Stdin).ReadString('\n'); err == nil {
			close(pressed)
		}
	}()
	return pressed
}
