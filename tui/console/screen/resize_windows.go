package screen

import (
	"context"
	"os"
)

// On Windows a new size comes with the keys, and Bubble Tea reports it.
func onResize(context.Context, chan os.Signal) {}
