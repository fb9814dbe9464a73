package console

import (
	"io"
	"os"
	"regexp"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
)

// A mark rides on a frame's first cell, and goes no further than the output.
const markStart, markEnd = "\x1b_mark ", "\x1b\\"

var markPattern = regexp.MustCompile(markStart + `(\d+)` + regexp.QuoteMeta(markEnd))

// output is the terminal as Bubble Tea writes to it. It tells when a marked frame has left, which Bubble Tea does not.
type output struct {
	to      io.Writer
	writing sync.Mutex
	// marked belongs to the event loop.
	marked int64
	shown  atomic.Int64
}

// Mark implements view.Terminal.
func (o *output) Mark() int64 {
	o.marked++
	return o.marked
}

// Shown implements view.Terminal.
func (o *output) Shown(mark int64) bool { return o.shown.Load() >= mark }

// Copy implements view.Terminal.
func (o *output) Copy(text string) error { return o.signal(ansi.SetSystemClipboard(text)) }

func (o *output) withMark(frame string) string {
	return markStart + strconv.FormatInt(o.marked, 10) + markEnd + frame
}

// signal writes a sequence that draws nothing, between two frames.
func (o *output) signal(sequence string) error {
	_, err := o.Write([]byte(sequence))
	return err
}

func (o *output) Write(data []byte) (int, error) {
	o.writing.Lock()
	defer o.writing.Unlock()
	if found := markPattern.FindSubmatch(data); found != nil {
		mark, _ := strconv.ParseInt(string(found[1]), 10, 64)
		o.shown.Store(mark)
	}
	_, err := o.to.Write(markPattern.ReplaceAll(data, nil))
	return len(data), err
}

func (o *output) writer() io.Writer {
	if file, ok := o.to.(*os.File); ok {
		return wrappedFile{file, o, file}
	}
	return o
}

// wrappedFile is still a file to Bubble Tea, which needs one for raw mode, for the size and to cancel a read.
type wrappedFile struct {
	io.Reader
	io.Writer
	descriptor
}

type descriptor interface {
	io.Closer
	Fd() uintptr
	Name() string
}
