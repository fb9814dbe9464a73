package engine_test

import (
	"net"
	"strings"
	"testing"

	"github.com/pion/turn/v5"

	"crosscheck/runner/engine"
	"crosscheck/runner/engine/enginetest"
	"crosscheck/witness"
)

// startRelay serves TURN over TCP, the one way in which our browser reaches a peer.
func startRelay(t *testing.T) (address string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "127.0.0.1:0")
	enginetest.Must(t, err)
	server, err := turn.NewServer(turn.ServerConfig{
		Realm: "test",
		AuthHandler: func(*turn.RequestAttributes) (string, []byte, bool) {
			return "a", turn.GenerateAuthKey("a", "test", "b"), true
		},
		ListenerConfigs: []turn.ListenerConfig{{
			Listener:              listener,
			RelayAddressGenerator: &turn.RelayAddressGeneratorStatic{RelayAddress: net.IPv4(127, 0, 0, 1), Address: "127.0.0.1"},
		}},
	})
	enginetest.Must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	return "turn:" + listener.Addr().String() + "?transport=tcp"
}

func TestAReadOnlyToolsMessageToAPeerIsBlocked(t *testing.T) {
	t.Parallel()
	peers := `<script>const [a, b] = [0, 1].map(() =>
			new RTCPeerConnection({iceServers: [{urls: '` + startRelay(t) + `', username: 'a', credential: 'b'}]}));
		a.onicecandidate = (e) => b.addIceCandidate(e.candidate); b.onicecandidate = (e) => a.addIceCandidate(e.candidate);
		const [ours, theirs] = [a, b].map((peer) => peer.createDataChannel('board', {negotiated: true, id: 0}));
		const joined = new Promise((done) => ours.onopen = done), first = new Promise((done) => theirs.onmessage = (e) => done(e.data));
		(async () => { await a.setLocalDescription(); await b.setRemoteDescription(a.localDescription);
			await b.setLocalDescription(); await a.setRemoteDescription(b.localDescription) })()</script>`
	site, _ := readOnlySite(t, `await joined; ours.send('add'); ours.send('ping'); return {first: await first}`, peers)
	live := enginetest.New(t, engine.Options{}).Open(t, site.Scenario(t, ""))
	result := live.Result(live.Start("peek", "{}"))
	if result.Reply.Get("first").Str() != "ping" || result.Code != witness.CodeNobodyToAsk ||
		!strings.Contains(result.Message, "webrtc:board") {
		t.Errorf("the peer got %s; %s: %s", result.Reply, result.Status, result.Message)
	}
}
