package cli

import (
	"os"
	"testing"

	"crosscheck/witness"
	"crosscheck/witness/board"
	"crosscheck/witness/record"
	"crosscheck/witness/value"
)

func TestTheLogSaysWhoDecidedWhatWithoutArguments(t *testing.T) {
	b := board.NewLive()
	log := func(actor witness.Actor, payload record.Payload) string {
		entry, err := record.New(record.Scope{Session: "shop"}, actor, payload)
		if err != nil {
			t.Fatal(err)
		}
		entry.Seq = b.Seq + 1
		return foldForLog(b, entry)
	}
	log(witness.Agent, record.RequestOpened{About: record.RequestProposal,
		Calls: []witness.ToolCall{{Tool: "rollback", Arguments: value.Text("private")}}})
	const want = "request e1 in session shop: approved by operator:ops: the proposal to apply rollback, asked by agent"
	if got := log(witness.Operator.Named("ops"), record.RequestClosed{RequestID: "e1", Decision: record.Approved}); got != want {
		t.Errorf("got %q", got)
	}
}

func TestTheSSHCommandNamesAHostThatOthersCanReach(t *testing.T) {
	name, _ := os.Hostname()
	for given, want := range map[[2]string]string{
		{"127.0.0.1:2222", ""}: "ssh -p 2222 127.0.0.1", {"[::]:2222", ""}: "ssh -p 2222 " + name,
		{"0.0.0.0:2222", "box.test"}: "ssh -p 2222 box.test", {"0.0.0.0:2222", "[fd00::1]:22"}: "ssh -p 22 fd00::1",
	} {
		if got := sshCommand(given[0], given[1]); got != want {
			t.Errorf("%q: got %q", given, got)
		}
	}
	for _, bad := range []string{"-oProxyCommand=x", "box;id", "box:0", "box:70000", "ssh://box", "a b"} {
		if _, _, err := splitSSHHost(bad); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
}
