// Package bench measures the built program beside its peers, and beside a bare protocol loop as the floor.
// It holds only benchmarks; docs/performance.md says how to run them.
package bench
