package browser

import (
	"context"
	"errors"
	"regexp"

	"github.com/chromedp/cdproto/cdp"
)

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
