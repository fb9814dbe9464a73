package bench

import (
	"crypto/ed25519"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/runner/server/credentials"
	"crosscheck/witness"
	"crosscheck/witness/record"
)

const benchToolsets = "page,incident,eval,claims"

// homeWithCredential returns a new home in which an operator has issued a credential for every toolset.
func homeWithCredential(b *testing.B) (home, secret string) {
	e := enginetest.New(b, engine.Options{Attended: true})
	live := e.Open(b, enginetest.NewSite(b, enginetest.Pages{"/": trivialPage}, nil).Scenario(b, ""))
	issued := make(chan error, 1)
	go func() {
		var err error
		secret, err = credentials.Controls{Store: credentials.NewStore(e.Engine), Operator: witness.Operator}.
			Issue(b.Context(), live.ID, record.Grant{Agent: "bench", Toolsets: []string{"page", "incident", "eval", "claims"}})
		issued <- err
	}()
	live.Approve(live.Request())
	check(b, <-issued)
	check(b, e.Close())
	check(b, e.Store.Close())
	return e.Home, secret
}

func operatorKey(b *testing.B) (private, authorized string) {
	_, key, err := ed25519.GenerateKey(nil)
	check(b, err)
	signer, err := ssh.NewSignerFromKey(key)
	check(b, err)
	block, err := ssh.MarshalPrivateKey(key, "")
	check(b, err)
	return writeTemporary(b, "key", string(pem.EncodeToMemory(block))), writeTemporary(b, "keys",
		string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
}

// timeBox times a shared box through each way in: crosscheck call, MCP over stdio and HTTP, and the console over SSH.
func (w *workload) timeBox(run, credential string) {
	b, tools, claims := w.b, 40*w.scale, 50*w.scale
	key, keys := operatorKey(b)
	box := w.command("serve", w.site, "--authorized-keys", keys, "--ssh", "127.0.0.1:0", "--http", "127.0.0.1:0", "--json")
	announced, err := box.StdoutPipe()
	check(b, err)
	var at struct{ SSH, MCP string }
	check(b, box.Start())
	defer func() {
		check(b, box.Process.Signal(syscall.SIGTERM))
		check(b, box.Wait())
	}()
	w.time("serve", func() { check(b, json.NewDecoder(announced).Decode(&at)) })

	local := startClient(b, w.command("mcp", "--tools", benchToolsets))
	defer local.Close()
	local.use("call_page_tool", `{"name": "get_record_%d"}`, tools-1)
	evidence := local.use("submit_evidence", `{"text": "the records are in order", "source": "a runbook"}`).Get("evidence_id")
	w.time("stdio/propose_claim-all", func() {
		for n := range claims {
			local.use("propose_claim",
				`{"statement": "Record %d is on shelf-%[1]d.", "scope": "records", "evidence": [%s]}`, n, evidence)
		}
	})
	w.timeTools("stdio/", local, run)
	overHTTP := w.command("mcp", "--url", at.MCP)
	overHTTP.Env = append(overHTTP.Env, "CROSSCHECK_TOKEN="+credential)
	remote := startClient(b, overHTTP)
	defer remote.Close()
	w.timeTools("http/", remote, run)
	w.run("call/list_review_queue", "call", "list_review_queue")

	host, port, err := net.SplitHostPort(at.SSH)
	check(b, err)
	// It reads none of this machine's keys or settings.
	login := exec.Command("ssh", "-F", os.DevNull, "-i", key, "-p", port, "-o", "IdentitiesOnly=yes",
		"-o", "IdentityAgent=none", "-o", "BatchMode=yes",
		"-o", "StrictHostKeyChecking=accept-new", "-o", "GlobalKnownHostsFile="+os.DevNull, "-o",
		"UserKnownHostsFile="+key+".hosts", "operator@"+host)
	login.Env = []string{"TERM=xterm-256color"}
	var console *terminal
	w.time("ssh/open", func() { console = onTerminal(b, login, toolRow) })
	defer console.close()
	w.time("ssh/runs", func() { console.press("3", "steps") })
	w.time("ssh/claims", func() { console.press("5", fmt.Sprint(claims, " in the queue")) })
	w.time("ssh/claims-search", func() { console.press(fmt.Sprint("/shelf-", claims-1), fmt.Sprintf("Record %d is", claims-1)) })
}

func (w *workload) timeTools(way string, agent *client, run string) {
	w.time(way+"tools-list", func() {
		_, err := agent.ListTools(w.b.Context(), nil)
		check(w.b, err)
	})
	w.time(way+"list_page_tools", func() { agent.listAll(40 * w.scale) })
	ofRun := fmt.Sprintf(`{"run_id": %q}`, run)
	for _, use := range [][2]string{
		{"eval_status", `{}`}, {"inspect_run", ofRun}, {"export_report", ofRun}, {"get_benchmark", `{"benchmark_id": "last"}`},
		{"read_audit_report", `{}`}, {"list_review_queue", `{}`}, {"get_current_context", `{"scope": "records"}`},
		{"scenario_fork", fmt.Sprintf(`{"name": %q}`, way[:len(way)-1])},
	} {
		w.time(way+use[0], func() { agent.use(use[0], "%s", use[1]) })
	}
}
