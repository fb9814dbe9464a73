package browser

import (
	"context"
	"fmt"

	"crosscheck/witness/escape"
)

// This file copies the top origin's IndexedDB for a Snapshot, in the form that a saved login has it.

var saveDatabasesScript = "async () => {\n" + joinScripts("state") + `const saved = await saveDatabases();
return {databases: saved.length ? JSON.stringify({indexedDB: saved}) : '', lost: [...lostKinds].join(', ')}}`

// copyDatabases adds the databases to s, and notes what a copy will lack of them.
func (c *Context) copyDatabases(ctx context.Context, s *Snapshot) {
	saved, err := c.readSite(ctx, saveDatabasesScript)
	s.databases = saved.Get("databases").Str()
	if lost := saved.Get("lost").Str(); err != nil {
		s.Uncopied = append(s.Uncopied, fmt.Sprintf("IndexedDB (not copied: %v)", err))
	} else if lost != "" {
		s.Uncopied = append(s.Uncopied,
			fmt.Sprintf("IndexedDB (not copied: its values of type %s)", escape.ClipBytes(lost, 200)))
	}
}
