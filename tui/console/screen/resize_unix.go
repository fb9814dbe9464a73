//go:build unix

package screen

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

func onResize(ctx context.Context, resized chan os.Signal) {
	signal.Notify(resized, syscall.SIGWINCH)
	context.AfterFunc(ctx, func() { signal.Stop(resized) })
}
