package value

import (
	"crypto/sha256"
	"sync"

	"github.com/theory/jsonpath/spec"
)

// unmatched has parts in which a path finds nothing. A check reads its path in every reading, and most parts stay as they were.
var unmatched struct {
	sync.Mutex
	searches map[search]bool
}

type search struct {
	path     string
	segments int
	kind     Kind
	digest   [sha256.Size]byte
}

// searchOnce is find, which follows the first n segments of a path in part, unless that is known to give nothing.
func searchOnce(path string, n int, part Value, find func() []spec.NormalizedPath) []spec.NormalizedPath {
	const remembered = 1 << 14
	digest, isPart := part.Digest()
	if !isPart {
		return find()
	}
	this := search{path, n, part.kind, digest}
	unmatched.Lock()
	known := unmatched.searches[this]
	unmatched.Unlock()
	if known {
		return nil
	}
	found := find()
	if len(found) == 0 {
		unmatched.Lock()
		defer unmatched.Unlock()
		if unmatched.searches == nil || len(unmatched.searches) >= remembered {
			unmatched.searches = map[search]bool{}
		}
		unmatched.searches[this] = true
	}
	return found
}
