package browser

import (
	"context"
	"errors"
	"os"
	"regexp"

	"github.com/chromedp/cdproto/cdp"

	"crosscheck/witness/problem"
)

// confinement is what stands between a page and the machine.
type confinement int

const (
	sandboxed             confinement = iota // Chromium's sandbox, as the user who runs Crosscheck
	sandboxedUnprivileged                    // the sandbox, as a user of the browser's own
	unprivileged                             // that user alone
	asRoot                                   // nothing: Chromium has no sandbox for root
)

// launch starts a browser. Root's gets the strictest confinement that it starts in.
func launch(ctx context.Context, opts Options) (*Browser, error) {
	paths, err := findAll(opts)
	if err != nil {
		return nil, err
	}
	ways := []confinement{sandboxed}
	if os.Geteuid() == 0 {
		ways = []confinement{sandboxedUnprivileged, unprivileged, asRoot}
	}
	failures := map[confinement]error{}
	for _, as := range ways {
		if opts.Profile != "" && profileInUse(opts.Profile) {
			return nil, errProfileInUse(opts)
		}
		b, refused, err := launchFirst(ctx, paths, opts, as)
		if err == nil {
			b.whyRoot, b.unconfined = failures[unprivileged], failures[sandboxedUnprivileged]
		}
		if !refused {
			return b, err
		}
		failures[as] = err
	}
	return nil, failures[ways[len(ways)-1]]
}

// ErrNoSandbox says that the system gives the browser no way to confine its pages.
var ErrNoSandbox = problem.New(errors.New("the browser cannot set up its sandbox"),
	"allow unprivileged user namespaces, or install the browser's sandbox helper (on Debian: chromium-sandbox)")

// launchFirst is launchAs for the first of paths. If that one has no sandbox, another may: a system can allow one
// program what it denies the rest. When none starts, the error is the first one's.
func launchFirst(ctx context.Context, paths []string, opts Options, as confinement) (*Browser, bool, error) {
	b, refused, err := launchAs(ctx, paths[0], opts, as)
	if errors.Is(err, ErrNoSandbox) {
		for _, path := range paths[1:] {
			if next, _, err := launchAs(ctx, path, opts, as); err == nil {
				return next, false, nil
			}
		}
	}
	return b, refused, err
}

// Path returns the program of a browser that was launched.
func (b *Browser) Path() string { return b.process.cmd.Path }

// WhyRoot returns what kept the browser from running as a user of its own, or nil if it does not run as root.
func (b *Browser) WhyRoot() error { return b.whyRoot }

// WhyNoSandbox returns what kept root's browser from starting with its sandbox, or nil.
func (b *Browser) WhyNoSandbox() error { return b.unconfined }

// Chromium takes a switch with one dash or two, and ignores this one's value.
var noSandboxFlag = regexp.MustCompile(`(^|\s)"?--?no-sandbox([="\s]|$)`)

// Sandboxed says whether the browser confines its pages. Chromium does not start without a sandbox unless a flag
// tells it to, so this asks for the flags that it really got: a wrapper script may have added to ours.
func (b *Browser) Sandboxed(ctx context.Context) (bool, error) {
	type system struct {
		CommandLine string `json:"commandLine"`
	}
	info, err := command(ctx, b.conn.root, bare[system]("SystemInfo.getInfo"), cdp.Empty{})
	if err != nil {
		return false, err
	}
	if info.CommandLine == "" {
		return false, errors.New("it does not show its flags")
	}
	return !noSandboxFlag.MatchString(info.CommandLine), nil
}
