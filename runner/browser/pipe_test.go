package browser

import (
	"bufio"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestALongMessageIsReadAsAShortOneIs(t *testing.T) {
	content := `{"text":"` + strings.Repeat("x", 2*pipeBufferBytes) + `","sessionId":"inner"}`
	for _, text := range []string{
		`{"method":"WebMCP.toolResponded","params":` + content + `,"sessionId":"AB12"}`,
		`{"id":7,"result":` + content + `,"sessionId":"AB12"}`,
		`{"id":7,"result":` + content + `}`,
		`{"id":7,"error":{"code":1,"message":"` + strings.Repeat("x", pipeBufferBytes) + `"},"sessionId":"AB12"}`,
	} {
		got, err := readMessage(bufio.NewReaderSize(strings.NewReader(text+"\x00"), pipeBufferBytes))
		if err != nil || !reflect.DeepEqual(got, decodeMessage([]byte(text+"\x00"))) {
			t.Errorf("%.50s is read otherwise: %v", text, err)
		}
	}
}

func TestAnOversizedMessageKeepsItsAddressAndSparesTheNext(t *testing.T) {
	filler := strings.Repeat("x", maxMessageBytes)
	for _, c := range []struct {
		start string
		size  int
		want  string
	}{
		{`{"id":7,"result":`, maxMessageBytes, "7  AB12 refused"},
		{`{"id":7,"result":`, 3 * pipeBufferBytes, "7  AB12 kept"},
		{`{"method":"Runtime.consoleAPICalled","params":`, maxConsoleBytes, "0 Runtime.consoleAPICalled AB12 refused"},
		// The session's id falls across two reads.
		{`{"method":"Not.followed","params":`, 2*pipeBufferBytes - 52, "0 Not.followed AB12 refused"},
	} {
		pipe := bufio.NewReaderSize(strings.NewReader(c.start+`"`+filler[:c.size]+`","sessionId":"AB12"}`+
			"\x00"+`{"id":8}`+"\x00"), pipeBufferBytes)
		message, err := readMessage(pipe)
		if err != nil {
			t.Fatal(err)
		}
		fate := "refused"
		if message.Error == nil && len(message.Result) == c.size+2 {
			fate = "kept"
		}
		if got := fmt.Sprintf("%d %s %s %s", message.ID, message.Method, message.SessionID, fate); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		if next, err := readMessage(pipe); err != nil || next.ID != 8 {
			t.Errorf("then %+v: %v", next, err)
		}
	}
}
