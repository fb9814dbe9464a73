// Package reference writes docs/reference from the code, and fails when those pages are stale. It holds only tests;
// `make docs` runs them with -update.
package reference
