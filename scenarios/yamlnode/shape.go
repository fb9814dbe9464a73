package yamlnode

import (
	"fmt"

	"github.com/goccy/go-yaml/token"
)

// The parser copies the whole path of keys for every node below it.
const maxKeyBytes = 256

var (
	tooDeep = fmt.Sprintf("this is nested more than %d levels deep", MaxDepth)
	tooMany = fmt.Sprintf("the file holds more than %d values", MaxNodes)
)

// shape follows nesting through the tokens, because the parser's time grows with the square of depth and width.
type shape struct {
	flow, values int
	// blocks are the open indented lists and mappings.
	blocks []block
}

type block struct{ column, keys int }

// add takes the next token, and says which limit it breaks, if any.
func (s *shape) add(t *token.Token) (excess string) {
	isKey := t.NextType() == token.MappingValueType
	if t.Type == token.MappingValueType || t.Type == token.SequenceEntryType {
		if s.values++; s.values > MaxNodes {
			return tooMany
		}
	}
	switch {
	case isKey && len(t.Value) > maxKeyBytes:
		return fmt.Sprintf("this key is longer than %d bytes", maxKeyBytes)
	case t.Type == token.SequenceStartType, t.Type == token.MappingStartType:
		s.flow++
	case t.Type == token.SequenceEndType, t.Type == token.MappingEndType:
		s.flow = max(s.flow-1, 0)
	case s.flow == 0 && (isKey || t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType):
		if b := s.blockAt(t.Position.Column); isKey {
			if b.keys++; b.keys > MaxKeys {
				return fmt.Sprintf("this mapping has more than %d keys", MaxKeys)
			}
		}
	}
	if s.flow+len(s.blocks) > MaxDepth {
		return tooDeep
	}
	return ""
}

func (s *shape) blockAt(column int) *block {
	for len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].column > column {
		s.blocks = s.blocks[:len(s.blocks)-1]
	}
	if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].column < column {
		s.blocks = append(s.blocks, block{column: column})
	}
	return &s.blocks[len(s.blocks)-1]
}
