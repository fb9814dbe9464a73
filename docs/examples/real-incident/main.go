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

const usage = `usage: service serve [-listen ADDR] [-fork NAME] [-prometheus URL] [-targets DIR]
       service flag URL on|off`

var client = &http.Client{Timeout: 5 * time.Second}

func main() {
	err := errors.New(usage)
	switch args := os.Args[1:]; {
	case len(args) > 0 && args[0] == "serve":
		err = serve(args[1:])
	case len(args) == 3 && args[0] == "flag":
		err = setFlag(args[1], args[2])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func setFlag(base, position string) error {
	response, err := client.Post(strings.TrimSuffix(base, "/")+"/flag/"+url.PathEscape(position), "", nil)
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
	prometheus := flags.String("prometheus", "http://127.0.0.1:19090", "the Prometheus that scrapes this instance")
	targets := flags.String("targets", "targets", "the folder in which that Prometheus looks for targets")
	_ = flags.Parse(args) // exits on an error
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	// Traffic and scrapes use a port of their own, so that the page's port opens only once there are metrics to query.
	server := &http.Server{Handler: newService(*fork).routes(), ReadHeaderTimeout: 5 * time.Second}
	defer server.Close()
	inner, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	failed := make(chan error, 2)
	go func() { failed <- server.Serve(inner) }()
	go sendTraffic("http://" + inner.Addr().String())

	target := filepath.Join(*targets, fmt.Sprintf("%d.json", inner.Addr().(*net.TCPAddr).Port))
	if err := register(target, inner.Addr()); err != nil {
		return err
	}
	defer os.Remove(target)
	// The offset waits for one whole window of the rates in incident.yaml.
	if err := awaitSeries(ctx, *prometheus, fmt.Sprintf("http_requests_total{instance=%q} offset 2s", inner.Addr())); err != nil {
		return fmt.Errorf("the Prometheus at %s has not scraped the targets in %s: %w", *prometheus, *targets, err)
	}

	outer, err := net.Listen("tcp", *listen)
	if err != nil {
		return err
	}
	go func() { failed <- server.Serve(outer) }()
	fmt.Printf("%s is serving on http://%s/\n", *fork, outer.Addr())
	select {
	case <-ctx.Done():
		return nil
	case err := <-failed:
		return err
	}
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

func awaitSeries(ctx context.Context, prometheus, query string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for !hasSeries(prometheus, query) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func hasSeries(prometheus, query string) bool {
	response, err := client.Get(prometheus + "/api/v1/query?query=" + url.QueryEscape(query))
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var answer struct {
		Data struct{ Result []json.RawMessage }
	}
	return json.NewDecoder(response.Body).Decode(&answer) == nil && len(answer.Data.Result) > 0
}
