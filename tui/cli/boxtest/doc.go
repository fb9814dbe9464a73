// Package boxtest tests crosscheck serve from outside: the real program, SSH clients, and MCP over HTTP.
// With -soak.for and -soak.rounds its load tests take their long form, as in make soak.
package boxtest
