package claims

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"crosscheck/witness/claims"
	"crosscheck/witness/problem"
)

// Export returns as Markdown what an agent in a session would get for a scope. With a path, it also writes a new file.
func (c Controls) Export(ctx context.Context, session, scope, path string) (string, error) {
	live, err := c.Service.engine.Session(session)
	if err != nil {
		return "", err
	}
	served, err := c.Service.Context(ctx, c.Operator, live, scope, "an export as Markdown", claims.Page{})
	if err != nil || path == "" {
		return served.Markdown(), err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", problem.New(fmt.Errorf("%s exists already", path), "choose another name")
	} else if err != nil {
		return "", err
	}
	text := served.Markdown()
	_, err = file.WriteString(text)
	return text, errors.Join(err, file.Close())
}
