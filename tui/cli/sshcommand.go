package cli

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"

	"crosscheck/witness/problem"
)

var hostName = regexp.MustCompile(`^[\w:][\w.:-]*$`)

// splitSSHHost reads --ssh-host. Either part is empty if it was not given.
func splitSSHHost(public string) (host, port string, err error) {
	if public == "" || net.ParseIP(public) != nil {
		return public, "", nil
	}
	address, err := url.Parse("ssh://" + public)
	if err == nil && address.Host == public && hostName.MatchString(address.Hostname()) {
		if number, err := strconv.ParseUint(cmp.Or(address.Port(), "22"), 10, 16); err == nil && number > 0 {
			return address.Hostname(), address.Port(), nil
		}
	}
	return "", "", problem.New(fmt.Errorf("--ssh-host %q is not a host", public),
		"write it like box.example.com or box.example.com:22")
}

// sshCommand is what an operator types to reach a box that listens on an address. The public host has been checked.
func sshCommand(listening, public string) string {
	host, port, _ := net.SplitHostPort(listening)
	if net.ParseIP(host).IsUnspecified() {
		name, _ := os.Hostname()
		host = cmp.Or(name, "localhost")
	}
	publicHost, publicPort, _ := splitSSHHost(public)
	return "ssh -p " + cmp.Or(publicPort, port) + " " + cmp.Or(publicHost, host)
}
