package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"

	"crosscheck/witness/value"
)

// bare speaks the DevTools protocol with nothing in between: it checks, observes and records nothing.
type bare struct {
	b        *testing.B
	commands *os.File
	replies  *bufio.Reader
	sent     int
	// frames holds the frame of each tool that the page has now.
	frames  map[string]string
	session string
}

type message struct {
	ID             int
	Method         string
	Params, Result value.Value
	Error          value.Value
}

func startBare(b *testing.B, browser string) (c *bare, stop func()) {
	b.Helper()
	theirCommands, commands, err := os.Pipe()
	check(b, err)
	replies, theirReplies, err := os.Pipe()
	check(b, err)
	profile, err := os.MkdirTemp("", "floor")
	check(b, err)
	cmd := exec.Command(browser, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile,
		"--no-first-run", "--no-startup-window", "--disable-gpu",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--enable-features=WebMCP,WebMCPTesting",
		"--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	cmd.ExtraFiles = []*os.File{theirCommands, theirReplies}
	check(b, cmd.Start())
	check(b, theirCommands.Close())
	check(b, theirReplies.Close())
	b.Cleanup(func() { _ = os.RemoveAll(profile) }) // a child of the browser may still be writing
	return &bare{b: b, commands: commands, replies: bufio.NewReader(replies)}, func() {
		_ = cmd.Process.Kill() // it may have gone already
		_ = cmd.Wait()
		check(b, commands.Close())
		check(b, replies.Close())
	}
}

func (c *bare) next() (m message) {
	data, err := c.replies.ReadBytes(0)
	check(c.b, err)
	check(c.b, json.Unmarshal(data[:len(data)-1], &m))
	if m.Method == "Page.frameNavigated" {
		clear(c.frames)
	}
	if m.Method == "WebMCP.toolsAdded" {
		for _, tool := range m.Params.Get("tools").Items() {
			c.frames[tool.Get("name").Str()] = tool.Get("frameId").Str()
		}
	}
	return m
}

func (c *bare) do(session, method, params string, args ...any) value.Value {
	c.sent++
	to := ""
	if session != "" {
		to = fmt.Sprintf(`"sessionId":%q,`, session)
	}
	_, err := fmt.Fprintf(c.commands, "{%s\"id\":%d,\"method\":%q,\"params\":%s}\x00", to, c.sent,
		method, fmt.Sprintf(params, args...))
	check(c.b, err)
	for {
		if m := c.next(); m.ID == c.sent {
			if !m.Error.IsZero() {
				c.b.Fatalf("%s: %s", method, m.Error)
			}
			return m.Result
		}
	}
}

// open loads a page in a fresh context.
func (c *bare) open(url string) (closeIt func()) {
	c.frames = map[string]string{}
	context := c.do("", "Target.createBrowserContext", "{}").Get("browserContextId")
	tab := c.do("", "Target.createTarget", `{"url":"about:blank","browserContextId":%s}`, context).Get("targetId")
	c.session = c.do("", "Target.attachToTarget", `{"targetId":%s,"flatten":true}`, tab).Get("sessionId").Str()
	c.do(c.session, "Page.enable", "{}")
	c.do(c.session, "WebMCP.enable", "{}")
	c.do(c.session, "Page.navigate", `{"url":%q}`, url)
	return func() { c.do("", "Target.disposeBrowserContext", `{"browserContextId":%s}`, context) }
}

func (c *bare) call(tool string, arguments value.Value) {
	for c.frames[tool] == "" {
		c.next()
	}
	id := c.do(c.session, "WebMCP.invokeTool", `{"frameId":%q,"toolName":%q,"input":%s}`, c.frames[tool],
		tool, arguments).Get("invocationId")
	for {
		if m := c.next(); m.Method == "WebMCP.toolResponded" && value.Equal(m.Params.Get("invocationId"), id) {
			if !slices.Contains([]string{"Completed", "Success"}, m.Params.Get("status").Str()) {
				c.b.Fatalf("%s: %s", tool, m.Params)
			}
			return
		}
	}
}
