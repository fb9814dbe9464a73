package browser

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

const (
	pipeBufferBytes = 64 << 10
	// A page chooses the size of what the browser sends, so more than this is never held.
	maxMessageBytes = 2 * maxReplyBytes
	maxConsoleBytes = 1 << 20
)

var errOversized = fmt.Errorf("the page sent more than %d MB at once", maxMessageBytes>>20)

// The browser starts a message with its id or method, and ends it with its session.
var (
	messageStart = regexp.MustCompile(`^\{"(?:id":(\d+)|method":"([\w.]+)")(,"(?:result|params)":)?`)
	messageEnd   = regexp.MustCompile(`,"sessionId":"(\w+)"\}\x00$`)
)

// readMessage returns the next message. One that cannot be read, or is too large to keep, comes with an Error
// and without its content. The error is the pipe's own.
func readMessage(pipe *bufio.Reader) (*cdproto.Message, error) {
	data, err := pipe.ReadSlice(0)
	if errors.Is(err, bufio.ErrBufferFull) {
		return readLongMessage(pipe, data)
	}
	if err != nil {
		return nil, err
	}
	return decodeMessage(data), nil
}

func decodeMessage(data []byte) *cdproto.Message {
	message := new(cdproto.Message)
	if jsonv2.Unmarshal(data[:len(data)-1], message, chromedp.DefaultUnmarshalOptions) != nil {
		return &cdproto.Message{ID: message.ID, Error: &cdproto.Error{Message: "the browser's response cannot be decoded"}}
	}
	return message
}

func readLongMessage(pipe *bufio.Reader, start []byte) (*cdproto.Message, error) {
	const endBytes = 128
	message, contentAt := new(cdproto.Message), 0
	if found := messageStart.FindSubmatch(start); found != nil {
		message.ID, _ = strconv.ParseInt(string(found[1]), 10, 64) // an event has none
		if message.Method = cdproto.MethodType(found[2]); found[3] != nil {
			contentAt = len(found[0])
		}
	}
	parts, size, room := [][]byte{bytes.Clone(start)}, len(start), roomFor(message.Method)
	for err := bufio.ErrBufferFull; err != nil; {
		var part []byte
		if part, err = pipe.ReadSlice(0); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if size += len(part); size > room {
			last := parts[len(parts)-1]
			parts = [][]byte{last[max(0, len(last)-endBytes):]}
		}
		parts = append(parts, bytes.Clone(part))
	}
	data := bytes.Join(parts, nil)
	end := messageEnd.FindSubmatch(data[max(0, len(data)-endBytes):])
	if end != nil {
		message.SessionID = target.SessionID(end[1])
	}
	// The content is left where it is, for its reader to check.
	switch {
	case size > room:
		message.Error = &cdproto.Error{Message: errOversized.Error()}
	case end == nil || contentAt == 0:
		return decodeMessage(data), nil
	case message.Method == "":
		message.Result = data[contentAt : len(data)-len(end[0])]
	default:
		message.Params = data[contentAt : len(data)-len(end[0])]
	}
	return message, nil
}

func roomFor(method cdproto.MethodType) int {
	switch {
	case method != "" && handlers[method] == nil:
		return 0
	case isConsole(method):
		return maxConsoleBytes
	default:
		return maxMessageBytes
	}
}

func isConsole(method cdproto.MethodType) bool {
	return method == "Runtime.consoleAPICalled" || method == "Runtime.exceptionThrown"
}

// canBeMissed reports whether a session can go on without an event that was too large. Of requests, only one for a
// data: address can be.
func canBeMissed(method cdproto.MethodType) bool {
	return isConsole(method) || strings.HasPrefix(string(method), "Network.")
}
