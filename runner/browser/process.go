package browser

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"crosscheck/witness"
	"crosscheck/witness/escape"
	"crosscheck/witness/problem"
)

const (
	webMCPFeatures = "WebMCP,WebMCPTesting"
	// A cached or prerendered document would bring back tools that no event announces.
	// With RenderDocument, a page's last events are dropped once the next page is ready, a tool's reply among them.
	// A spare renderer would be started for each context, and never used.
	// On macOS, Chrome clones its app at each start, and removes the clone only when it exits by itself.
	unwantedFeatures = "BackForwardCache,Prerender2,RenderDocument,WebUIOmniboxPopup,WebUIOmniboxAimPopup,Translate,MediaRouter," +
		"OptimizationHints,AutofillServerCommunication,NetworkTimeServiceQuerying,IntensiveWakeUpThrottling,SpareRendererForSitePerProcess," +
		"MacAppCodeSignClone"
)

var baseFlags = []string{
	"--remote-debugging-pipe",
	"--disable-back-forward-cache",
	"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
	"--disable-component-extensions-with-background-pages", "--disable-domain-reliability",
	"--disable-breakpad", "--disable-crash-reporter", "--metrics-recording-only",
	"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
	"--disable-hang-monitor", "--disable-popup-blocking", "--disable-prompt-on-repost",
	"--no-first-run", "--no-default-browser-check", "--no-startup-window", "--hide-crash-restore-bubble",
	// WebRTC's UDP would go around a context's proxy. The full browser reads one flag, the headless shell the other.
	"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
	"--window-size=1280,900",
}

func flags(opts Options, profile string, as confinement) []string {
	list := append([]string{"--user-data-dir=" + profile}, baseFlags...)
	if opts.Route == witness.RouteShim {
		list = append(list, "--disable-features="+unwantedFeatures+","+webMCPFeatures)
	} else {
		list = append(list, "--disable-features="+unwantedFeatures, "--enable-features="+webMCPFeatures)
	}
	if !opts.Headed {
		list = append(list, "--headless", "--mute-audio", "--disable-gpu")
	}
	if opts.Profile == "" {
		// A throwaway profile must not raise the desktop's keyring prompt.
		list = append(list, "--password-store=basic", "--use-mock-keychain")
	}
	if as == unprivileged || as == asRoot {
		list = append(list, "--no-sandbox")
	}
	return list
}

// process is a running browser and all that must go with it.
type process struct {
	cmd                 *exec.Cmd
	commands, responses *os.File
	log                 logTail
	// gone is closed once the browser, its children and its temporary files are no more.
	gone chan struct{}
}

// Chromium puts a Unix socket in its temporary folder, and a socket's whole path must fit in about 100 bytes.
const longestTempDir = 55

// browserHome is the folder in scratch that the browser may write to. Its name is short for the socket's sake.
const browserHome = "h"

func startProcess(path string, opts Options, as confinement) (*process, error) {
	scratch, err := newScratch()
	if err != nil {
		return nil, problem.New(fmt.Errorf("cannot make the browser's temporary folder: %w", err),
			"check that TMPDIR is a folder with free space")
	}
	home := filepath.Join(scratch.dir, browserHome)
	profile, err := profileFolder(opts, home)
	if err != nil {
		scratch.remove()
		return nil, problem.New(fmt.Errorf("cannot use the browser profile: %w", err),
			"give --profile a folder that you can write to")
	}
	p := &process{cmd: exec.Command(path, flags(opts, profile, as)...), gone: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.log, &p.log
	p.cmd.WaitDelay = 100 * time.Millisecond
	if len(home) <= longestTempDir {
		p.cmd.Env = append(os.Environ(), "TMPDIR="+home)
	}
	start := p.cmd.Start
	if as == sandboxedUnprivileged || as == unprivileged {
		if opts.Headed {
			shareDisplay(home)
		}
		start = func() error { return startUnprivileged(p.cmd, scratch.dir, profile, as == sandboxedUnprivileged) }
	}
	if as == asRoot {
		takeBack(profile)
	}
	dismissWatcher, err := p.start(scratch.dir, start)
	if err != nil {
		scratch.remove()
		return nil, problem.New(fmt.Errorf("cannot start the browser: %w", err), opts.hint())
	}
	go func() {
		_ = p.cmd.Wait()
		p.kill()
		scratch.remove()
		dismissWatcher()
		close(p.gone)
	}()
	return p, nil
}

func profileFolder(opts Options, home string) (string, error) {
	profile := cmp.Or(opts.Profile, filepath.Join(home, "profile"))
	profile, err := filepath.Abs(profile)
	if err != nil {
		return "", err
	}
	// Root's browser must be able to pass through the folders that are made above it.
	return profile, errors.Join(os.MkdirAll(home, 0o700), os.MkdirAll(filepath.Dir(profile), 0o711), os.MkdirAll(profile, 0o700))
}

func (p *process) start(scratch string, start func() error) (dismissWatcher func(), err error) {
	theirCommands, commands, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirCommands.Close()
	responses, theirResponses, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, commands.Close())
	}
	defer theirResponses.Close()
	if dismissWatcher, err = startWatched(p.cmd, theirCommands, theirResponses, scratch, start); err != nil {
		return nil, errors.Join(err, commands.Close(), responses.Close())
	}
	p.commands, p.responses = commands, responses
	return dismissWatcher, nil
}

// stop waits for the browser to leave by itself, and ends it after grace.
func (p *process) stop(grace time.Duration) {
	select {
	case <-p.gone:
	case <-time.After(grace):
		p.kill()
		<-p.gone
	}
}

// whyNoStart explains a browser that went without ever answering.
func (p *process) whyNoStart(opts Options) error {
	log := p.log.String()
	says := func(phrase string) bool { return strings.Contains(log, phrase) }
	switch {
	case says("Missing X server") || says("platform failed to initialize") || says("cannot open display"):
		return problem.New(errors.New("there is no display to open the browser's window on"),
			"leave out --headed, or run where DISPLAY is set")
	case opts.Profile != "" && (says("ProcessSingleton") || says("existing browser session") ||
		says("profile appears to be in use") || profileLocked(opts.Profile)):
		return errProfileInUse(opts)
	case says("No usable sandbox") || says("SUID sandbox") || says("Failed to move to new namespace"):
		return ErrNoSandbox
	}
	detail := p.cmd.ProcessState.String()
	if last := strings.TrimSpace(log); last != "" {
		detail += fmt.Sprintf(", %q", escape.ClipBytes(last[strings.LastIndexByte(last, '\n')+1:], 200))
	}
	return problem.New(fmt.Errorf("%s did not answer as a Chromium browser does (%s)", p.cmd.Path, detail), opts.hint())
}

func errProfileInUse(opts Options) error {
	return problem.New(fmt.Errorf("the profile %s is in use", opts.Profile),
		"close the browser that has it open, or give --profile another folder")
}

func profileLocked(profile string) bool {
	_, err := os.Lstat(filepath.Join(profile, "SingletonLock"))
	return err == nil
}

// logTail keeps the end of what the browser prints.
type logTail struct {
	mu   sync.Mutex
	text []byte
}

func (l *logTail) Write(data []byte) (int, error) {
	const kept = 16 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, data...)
	l.text = l.text[max(0, len(l.text)-kept):]
	return len(data), nil
}

func (l *logTail) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}
