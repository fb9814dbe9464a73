package remote

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/coder/websocket"

	"crosscheck/witness/problem"
)

const (
	relayName = "crosscheck-relay"
	tidyLimit = 5 * time.Second
	// A page chooses the size of a message. What is past this, Crosscheck does not read either.
	keptBytes = 64 << 20
)

// Any program that can Dial, a test's included, becomes the relay when it is started under that name.
func init() {
	if len(os.Args) == 1 && os.Args[0] == relayName {
		signal.Ignore(syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
		relay(bufio.NewReader(os.Stdin), os.Stdout, os.Stderr)
		os.Exit(0)
	}
}

func relay(commands *bufio.Reader, responses, news io.Writer) {
	line, _ := commands.ReadString('\n')
	address, err := Parse(strings.TrimSpace(line))
	// No command comes before the greeting, so a read returns only if it has closed.
	dialing, stop := context.WithCancel(context.Background())
	go func() {
		_, _ = commands.Peek(1)
		stop()
	}()
	var socket *websocket.Conn
	if err == nil {
		socket, err = address.dial(dialing)
	}
	if err != nil {
		_ = json.NewEncoder(news).Encode(greeting{Error: err.Error(), Hint: problem.Hint(err)})
		return
	}
	defer socket.CloseNow() //nolint:errcheck // the process ends
	_ = json.NewEncoder(news).Encode(greeting{})

	open := newOpened(func(message []byte) { _ = socket.Write(context.Background(), websocket.MessageText, message) })
	ended := make(chan struct{}, 2)
	go func() {
		passResponses(socket, responses, open)
		ended <- struct{}{}
	}()
	go func() {
		<-dialing.Done()
		for {
			message, err := commands.ReadBytes(0)
			if err != nil {
				break
			}
			open.pass(message[:len(message)-1])
		}
		time.AfterFunc(tidyLimit, func() { ended <- struct{}{} })
		open.closeAll()
		ended <- struct{}{}
	}()
	<-ended
}

// passResponses returns when the socket ends. It reads on when nobody listens, since closeAll waits for answers.
func passResponses(socket *websocket.Conn, responses io.Writer, open *opened) {
	var kept bytes.Buffer
	for {
		_, message, err := socket.Reader(context.Background())
		if err != nil {
			return
		}
		kept.Reset()
		if _, err := kept.ReadFrom(io.LimitReader(message, keptBytes)); err != nil {
			return
		}
		open.notice(kept.Bytes())
		if kept.Len() == keptBytes {
			if _, err := io.Copy(unfailing{responses}, io.MultiReader(&kept, message)); err != nil {
				return
			}
		}
		_, _ = responses.Write(append(kept.Bytes(), 0))
	}
}

// unfailing drops what cannot be written.
type unfailing struct{ io.Writer }

func (w unfailing) Write(data []byte) (int, error) {
	_, _ = w.Writer.Write(data)
	return len(data), nil
}
