package form

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"crosscheck/tui/widget"
	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// toolKey tells tools apart. Arguments for one origin or schema are never offered to another.
func (f *form) toolKey() string {
	return f.tool.Origin + " " + f.tool.Name + " " + f.tool.Schema.String()
}

// isSecret reports whether an argument is a password or the like, by its schema, its name or what the ledger made of it.
func (f *form) isSecret(name string) bool {
	schema := f.tool.Schema.Get("properties").Get(name)
	return schema.Get("format").Str() == "password" || schema.Get("writeOnly").IsTrue() ||
		kindOf(schema) == "string" && mask.Hides(name, "text") || f.c.WasMasked(f.tool.Name, name)
}

// recall gives a tool's form its histories and its last arguments, as raw JSON if the fields cannot hold them.
func (f *form) recall(filled value.Value) {
	for _, field := range f.fields {
		field.history = f.c.History(f.toolKey() + " " + field.name)
		if field.input.Secret = f.isSecret(field.name); field.input.Secret {
			*field.history = widget.History{}
		}
	}
	if filled.Len() == 0 {
		last := slices.Clone(f.c.Arguments[f.toolKey()].Members())
		filled = value.ObjectOf(slices.DeleteFunc(last, func(m value.Member) bool { return f.isSecret(m.Key) })...)
	}
	if filled.Len() > 0 {
		f.json.Set(filled.String())
		f.raw = true
		f.toggleRaw()
		f.rawErr = nil
	}
}

// remember keeps what was sent, less each argument that holds anything that the ledger would mask.
func (f *form) remember(arguments value.Value) {
	masker := mask.New()
	masker.LearnArguments(f.tool.Schema, arguments)
	masked := mask.Deep(masker, arguments)
	kept := slices.DeleteFunc(slices.Clone(arguments.Members()), func(m value.Member) bool {
		return f.isSecret(m.Key) || !value.Equal(masked.Get(m.Key), m.Value)
	})
	plain := value.ObjectOf(kept...)
	if !f.own {
		f.c.Arguments[f.toolKey()] = plain
	}
	for _, field := range f.fields {
		if !f.raw && !plain.Get(field.name).IsZero() {
			field.history.Add(field.input.Text())
		}
	}
}

// take gives a key to the field's history, or else to its text. The arrows of a tall text move within it.
func (f *field) take(key tea.Msg) {
	if pressed, _ := key.(tea.KeyPressMsg); pressed.Mod == tea.ModCtrl {
		if text, recalled := f.history.Recall(key, f.input.Text()); recalled {
			f.input.Set(text)
			return
		}
	}
	f.input.Type(key)
}
