package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"crosscheck/runner/browser/remote"
	"crosscheck/runner/engine"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

// connectFlag is --connect. Nothing else sets it: a file or a variable must not lead to a person's logins.
type connectFlag struct {
	address string
	// among are the flags of its command.
	among *pflag.FlagSet
}

func (c *connectFlag) add(flags *pflag.FlagSet) {
	c.among = flags
	flags.StringVar(&c.address, "connect", "", "use the running Chrome with this debugging `URL`, such as http://127.0.0.1:9222")
}

// read returns the browser's address, or nil without the flag.
func (c *connectFlag) read() (*remote.Address, error) {
	if c.among == nil || !c.among.Changed("connect") {
		return nil, nil
	}
	if scripted, _ := c.among.GetBool("scripted-decisions"); scripted {
		return nil, problem.New(errors.New("--connect refuses --scripted-decisions"),
			"leave out one of them: where there may be a person's logins, only a person approves")
	}
	for _, name := range []string{"browser", "headed", "profile"} {
		if c.among.Changed(name) {
			return nil, problem.New(fmt.Errorf("--%s is for a browser that Crosscheck starts, and --connect starts none", name),
				"leave out one of them")
		}
	}
	address, err := remote.Parse(c.address)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(os.Stderr, "Using the browser at %s. If it asks, allow remote debugging.\nThere, %s.\n",
		escape.Line(address.String()), engine.Ungated)
	return &address, nil
}
