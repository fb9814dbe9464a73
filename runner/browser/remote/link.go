package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"crosscheck/witness/problem"
)

// Link is a connection to a browser. Each message on its pipes ends in a zero byte, as on a browser's own.
type Link struct {
	Commands  io.WriteCloser
	Responses io.ReadCloser

	relay *exec.Cmd
	gone  chan struct{}
}

// greeting is what the relay says on its standard error once it has connected, or failed to.
type greeting struct{ Error, Hint string }

// Dial connects to a browser. ctx bounds only that.
func Dial(ctx context.Context, address Address) (*Link, error) {
	l, news, err := startRelay()
	if err != nil {
		return nil, fmt.Errorf("start the relay to the browser: %w", err)
	}
	defer news.Close()
	// In an argument, every user of the machine could read the address's token.
	fmt.Fprintln(l.Commands, address.url.String())
	abandon := context.AfterFunc(ctx, func() { _ = l.relay.Process.Kill() })
	var said greeting
	switch err = json.NewDecoder(news).Decode(&said); {
	case !abandon():
		err = ctx.Err()
	case err != nil:
		err = fmt.Errorf("the relay to the browser ended: %w", err)
	case said.Error != "":
		err = problem.New(fmt.Errorf("%s", said.Error), said.Hint)
	default:
		return l, nil
	}
	l.Close()
	return nil, errors.Join(err, l.Responses.Close())
}

func startRelay() (l *Link, news *os.File, err error) {
	self, err := ownProgram()
	if err != nil {
		return nil, nil, err
	}
	// Those of exec.Cmd would be closed by Wait, with the last messages unread.
	responses, theirResponses, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirResponses.Close()
	news, theirNews, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, responses.Close())
	}
	defer theirNews.Close()
	l = &Link{Responses: responses, gone: make(chan struct{}),
		relay: &exec.Cmd{Path: self, Args: []string{relayName}, Stdout: theirResponses, Stderr: theirNews,
			SysProcAttr: detached()}}
	if l.Commands, err = l.relay.StdinPipe(); err == nil {
		err = l.relay.Start()
	}
	if err != nil {
		return nil, nil, errors.Join(err, responses.Close(), news.Close())
	}
	go func() {
		_ = l.relay.Wait()
		close(l.gone)
	}()
	return l, news, nil
}

// Done is closed when the connection has ended.
func (l *Link) Done() <-chan struct{} { return l.gone }

// Close closes the tabs and contexts that are still open, and disconnects. The browser runs on.
func (l *Link) Close() {
	_ = l.Commands.Close()
	select {
	case <-l.gone:
	case <-time.After(2 * tidyLimit):
		_ = l.relay.Process.Kill()
		<-l.gone
	}
}
