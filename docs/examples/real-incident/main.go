// Service is a price service with a bad release, for rehearsing an incident against a real Prometheus.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const usage = `usage: service serve [-listen ADDR] [-fork NAME] [-copy URL] [-targets DIR]
       service deploy URL VERSION
       service flag URL on|off`

var client = &http.Client{Timeout: 5 * time.Second}

func main() {
	err := errors.New(usage)
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == "serve":
		err = serve(args[1:])
	case len(args) == 3 && (args[0] == "deploy" || args[0] == "flag"):
		err = post(strings.TrimSuffix(args[1], "/") + "/" + args[0] + "/" + url.PathEscape(args[2]))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func post(address string) error {
	response, err := client.Post(address, "", nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(os.Stdout, response.Body); err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("the service answered %s", response.Status)
	}
	return err
}

func serve(args []string) error {
	flags := flag.NewFlagSet("serve", flag.ExitOnError)
	listen := flags.String("listen", "127.0.0.1:18080", "the address of the page")
	fork := flags.String("fork", "live", "the fork label on this instance's metrics")
	original := flags.String("copy", "", "the instance whose release and flags this one starts with")
	targets := flags.String("targets", "targets", "the folder in which Prometheus looks for targets")
	_ = flags.Parse(args) // exits on an error
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	start, err := stateOf(*original)
	if err != nil {
		return fmt.Errorf("copy %s: %w", *original, err)
	}
	server := &http.Server{Handler: (&service{fork: *fork, state: start}).routes(), ReadHeaderTimeout: 5 * time.Second}
	defer server.Close()
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		return err
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	go sendTraffic("http://" + listener.Addr().String())

	target := filepath.Join(*targets, url.PathEscape(*fork)+".json")
	if err := register(target, listener.Addr()); err != nil {
		return err
	}
	defer os.Remove(target)
	fmt.Printf("%s is serving on http://%s/\n", *fork, listener.Addr())
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
}

// stateOf returns another instance's state, or with no address a healthy one.
func stateOf(base string) (copied state, err error) {
	if base == "" {
		return state{Release: goodRelease, UnitPrices: "on"}, nil
	}
	response, err := client.Get(strings.TrimSuffix(base, "/") + "/state")
	if err != nil {
		return copied, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&copied)
	return copied, err
}

// sendTraffic asks for a hundred prices a second. The service counts how they end.
func sendTraffic(base string) {
	product := 0
	for range time.Tick(10 * time.Millisecond) {
		product = (product + 1) % len(catalog)
		if response, err := client.Get(fmt.Sprintf("%s/price/%d", base, product)); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			response.Body.Close()
		}
	}
}

// register writes a file_sd target, and renames it into place so that Prometheus never reads half of it.
func register(file string, address net.Addr) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(file+".new", fmt.Appendf(nil, `[{"targets": [%q]}]`, address), 0o644); err != nil {
		return err
	}
	return os.Rename(file+".new", file)
}
