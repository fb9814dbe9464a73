package model

import (
	"strconv"
	"strings"

	"crosscheck/witness/value"
)

func text(key, content string) value.Member { return value.Field(key, value.Text(content)) }

// optional is a member that is left out when empty.
func optional(key, content string) value.Member {
	if content == "" {
		return value.Field(key, value.Value{})
	}
	return text(key, content)
}

// list is a member that is left out when empty, since providers refuse an empty list of tools or calls.
func list(key string, items []value.Value) value.Member {
	if len(items) == 0 {
		return value.Field(key, value.Value{})
	}
	return value.Field(key, value.ListOf(items...))
}

func message(role, content string) value.Value {
	return value.ObjectOf(text("role", role), text("content", content))
}

// count reads a number of tokens, and takes anything else for none.
func count(v value.Value) int {
	n, err := strconv.ParseInt(v.String(), 10, 32)
	if err != nil {
		return 0
	}
	return max(int(n), 0)
}

func blank(content string) bool { return strings.TrimSpace(content) == "" }

// prose reads content that is a string or a list of blocks.
func prose(content value.Value) string {
	parts := []string{content.Str()}
	for _, block := range content.Items() {
		if block.Get("type").Str() == "text" {
			parts = append(parts, block.Get("text").Str())
		}
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
