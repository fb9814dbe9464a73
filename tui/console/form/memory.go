package form

import (
	tea "charm.land/bubbletea/v2"

	"crosscheck/witness/mask"
	"crosscheck/witness/value"
)

// toolKey tells tools apart. Arguments for one origin or schema are never offered to another.
func (f *form) toolKey() string {
	return f.tool.Origin + " " + f.tool.Name + " " + f.tool.Schema.String()
}

// recall gives a tool's form its histories and its last arguments, as raw JSON if the fields cannot hold them.
func (f *form) recall(filled value.Value) {
	for _, field := range f.fields {
		field.history = f.c.History(f.toolKey() + " " + field.name)
	}
	if filled.Len() == 0 {
		filled = f.c.Arguments[f.toolKey()]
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
	var kept []value.Member
	for _, member := range arguments.Members() {
		schema := f.tool.Schema.Get("properties").Get(member.Key)
		if schema.Get("format").Str() != "password" && !schema.Get("writeOnly").IsTrue() && value.Equal(masked.Get(member.Key), member.Value) {
			kept = append(kept, member)
		}
	}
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
